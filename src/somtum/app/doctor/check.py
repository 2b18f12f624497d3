"""The result of one check."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass
class Result:
    ok: bool
    detail: str
    # What the user can do about a failure, and what `--fix` does. That may return a note.
    remedy: str = ""
    repair: Callable[[], object] | None = None


def passed(detail: str) -> Result:
    return Result(True, detail)


def failed(
    problem: str, remedy: str = "somtum doctor --fix", repair: Callable[[], object] | None = None
) -> Result:
    return Result(False, problem, remedy, repair)
