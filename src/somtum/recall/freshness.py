"""Whether a memory still holds here: on this branch, with the code as it is now."""

from __future__ import annotations

import os
from functools import cached_property

from somtum.core.memory_parts import DEAD_END, UNTESTED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from somtum.core.git.history import History
    from somtum.core.memory import Memory
    from somtum.core.project import Project

_REMOVED = "its files have been removed"
_REWRITTEN = "may be outdated: its code has since been rewritten"
_NEVER_RUN = "this fix was not run"
_FILES_CHECKED = 4
_STILL_THERE = 1 / 3
_WORK_IS_HERE = 0.9


def _watched_files(memory: Memory) -> list[str]:
    """A file without an anchor, where anchors are known, is one whose loss the user has accepted."""
    if memory.anchors is None:
        return list(memory.files) if memory.git_commit else []
    return [file for file in memory.files if file in memory.anchors]


class Freshness:
    """`timeout` is the time in seconds that git may take, over all verdicts."""

    def __init__(self, project: Project, timeout: float = 0.5) -> None:
        self.project, self.timeout = project, timeout
        self._lines: dict[str, set[int] | None] = {}

    @cached_property
    def history(self) -> History:
        from somtum.core.git.history import History

        return History(self.project, self.timeout)

    def of(self, memory: Memory) -> tuple[str, bool]:
        """A caution to show with the memory, if any, and whether to hold the memory back."""
        if not memory.live:
            return "superseded" if memory.deleted_at is None else "forgotten", True
        if not self._is_about_this_code(memory):
            return "", False
        if memory.git_branch and self._is_elsewhere(memory):
            return f"from the unmerged branch {memory.git_branch[:60]}", True
        decay = self._decay(memory)
        return decay or (_NEVER_RUN if UNTESTED in memory.tags else ""), decay == _REMOVED

    def changed_files(self, memory: Memory) -> dict[str, str]:
        """Each file that was "deleted" or "rewritten". Another branch's code is not here to judge."""
        if not self._is_about_this_code(memory) or self._is_elsewhere(memory):
            return {}
        shares = {file: self._surviving(memory, file) for file in _watched_files(memory)}
        return {
            file: "deleted" if share < 0 else "rewritten"
            for file, share in shares.items()
            if share is not None and share < _STILL_THERE
        }

    def path_now(self, file: str) -> str | None:
        """The full path of a file, after any rename; None if it is gone."""
        path = os.path.join(self.project.root, file)
        if not os.path.exists(path) and (moved := self._moves().get(file)):
            path = os.path.join(self.project.root, moved)
        return path if os.path.exists(path) else None

    def _moves(self) -> dict[str, str]:
        return self.history.moves if self.project.git_dir else {}

    def _is_about_this_code(self, memory: Memory) -> bool:
        # A dead end's branch will never merge, and its code is meant to be gone.
        return (
            memory.project_id == self.project.id
            and DEAD_END not in memory.tags
            and self.project.is_on_disk
        )

    def _is_elsewhere(self, memory: Memory) -> bool:
        return bool(memory.git_branch and self.project.git_dir and self._is_unmerged(memory))

    def _decay(self, memory: Memory) -> str:
        shares, rewritten = [], 0
        for file in _watched_files(memory):
            shares.append(share := self._surviving(memory, file))
            # A missing file costs no reading, so it does not count among those checked.
            if share is None or share < 0:
                continue
            if share >= _STILL_THERE:
                return ""
            if (rewritten := rewritten + 1) == _FILES_CHECKED:
                break
        if set(shares) == {-1}:
            return _REMOVED
        return _REWRITTEN if rewritten or -1 in shares else ""

    def _is_unmerged(self, memory: Memory) -> bool:
        if self.history.is_own(memory.git_branch):
            return False
        written = [file for file, anchor in (memory.anchors or {}).items() if anchor["wrote"]]
        shares = [self._surviving(memory, file) or 0 for file in written[:_FILES_CHECKED]]
        if shares and min(shares) >= _WORK_IS_HERE:
            return False
        return self.history.is_unmerged(memory)

    def _surviving(self, memory: Memory, file: str) -> float | None:
        """The share of a file's anchored lines that remain; -1 if it is gone, None if unknown."""
        from somtum.core import anchors

        anchor = (memory.anchors or {}).get(file) or {"lines": [], "seen": False}
        if not (path := self.path_now(file)):
            return -1 if anchor["seen"] or file in self._moves() else None
        if not anchor["lines"]:
            return 1
        if path not in self._lines:
            self._lines[path] = anchors.in_file(path)
        present = self._lines[path]
        return (
            1
            if present is None
            else len(present.intersection(anchor["lines"])) / len(anchor["lines"])
        )
