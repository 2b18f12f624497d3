"""Finding Codex's rollouts."""

import os
import re
from collections.abc import Iterator
from functools import cache, partial
from itertools import islice

from somtum.agents import folders
from somtum.agents.codex import rollouts
from somtum.agents.fields import object_at, text_at
from somtum.agents.protocol import Transcript, Transcripts
from somtum.core.project import Project, canonical

_RECENT = 20


def _belongs(project: Project, folder: str, url: str) -> bool:
    if folders.belongs(project, folder):
        return True
    # A worktree that was removed, or a checkout that was renamed.
    is_gone = not os.path.isdir(folder)
    return is_gone and bool(url) and "\0" not in url and canonical(url) == project.address


def _started_in(path: str) -> tuple[str, str]:
    """The folder, and the URL of its repository."""
    header = rollouts.header(path)
    return text_at(header, "cwd"), text_at(object_at(header, "git"), "repository_url")


class CodexTranscripts(Transcripts):
    def of_project(self, project: Project) -> Iterator[str]:
        belongs = cache(partial(_belongs, project))
        for path in rollouts.every():
            folder, url = _started_in(path)
            # A compressed file that cannot be read may be this project's, and is reported.
            if belongs(folder, url) or (not folder and path.endswith(".zst")):
                yield path

    def of_conversation(self, session_id: str) -> str | None:
        return next(reversed(rollouts.of_conversation(session_id).values()), None)

    def open(self, location: str) -> Transcript | None:
        from somtum.agents.codex.history import CodexTranscript
        from somtum.agents.codex.transcript import CodexReader

        return CodexTranscript.open(location, CodexReader)

    def resume_command(self, session_id: str) -> list[str]:
        return ["codex", "resume", session_id]

    def forked_from(self, location: str) -> str:
        return text_at(rollouts.header(location), "forked_from_id")

    def recent(self, project: Project, current: str) -> list[str]:
        newest = (path for path in islice(rollouts.every(), _RECENT) if path.endswith(".jsonl"))
        return [path for path in newest if _belongs(project, *_started_in(path))]

    def ends_with_answer(self, location: str, start: int) -> bool:
        for line in folders.last_lines(location, start):
            if re.search(rb'"type": ?"response_item"', line):
                return bool(re.search(rb'"role": ?"assistant"', line))
        return False


TRANSCRIPTS = CodexTranscripts()
