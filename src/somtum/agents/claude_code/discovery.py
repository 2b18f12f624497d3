"""Finding Claude Code's transcripts."""

import os
import re
from collections.abc import Iterator

from somtum.agents import folders
from somtum.agents.claude_code import paths
from somtum.agents.claude_code.paths import started_in, transcripts_in
from somtum.agents.protocol import Transcript, Transcripts
from somtum.core import home
from somtum.core.project import Project


class ClaudeTranscripts(Transcripts):
    def of_project(self, project: Project) -> Iterator[str]:
        # A folder's name is lossy, and a worktree may lie anywhere, so the records' `cwd` decides.
        from somtum.agents.former_checkouts import was_checkout

        for name in home.names_in(paths.projects_folder()):
            found = transcripts_in(os.path.join(paths.projects_folder(), name))
            places = list(filter(None, map(started_in, found[:2])))
            named_alike = name.startswith(paths.slug(project.main_root)[: paths.LONGEST_SLUG])
            is_known = any(folders.belongs(project, place) for place in places)
            if places and not is_known and was_checkout(project, places[0], map(self.open, found)):
                yield from (path for path in found if started_in(path) == places[0])
            elif named_alike or is_known:
                for path in found:
                    place = started_in(path)
                    moved_here = name == paths.slug(project.root) and not os.path.isdir(place)
                    if moved_here or folders.belongs(project, place):
                        yield path

    def of_conversation(self, session_id: str) -> str | None:
        root = paths.projects_folder()
        files = (os.path.join(root, name, f"{session_id}.jsonl") for name in home.names_in(root))
        return next(filter(os.path.isfile, files), None)

    def open(self, location: str) -> Transcript | None:
        from somtum.agents.claude_code.transcript import ClaudeReader
        from somtum.agents.jsonl import JsonlTranscript

        return JsonlTranscript.open(location, ClaudeReader)

    def resume_command(self, session_id: str) -> list[str]:
        return ["claude", "--resume", session_id]

    def recent(self, project: Project, current: str) -> list[str]:
        return transcripts_in(os.path.dirname(current) or paths.transcripts_folder(project.root))

    def ends_with_answer(self, location: str, start: int) -> bool:
        for line in folders.last_lines(location, start):
            if re.search(rb'"type": ?"assistant"', line):
                return b'"tool_use"' not in line and b"<synthetic>" not in line
            if re.search(rb'"type": ?"user"', line):
                break
        return False


TRANSCRIPTS = ClaudeTranscripts()
