"""Where git and the files stood when a turn took place."""

import bisect
import os
from contextlib import suppress
from functools import cache
from typing import Any

from somtum.core import anchors
from somtum.core.git.repository import GitUnavailableError, Repository
from somtum.core.project import Project
from somtum.core.records.redacted_turn import RedactedTurn

# A file saved this soon after the turn ended is as the turn left it.
_JUST_NOW_MS = 120_000


class Provenance:
    """`live` says that a hook reported these turns as they happened."""

    def __init__(self, project: Project, live: bool = False) -> None:
        self.project, self.live = project, live
        self.repository = Repository(project)
        self.default_branch = self.repository.default_branch()
        self._commits = cache(self._list_commits)
        self._is_fresh_branch = cache(self.repository.has_no_commits_of_its_own)

    def _list_commits(self, branch: str) -> list[tuple[int, str]]:
        with suppress(GitUnavailableError):
            if tip := self.repository.tip(branch):
                log = self.repository.run("log", "--first-parent", "-5000", "--format=%ct %H", tip)
                pairs = (line.split() for line in reversed((log or "").splitlines()))
                return sorted(
                    ((int(at) * 1000, commit) for at, commit in pairs), key=lambda pair: pair[0]
                )
        return []

    def branch_of(self, turn: RedactedTurn) -> str | None:
        if not (self.live and self.project.git_dir):
            return turn.branch
        # Only a command could have switched branches within the turn, and only in its own worktree.
        is_elsewhere = turn.branch in self.repository.worktrees().values()
        if turn.branch and (is_elsewhere or not turn.done("command")):
            return turn.branch
        return self.repository.position()[0]

    def git_fields(self, turn: RedactedTurn) -> dict[str, Any]:
        if not self.project.git_dir:
            return {}
        branch = self.branch_of(turn)
        if self.live:
            current, head = self.repository.position()
            commit = self.repository.tip(branch) if branch and branch != current else head
        else:
            commits = self._commits(branch) if branch else []
            earlier = bisect.bisect_right(commits, turn.ended_at, key=lambda pair: pair[0])
            commit = commits[earlier - 1][1] if earlier else None
        return {
            "git_branch": branch,
            "git_commit": commit,
            "git_before_first_commit": self._is_fresh_branch(branch, commit),
        }

    def anchors_of(self, turn: RedactedTurn, files: list[str]) -> dict[str, Any] | None:
        written: dict[str, set[int]] = {file: set() for file in files}
        for step in turn.done("edit"):
            if step.target in written:
                written[step.target] -= step.erased
                written[step.target] |= step.wrote - step.uncertain
        found = {}
        for file, lines in written.items():
            path = os.path.join(self.project.root, file)
            untouched = (
                os.path.isfile(path)
                and os.path.getmtime(path) * 1000 < turn.ended_at + _JUST_NOW_MS
            )
            found[file] = anchors.of_file(path, lines, current=self.live or untouched)
        return found or None
