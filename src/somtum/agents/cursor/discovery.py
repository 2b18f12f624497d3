"""Finding Cursor's transcripts."""

import json
import os
import re
from collections.abc import Iterator

from somtum.agents import folders
from somtum.agents.cursor import paths
from somtum.agents.protocol import Transcript, Transcripts
from somtum.core import home
from somtum.core.project import Project


def _transcripts_of(workspace: str) -> Iterator[str]:
    """Newer versions give each conversation a folder."""
    folder = os.path.join(paths.projects_folder(), workspace, "agent-transcripts")
    for name in home.names_in(folder):
        inner = () if name.endswith(".jsonl") else (f"{name}.jsonl",)
        if os.path.isfile(path := os.path.join(folder, name, *inner)):
            yield path


def _is_from(root: str, path: str) -> bool:
    """A workspace's name drops non-ASCII letters, so such a folder must be named in the text."""
    if root.isascii():
        return True
    named = json.dumps(os.path.join(root, ""), ensure_ascii=False)[1:-1].encode()
    return any(named in line for line in folders.last_lines(path, 0))


class CursorTranscripts(Transcripts):
    def of_project(self, project: Project) -> Iterator[str]:
        roots = {paths.slug(root): root for root in (project.main_root, project.root)}
        for workspace in home.names_in(paths.projects_folder()):
            if root := roots.get(paths.slug(workspace)):
                yield from (path for path in _transcripts_of(workspace) if _is_from(root, path))

    def of_conversation(self, session_id: str) -> str | None:
        for workspace in home.names_in(paths.projects_folder()):
            for path in _transcripts_of(workspace):
                if os.path.basename(path) == f"{session_id}.jsonl":
                    return path
        return None

    def open(self, location: str) -> Transcript | None:
        from somtum.agents.cursor.transcript import CursorReader
        from somtum.agents.jsonl import JsonlTranscript

        return JsonlTranscript.open(location, CursorReader)

    def resume_command(self, session_id: str) -> list[str]:
        return ["cursor-agent", "--resume", session_id]

    def recent(self, project: Project, current: str) -> list[str]:
        return list(self.of_project(project))

    def ends_with_answer(self, location: str, start: int) -> bool:
        for line in folders.last_lines(location, start):
            if role := re.search(rb'"role": ?"(\w+)"', line):
                return role[1] == b"assistant" and b'"tool_use"' not in line
        return False


TRANSCRIPTS = CursorTranscripts()
