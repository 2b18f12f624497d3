"""Whether a memory still holds here: on this branch, with the code as it is now."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from somtum.core.light_dataclass import Record
from somtum.core.records.journal import JournalTurn
from somtum.core.records.memory import Memory
from somtum.core.records.memory_parts import DEAD_END, UNTESTED
from somtum.store import metadata
from somtum.store.workspace import ProjectView

if TYPE_CHECKING:
    from somtum.core.git.history import History
    from somtum.recall.git_verdicts import Verdict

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


class Standing(Record):
    # A caution to show with it.
    label: str = ""
    # What a later commit did to it, and why.
    account: str = ""
    # It describes code that is not here: it is gone, or is on another branch.
    is_outdated: bool = False
    is_elsewhere: bool = False


class Freshness:
    """`timeout` is the time in seconds that git may take, over all verdicts."""

    def __init__(self, view: ProjectView, timeout: float = 0.5) -> None:
        self._view, self.project, self.timeout = view, view.project, timeout
        self._lines: dict[str, set[int] | None] = {}

    @cached_property
    def history(self) -> History:
        from somtum.core.git.history import History

        return History(self.project, self.timeout)

    def of(self, memory: Memory, said: str = "", turns: Sequence[JournalTurn] = ()) -> Standing:
        """Where the memory stands for a thread, `said` and `turns` are that thread's."""
        if not memory.live:
            state = "superseded" if memory.deleted_at is None else "forgotten"
            return Standing(label=state, is_outdated=True)
        if not self._is_about_this_code(memory):
            return Standing()
        branch = (memory.git_branch or "")[:60]
        if self.is_dead_end(memory):
            return Standing(label=f"dead end: its branch {branch} was deleted unmerged")
        if self._is_elsewhere(memory):
            return Standing(label=f"from the unmerged branch {branch}", is_elsewhere=True)
        if turns and self.lacks(turns[0]):
            return Standing(label="from another branch", is_elsewhere=True)
        decay, verdict = self._decay(memory), self.git_verdict(memory, said, turns)
        if verdict and (verdict.is_revert or decay != _REMOVED):
            return Standing(label=verdict.label, account=verdict.account)
        label = decay or (_NEVER_RUN if UNTESTED in memory.tags else "")
        return Standing(label=label, is_outdated=decay == _REMOVED)

    def lacks(self, turn: JournalTurn) -> bool:
        """It is a commit, and not one of the checked-out branch."""
        store = turn.commit and self._view.ready_store()
        return bool(store and self.history.lacks(turn.commit, metadata.COMMIT_TIPS.get(store)))

    def git_verdict(
        self, memory: Memory, said: str = "", turns: Sequence[JournalTurn] = ()
    ) -> Verdict | None:
        store = self._view.ready_store()
        if not (store and self._is_about_this_code(memory) and metadata.COMMIT_TIPS.get(store)):
            return None
        from somtum.recall.git_verdicts import Judge, Work
        from somtum.store.journal.turns import of_memory

        if not (turns or memory.edited_at):
            turns = [
                each
                for each in of_memory(store, memory.id)
                if each.conversation == memory.session_id
            ]
        anchors = {} if turns else memory.anchors or {}
        vouched_at = metadata.vouched_at(memory.id).get(store)
        work = Work(
            since=max(
                [
                    memory.created_at,
                    memory.edited_at or 0,
                    vouched_at and vouched_at + 999,
                    *(turn.created_at - 1 for turn in turns),
                ]
            ),
            said=said or f"{memory.title}\n{memory.body}",
            files=[*memory.files, *(file for turn in turns for file in turn.files)],
            turns=turns,
            wrote={file: set(each["lines"]) for file, each in anchors.items() if each["wrote"]},
        )
        return Judge(store, self.history, work).verdict()

    def is_dead_end(self, memory: Memory) -> bool:
        """Its branch was deleted, and its work went with it."""
        if not (memory.git_branch and self.project.git_dir) or self.history.is_own(
            memory.git_branch
        ):
            return False
        if self._is_unmerged(memory):
            return self.history.was_abandoned(memory)
        shares = self._shares_here(memory)
        is_lost = bool(shares) and max(shares) < _STILL_THERE
        return (
            is_lost and self.history.was_never_committed(memory) and not self._was_committed(memory)
        )

    def _was_committed(self, memory: Memory) -> bool:
        """Uncommitted work outlives its branch, and may be committed on another."""
        from somtum.store.journal import edits

        store, anchors = self._view.ready_store(), memory.anchors or {}
        later = edits.by_commits(store, list(anchors), memory.created_at, 100) if store else []
        return any(not each.wrote.isdisjoint(anchors[each.file]["lines"]) for each in later)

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
        shares = self._shares_here(memory)
        if shares and min(shares) >= _WORK_IS_HERE:
            return False
        return self.history.is_unmerged(memory)

    def _shares_here(self, memory: Memory) -> list[float]:
        """Of the lines that it wrote, for each file."""
        written = [file for file, anchor in (memory.anchors or {}).items() if anchor["wrote"]]
        return [self._surviving(memory, file) or 0 for file in written[:_FILES_CHECKED]]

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
