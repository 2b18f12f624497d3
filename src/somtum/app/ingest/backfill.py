"""Capturing a project's past conversations."""

import os
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path

from somtum.agents import transcripts
from somtum.app.ingest import parallel_reader, pipeline
from somtum.capture.turn_context import Setting
from somtum.capture.writer import Captured
from somtum.core import pauses
from somtum.core.errors import NotATranscriptError, SomtumError
from somtum.store.workspace import Workspace

_BYTES_FOR_TWO = 20_000_000


@dataclass
class Backfilled:
    captured: Captured = field(default_factory=Captured)
    failures: list[str] = field(default_factory=list)


def ensure_capturing(workspace: Workspace) -> None:
    if pauses.is_paused(workspace.project):
        raise SomtumError("Somtum is paused here. First: somtum resume")
    if not workspace.settings["capture.enabled"]:
        raise SomtumError("Capture is off here. First: somtum config set capture.enabled true")


def one_file(workspace: Workspace, path: Path) -> Captured:
    ensure_capturing(workspace)
    if not path.is_file():
        raise SomtumError(f"{path} is not a file. Give a transcript, which ends in .jsonl.")
    return pipeline.capture_file(Setting(workspace), str(path))


def unread(workspace: Workspace, agent: str = "all", limit: int | None = None) -> dict[Path, int]:
    """The newest transcripts that have unread bytes, with how many; oldest first."""
    sizes = (
        (path, pipeline.unread_bytes(workspace, str(path)))
        for path in transcripts.past(workspace.project, agent)
    )
    return dict([(path, size) for path, size in sizes if size][-(limit or 0) :])


def run(
    workspace: Workspace, sizes: dict[Path, int], advance: Callable[[int], object] = bool
) -> Backfilled:
    ensure_capturing(workspace)
    result, setting = Backfilled(), Setting(workspace)
    is_large = len(sizes) > 3 and sum(sizes.values()) > _BYTES_FOR_TWO and (os.cpu_count() or 1) > 1
    with (
        parallel_reader.alongside(workspace.project, sizes, result.captured)
        if is_large
        else nullcontext()
    ):
        for path, size in sizes.items():
            try:
                result.captured.include(pipeline.capture_file(setting, str(path)))
            except (OSError, NotATranscriptError) as error:
                result.failures.append(str(error))
            advance(size)
    return result
