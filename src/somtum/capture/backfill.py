"""Capturing a project's past conversations."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from somtum import pauses
from somtum.agents import transcripts
from somtum.capture import reading
from somtum.capture.keeping import Captured
from somtum.capture.setting import Setting
from somtum.errors import NotATranscriptError, SomtumError
from somtum.workspace import Workspace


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
    return reading.capture_file(Setting(workspace), str(path))


def unread(workspace: Workspace, agent: str = "all", limit: int | None = None) -> dict[Path, int]:
    """The newest transcripts that have unread bytes, with how many; oldest first."""
    sizes = (
        (path, reading.unread_bytes(workspace, str(path)))
        for path in transcripts.past(workspace.project, agent)
    )
    return dict([(path, size) for path, size in sizes if size][-(limit or 0) :])


def run(
    workspace: Workspace, sizes: dict[Path, int], advance: Callable[[int], object] = bool
) -> Backfilled:
    ensure_capturing(workspace)
    result, setting = Backfilled(), Setting(workspace)
    for path, size in sizes.items():
        try:
            result.captured.include(reading.capture_file(setting, str(path)))
        except (OSError, NotATranscriptError) as error:
            result.failures.append(str(error))
        advance(size)
    return result
