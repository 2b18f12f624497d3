"""Finding Gemini CLI's transcripts."""

import os
from collections.abc import Iterator

from somtum.agents import folders
from somtum.agents.gemini import paths
from somtum.agents.protocol import Transcript, Transcripts
from somtum.core import home, json_lines
from somtum.core.project import Project, below


def _state_folders() -> list[str]:
    """One for each folder that the client was started in."""
    # The client's sandbox on a Mac keeps them under `.cache`.
    homes = (paths.config_folder(), os.path.join(paths.config_folder(), "..", ".cache", ".gemini"))
    tops = (os.path.normpath(os.path.join(each, "tmp")) for each in homes)
    return [os.path.join(top, name) for top in tops for name in home.names_in(top)]


def _chats(state_folder: str, endings: tuple[str, ...] = (".jsonl",)) -> list[str]:
    """Subagents' transcripts lie a level deeper, and are left out."""
    folder = os.path.join(state_folder, "chats")
    return [os.path.join(folder, name) for name in home.names_in(folder) if name.endswith(endings)]


class GeminiTranscripts(Transcripts):
    def of_project(self, project: Project) -> Iterator[str]:
        from somtum.agents.former_checkouts import was_checkout

        for each in _state_folders():
            if (folder := paths.launch_folder(each)) and (
                folders.belongs(project, folder)
                or was_checkout(project, folder, map(self.open, _chats(each)))
            ):
                # An older version's `.json` is not read, but it is named.
                yield from _chats(each, (".jsonl", ".json"))

    def of_conversation(self, session_id: str) -> str | None:
        found = (
            path
            for each in _state_folders()
            for path in _chats(each)
            if path.endswith(f"-{session_id[:8]}.jsonl")
            and folders.first_record(path).get("sessionId") == session_id
        )
        # A resume begins a second file, which stays almost empty.
        return max(found, key=os.path.getsize, default=None)

    def open(self, location: str) -> Transcript | None:
        from somtum.agents.gemini.transcript import GeminiReader
        from somtum.agents.jsonl import JsonlTranscript

        return JsonlTranscript.open(location, GeminiReader)

    def resume_command(self, session_id: str) -> list[str]:
        return ["gemini", "--resume", session_id]

    def recent(self, project: Project, current: str) -> list[str]:
        return [
            path
            for each in _state_folders()
            # Only this checkout's folders are worth the cost of locating.
            if below(project.root, os.path.join(folder := paths.launch_folder(each), "."))
            and folders.belongs(project, folder)
            for path in _chats(each)
        ]

    def ends_with_answer(self, location: str, start: int) -> bool:
        for record in map(json_lines.object_in, folders.last_lines(location, start)):
            if record.get("type") in ("user", "gemini"):
                return "model" in record and bool(
                    record.get("content") and not record.get("toolCalls")
                )
        return False


TRANSCRIPTS = GeminiTranscripts()
