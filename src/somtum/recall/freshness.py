"""Whether a memory still holds here: on this branch, with the code as it is now."""

from __future__ import annotations

import os
from functools import cached_property

from somtum.core.memory_parts import DEAD_END

TYPE_CHECKING = False
if TYPE_CHECKING:
    from somtum.core.git.history import History
    from somtum.core.memory import Memory
    from somtum.core.project import Project

_REMOVED = "its files have been removed"
_REWRITTEN = "may be outdated: its code has since been rewritten"
_FILES_CHECKED = 4
_STILL_THERE = 1 / 3
_WORK_IS_HERE = 0.9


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
        if not self.project.located or memory.project_id != self.project.id:
            return "", False
        if DEAD_END in memory.tags:
            return "", False  # Its branch will never merge, and its code is meant to be gone.
        if memory.git_branch and self.project.git_dir and self._is_unmerged(memory):
            return f"from the unmerged branch {memory.git_branch[:60]}", True
        decay = self._decay(memory)
        return decay, decay == _REMOVED

    def decay(self, memory: Memory) -> str:
        """How a memory's code has moved on, if it has. Another branch's code is not here to judge."""
        label = self.of(memory)[0]
        return label if label in (_REMOVED, _REWRITTEN) else ""

    def _decay(self, memory: Memory) -> str:
        # No anchors at all, as opposed to unknown ones, say that the user has vouched for it.
        if memory.anchors == {} or not (memory.anchors or memory.git_commit):
            return ""
        shares = []
        for file in memory.files[:_FILES_CHECKED]:
            shares.append(share := self._surviving(memory, file))
            if share is not None and share >= _STILL_THERE:
                return ""
        if not (known := [share for share in shares if share is not None]):
            return ""
        rest = memory.files[_FILES_CHECKED:]
        gone = (
            max(known) < 0
            and known == shares
            and all(self._surviving(memory, file) == -1 for file in rest)
        )
        return _REMOVED if gone else _REWRITTEN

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
        path = os.path.join(self.project.root, file)
        if not os.path.exists(path):
            moves = self.history.moves if self.project.git_dir else {}
            if file not in moves and not anchor["seen"]:
                return None
            path = os.path.join(self.project.root, moves.get(file) or file)
            if not os.path.exists(path):
                return -1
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
