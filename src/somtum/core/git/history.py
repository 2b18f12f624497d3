"""What git's history says about memories. Answers are kept for as long as HEAD stays put."""

import os
import time
from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import Any

from somtum.core.git.repository import GitUnavailableError, Repository, is_commit
from somtum.core.light_dataclass import Record
from somtum.core.project import Project, id_of, read_git_file
from somtum.core.records.memory import Memory
from somtum.core.state import state_files

_COMMITS_SEARCHED = "-2000"
_MOST_MOVES = 3_000
# A squash or rebase may resolve conflicts, so not every line of the branch arrives.
_ARRIVED = 0.8
# With less than this, the branch was given up, and not merged with changes.
_TAKEN_UP = 0.3


class GitAnswers(Record):
    # The state of the checkout that the answers hold for.
    state: str = ""
    answers: dict[str, list[str] | dict[str, str] | str] = {}


@lru_cache(maxsize=8)
def _read(file: str, _version: tuple[int, int]) -> GitAnswers:
    return state_files.read(file, GitAnswers)


class History:
    def __init__(self, project: Project, timeout: float) -> None:
        self.project, self.repository = project, Repository(project)
        self.deadline = time.monotonic() + timeout
        self.branch, self.head = self.repository.position()

    def is_own(self, branch: str | None) -> bool:
        """Whether a branch's memories hold here without any merge."""
        return branch == self.branch or branch == self._default_branch

    @cached_property
    def _default_branch(self) -> str | None:
        return self.repository.default_branch()

    def _git(self, *arguments: str, given: str = "") -> str | None:
        self.repository.timeout = self.deadline - time.monotonic()
        if self.repository.timeout <= 0:
            raise GitUnavailableError("out of time")
        return self.repository.run(*arguments, given=given)

    def _cached(
        self, topic: str, state: str, question: str, ask: Callable[[], Any], kind: type
    ) -> Any:
        """Ask git once for each state of the checkout. The answer is of the type `kind`."""
        file = self.project.path("git_answers", f"{topic}_{id_of(self.project.root)}.json")
        try:
            status = os.stat(file)
            kept = _read(file, (status.st_mtime_ns, status.st_size))
        except OSError:
            kept = GitAnswers()
        answers = kept.answers if kept.state == state else {}
        if not isinstance(answers.get(question), kind):
            answers = {**answers, question: ask()}
            state_files.write(file, GitAnswers(state=state, answers=answers))
        return answers[question]

    def lacks(self, commit: str, tips: str) -> bool:
        """Whether one of the commits that lead to `tips` is not in HEAD's history."""
        if not self.head or tips == self.head:
            return False

        def ask() -> str:
            listing = ("rev-list", "--ignore-missing", "--max-count=5000", "--stdin")
            return self._git(*listing, given="\n".join([*tips.split(), f"^{self.head}\n"])) or ""

        try:
            return commit in self._cached("elsewhere", id_of(self.head + tips), "", ask, str)
        except GitUnavailableError:
            return False

    def has_lost(self, name: str) -> bool:
        """Whether no tracked file holds that word."""

        def ask() -> str:
            return "lost" if self._git("grep", "-qIwF", "-e", name) is None else ""

        try:
            return bool(self._cached("names", self.head or "", id_of(name), ask, str))
        except GitUnavailableError:
            return False

    def was_abandoned(self, memory: Memory) -> bool:
        """Its branch is deleted, and hardly any of its commits' work is on another."""
        branch = memory.git_branch or ""
        if self.repository.tip(branch) or not self.head:
            return False
        default = self._default_branch
        places = ("refs/heads", "refs/remotes/origin")
        ends = [self.repository.commit_of(f"{place}/{default}") for place in places]
        targets = sorted(set(filter(None, [self.head, *ends])))

        def ask(tip: str) -> str:
            is_kept = self._git("for-each-ref", "--contains", tip, "refs/heads", "refs/remotes")
            is_lost = is_kept == "" and all(self._arrived(tip, to) < _TAKEN_UP for to in targets)
            return "abandoned" if is_lost else ""

        try:
            tip = self._last_tips().get(branch) or memory.git_commit or ""
            state = " ".join(targets)
            return is_commit(tip) and bool(
                self._cached("abandoned", state, f"{branch} {tip}", lambda: ask(tip), str)
            )
        except GitUnavailableError:
            return False

    def was_never_committed(self, memory: Memory) -> bool:
        """Its branch was made and deleted here, without a commit."""
        branch = memory.git_branch or ""
        if not memory.git_before_first_commit or self.repository.tip(branch):
            return False
        try:
            return self._last_tips().get(branch) == (memory.git_commit or "")
        except GitUnavailableError:
            return False

    def is_unmerged(self, memory: Memory) -> bool:
        branch = memory.git_branch or ""
        commit = memory.git_commit if is_commit(memory.git_commit or "") else None
        standing = self.repository.tip(branch)
        try:
            tip = standing or self._last_tips().get(branch) or commit
            if not tip or not self.head:
                return False
            if memory.git_before_first_commit and tip == commit:
                return bool(standing)  # The branch's work was never committed.
            waiting = self._waiting(tip)
            if (
                waiting
                and commit
                and not (commit[:12] in waiting or memory.git_before_first_commit)
            ):
                # It may be from an earlier stretch of the branch, which was merged.
                waiting = self._waiting(commit)
            return bool(waiting)
        except GitUnavailableError:
            return bool(standing)

    def _reflog(self) -> list[str]:
        """HEAD's moves, oldest first. Each starts with the commit left; a tab precedes its message."""
        if not self.repository.has_reftable:
            return read_git_file(self.repository.git_dir, "logs", "HEAD").split("\n")
        listing = self._git("log", "--walk-reflogs", "--format=%H%x09%gs", "HEAD", "--") or ""
        # Git prints only where a move arrived, which is where the next one left from.
        moves = [line.partition("\t") for line in reversed(listing.split("\n"))]
        return [f"{moves[at][0]}\t{move[2]}" for at, move in enumerate(moves[1:])]

    def _last_tips(self) -> dict[str, str]:
        """Where each branch stood when it was last left, which outlives its deletion."""

        def read() -> dict[str, str]:
            left = (line.partition("\tcheckout: moving from ") for line in self._reflog())
            return {move.split(" ")[0]: entry.split(" ")[0] for entry, _, move in left if move}

        return dict(self._cached("tips", f"{self.branch} {self.head}", "tips", read, dict))

    def _waiting(self, tip: str) -> list[str]:
        """The commits up to `tip` whose work has not reached HEAD, and the one they start from."""

        def ask() -> list[str]:
            commits = (self._git("rev-list", "-300", tip, "^HEAD", "--") or "").split()
            if base := commits and self._git("merge-base", tip, "HEAD"):
                commits = [] if self._arrived(tip, "HEAD") >= _ARRIVED else [*commits, base]
            return [commit[:12] for commit in commits]

        return list(self._cached("merges", self.head or "", tip, ask, list))

    def _arrived(self, tip: str, target: str) -> float:
        """The share of the lines changed on the way to `tip` that were also changed on that to `target`."""
        # A hook nearly always finds the answer cached, and is spared this import.
        from somtum.core.git.patches import PATCH, changed_lines

        if not (base := self._git("merge-base", tip, target)):
            return 0
        names = self._git("diff", "--name-only", "-z", "--no-renames", base, tip) or ""
        files = list(filter(None, names.split("\0")[:100]))
        own = changed_lines(self._git("diff", *PATCH, base, tip, "--", *files) or "")
        since = self._git("log", *PATCH, "--format=", "-300", f"{base}..{target}", "--", *files)
        return len(own & changed_lines(since or "")) / max(len(own), 1)

    @cached_property
    def moves(self) -> dict[str, str]:
        """Where each renamed file is now. A deleted one maps to ""."""
        if not self.head:
            return {}
        listing = ("-M", "--diff-filter=RD", "--name-status", "-z")
        try:
            index = os.stat(os.path.join(self.repository.git_dir, "index"))
            state = f"{self.head} {index.st_mtime_ns} {index.st_size}"
            staged = self._cached(
                "staged", state, "", lambda: self._git("diff", "--cached", *listing) or "", str
            )
            recent = ("log", *listing, "--format=", _COMMITS_SEARCHED)
            past = self._cached(
                "moves", self.head, "", lambda: _followed(self._git(*recent) or ""), dict
            )
        except (GitUnavailableError, OSError):
            return {}
        latest = _followed(staged)
        return {old: latest.get(new, new) for old, new in past.items()} | latest


def _followed(listing: str) -> dict[str, str]:
    """Follow each file through git's list of renames and deletions, which is newest first."""
    fields = iter(listing.split("\0"))
    moves: dict[str, str] = {}
    for status in fields:
        if status.strip() and len(moves) < _MOST_MOVES:
            old = next(fields, "")
            new = next(fields, "") if status.strip()[0] == "R" else ""
            moves.setdefault(old, moves.get(new, new))
    return moves
