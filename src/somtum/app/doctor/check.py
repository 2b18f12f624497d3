"""Checking an installation, and mending what can be mended."""

from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass
class Check:
    name: str
    ok: bool
    detail: str
    # What the user can do about a failure, and what `--fix` does.
    fix: list[str] = field(default_factory=list)
    mend: Callable[[], object] | None = None


def verdict(
    name: str,
    problem: str,
    fine: str,
    remedy: str = "somtum doctor --fix",
    mend: Callable[[], object] | None = None,
) -> Check:
    return Check(name, False, problem, [remedy], mend) if problem else Check(name, True, fine)
