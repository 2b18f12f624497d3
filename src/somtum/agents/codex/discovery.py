"""Finding Codex's rollouts."""

from __future__ import annotations

import json
import os
import re
from functools import cache, partial

from somtum.agents import folders
from somtum.agents.codex import paths
from somtum.agents.fields import object_at, text_at
from somtum.agents.protocol import Transcripts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from somtum.agents.protocol import Transcript
    from somtum.core.project import Project

_RECENT = 20
_FIRST_LINE_BYTES = 2**20


def _rollouts() -> Iterator[str]:
    """Newest first, since their folders and names start with the date. Codex may compress old ones."""
    for top in ("sessions", "archived_sessions"):
        for folder, inner, names in os.walk(os.path.join(paths.config_folder(), top)):
            inner.sort(reverse=True)
            for name in sorted(names, reverse=True):
                if name.endswith((".jsonl", ".jsonl.zst")):
                    yield os.path.join(folder, name)


def _started_in(path: str) -> str:
    try:
        with folders.open_bytes(path) as stream:
            record = json.loads(stream.readline(_FIRST_LINE_BYTES))
    except (OSError, ValueError):
        return ""
    return text_at(object_at(record, "payload"), "cwd") if isinstance(record, dict) else ""


class CodexTranscripts(Transcripts):
    def of_project(self, project: Project) -> Iterator[str]:
        belongs = cache(partial(folders.belongs, project))
        return (
            path
            for path in _rollouts()
            # A compressed file that cannot be read may be this project's, and is reported.
            if belongs(folder := _started_in(path)) or (not folder and path.endswith(".zst"))
        )

    def of_conversation(self, session_id: str) -> str | None:
        return next(
            (
                path
                for path in _rollouts()
                if path.removesuffix(".zst").endswith(f"{session_id}.jsonl")
            ),
            None,
        )

    def open(self, location: str) -> Transcript | None:
        from somtum.agents.codex.transcript import CodexReader
        from somtum.agents.jsonl import JsonlTranscript

        return JsonlTranscript.open(location, CodexReader)

    def resume_command(self, session_id: str) -> list[str]:
        return ["codex", "resume", session_id]

    def recent(self, project: Project, current: str) -> list[str]:
        newest = (
            path
            for _, path in zip(range(_RECENT), _rollouts(), strict=False)
            if path.endswith(".jsonl")
        )
        return [path for path in newest if folders.belongs(project, _started_in(path))]

    def ends_with_answer(self, location: str, start: int) -> bool:
        for line in folders.last_lines(location, start):
            if re.search(rb'"type": ?"response_item"', line):
                return bool(re.search(rb'"role": ?"assistant"', line))
        return False


TRANSCRIPTS = CodexTranscripts()
