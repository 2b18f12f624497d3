"""Reading any agent's transcript, and finding a project's past ones."""

import os
from collections.abc import Iterator
from functools import cache, partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, BinaryIO

from somtum.agents.claude_code import paths
from somtum.agents.claude_code.paths import slug
from somtum.agents.claude_code.transcript import ClaudeReader
from somtum.agents.codex import transcript
from somtum.agents.codex.transcript import CodexReader
from somtum.agents.jsonl import Records, object_at, text_at
from somtum.core.errors import SomtumError
from somtum.core.project import Project, below, is_id, locate
from somtum.core.turn import Reader, Turn

_RECORDS_SEARCHED = 200


class Transcript:
    """The turns from `start` on. The last of them may be unfinished."""

    def __init__(
        self, stream: BinaryIO, start: int = 0, context: dict[str, Any] | None = None
    ) -> None:
        self.path = str(stream.name)
        self.records = Records(stream, start)
        self.context = dict(context or {})

    def __iter__(self) -> Iterator[Turn]:
        reader: Reader | None = None
        turn = None
        for record, offset in self.records:
            reader = reader or (CodexReader if "payload" in record else ClaudeReader)(
                self.path, self.context
            )
            reader.feed(record, offset)
            if turn is not reader.turn:
                if turn:
                    yield turn
                turn = reader.turn
        if turn:
            yield turn


def _started_in(path: Path) -> str:
    try:
        with path.open("rb") as stream:
            records = islice(Records(stream), _RECORDS_SEARCHED)
            return next(
                filter(
                    None,
                    (
                        text_at(object_at(record, "payload") or record, "cwd")
                        for record, _ in records
                    ),
                ),
                "",
            )
    except OSError:
        return ""


def _belongs(project: Project, folder: str) -> bool:
    if os.path.isdir(folder):
        here = locate(folder)
        return here.id == project.id
    # A worktree or subfolder that has since been removed.
    return bool(project.git_dir and below(project.main_root, folder))


def of_claude(project: Project) -> Iterator[Path]:
    # A folder's name is lossy, and a worktree may lie anywhere, so the records' own `cwd` decides.
    for folder in Path(paths.config_folder(), "projects").glob("*"):
        found = sorted(folder.glob("*.jsonl"))
        found = [path for path in found if not path.name.startswith("agent-")]
        named_alike = folder.name.startswith(slug(project.main_root)[:200])
        if named_alike or any(_belongs(project, _started_in(path)) for path in found[:2]):
            for path in found:
                started_in = _started_in(path)
                moved_here = folder.name == slug(project.root) and not os.path.isdir(started_in)
                if moved_here or _belongs(project, started_in):
                    yield path


def of_codex(project: Project) -> Iterator[Path]:
    belongs = cache(partial(_belongs, project))
    rollouts = Path(transcript.config_folder(), "sessions").rglob("*.jsonl")
    return (path for path in rollouts if belongs(_started_in(path)))


def past(project: Project, agent: str = "all") -> list[Path]:
    """The project's transcripts, oldest first."""
    finders = {"claude-code": of_claude, "codex": of_codex}
    if agent not in (*finders, "all"):
        raise SomtumError(f"{agent!r} is not an agent. Choose from: all, {', '.join(finders)}.")
    found = (
        path for name, find in finders.items() if agent in (name, "all") for path in find(project)
    )
    return sorted(found, key=lambda path: path.stat().st_mtime)


def of_session(session_id: str) -> str | None:
    if not is_id(session_id):
        return None
    found = Path(paths.config_folder(), "projects").glob(f"*/{session_id}.jsonl")
    rollouts = Path(transcript.config_folder(), "sessions").rglob(f"*{session_id}.jsonl")
    return next(map(str, chain(found, rollouts)), None)
