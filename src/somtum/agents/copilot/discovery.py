"""Finding Copilot CLI's conversations."""

import os
from collections.abc import Iterator
from functools import cache, partial

from somtum.agents import folders
from somtum.agents.copilot import paths
from somtum.agents.fields import object_at, text_at
from somtum.agents.protocol import Transcript, Transcripts
from somtum.core import home, json_lines
from somtum.core.project import Project

_RECENT = 20


def _newest_first() -> list[str]:
    files = map(paths.transcript, home.names_in(paths.sessions_folder()))
    return sorted(filter(os.path.isfile, files), key=home.age)


def _started_in(path: str) -> str:
    return text_at(object_at(folders.first_record(path), "data", "context"), "cwd")


class CopilotTranscripts(Transcripts):
    is_written_late = True

    def of_project(self, project: Project) -> Iterator[str]:
        from somtum.agents.former_checkouts import was_checkout

        by_folder: dict[str, list[str]] = {}
        for path in _newest_first():
            by_folder.setdefault(_started_in(path), []).append(path)
        for folder, files in by_folder.items():
            if folder and (
                folders.belongs(project, folder)
                or was_checkout(project, folder, map(self.open, files))
            ):
                yield from files

    def of_conversation(self, session_id: str) -> str | None:
        path = paths.transcript(session_id)
        return path if os.path.isfile(path) else None

    def open(self, location: str) -> Transcript | None:
        from somtum.agents.copilot.transcript import CopilotReader
        from somtum.agents.jsonl import JsonlTranscript

        return JsonlTranscript.open(location, CopilotReader)

    def resume_command(self, session_id: str) -> list[str]:
        return ["copilot", f"--resume={session_id}"]

    def recent(self, project: Project, current: str) -> list[str]:
        belongs, newest = cache(partial(folders.belongs, project)), _newest_first()[:_RECENT]
        return [path for path in newest if (folder := _started_in(path)) and belongs(folder)]

    def ends_with_answer(self, location: str, start: int) -> bool:
        for record in map(json_lines.object_in, folders.last_lines(location, start)):
            kind, data = text_at(record, "type"), object_at(record, "data")
            if kind == "session.task_complete":
                return True
            if kind in ("user.message", "assistant.message") and not record.get("agentId"):
                return kind == "assistant.message" and not data.get("toolRequests")
        return False


TRANSCRIPTS = CopilotTranscripts()
