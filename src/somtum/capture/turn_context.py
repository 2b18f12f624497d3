"""Placing a turn in its project: paths, privacy, and where git stood."""

import bisect
import os
import re
from contextlib import suppress
from functools import cache
from typing import Any

from somtum.capture import shell_commands
from somtum.core import anchors, pauses
from somtum.core.errors import SomtumError
from somtum.core.git.repository import GitUnavailableError, Repository
from somtum.core.globs import matches
from somtum.core.project import below, locate
from somtum.core.turn import Turn
from somtum.store.workspace import Workspace

# A file saved, or a turn read, this soon after the turn ended is as the turn left it.
_JUST_NOW_MS = 120_000


class Setting:
    """`live` says that a hook reported these turns as they happened."""

    def __init__(self, workspace: Workspace, live: bool = False) -> None:
        if workspace.settings.unread_privacy:
            raise SomtumError(workspace.settings.unread_privacy)
        self.workspace, self.project, self.live = workspace, workspace.project, live
        self.repository = Repository(self.project)
        self.default_branch = self.repository.default_branch()
        self._pauses = pauses.spans(self.project)
        self._roots = cache(self._find_roots)
        self._commits = cache(self._list_commits)
        self._is_fresh_branch = cache(self.repository.has_no_commits_of_its_own)

    def _find_roots(self, folder: str) -> list[str]:
        """The project's root as a transcript spells it: another worktree's, or another machine's."""
        root = folder
        if os.path.isdir(folder) and (there := locate(folder)).id == self.project.id:
            inside = os.path.relpath(there.folder, there.root)
            root = folder if inside == "." else folder.removesuffix(inside).rstrip("/\\")
        elif below(self.project.root, folder) and ".claude" not in folder:
            root = self.project.root
        return sorted({root.rstrip("/\\"), self.project.root} - {""}, key=len, reverse=True)

    def was_paused(self, turn: Turn) -> bool:
        return any(start <= ask.at <= end for start, end in self._pauses for ask in turn.asks)

    def is_off_the_record(self, turn: Turn) -> bool:
        if not self.workspace.settings["capture.enabled"] or self.was_paused(turn):
            return True
        excluded = self.workspace.settings["capture.exclude"]
        if not excluded:
            return False
        typed = " ".join(step.target for step in turn.steps if step.action == "command")
        paths = [step.target for step in turn.steps if step.action != "command"]
        places = (self.project.root, turn.folder, *paths, *re.findall(r"[^\s\"';|&<>]+", typed))
        return any(matches(place, excluded) for place in places if place)

    def relative(self, turn: Turn, path: str) -> str | None:
        if not re.match(r"[/\\]|[A-Za-z]:", path):
            path = os.path.join(turn.folder or self.project.root, path)
        path = os.path.normpath(path)
        return next(filter(None, (below(root, path) for root in self._roots(turn.folder))), None)

    def localise(self, turn: Turn) -> None:
        """Make paths relative and take secrets out, before any text is cut or compared."""
        roots = [
            root + slash for root in self._roots(turn.folder) if len(root) > 3 for slash in "/\\"
        ]

        def cleaned(words: str) -> str:
            for root in roots:
                words = words.replace(root, "")
            return self.workspace.redact(words) if words else ""

        for ask in turn.asks:
            ask.text = cleaned(ask.text)
        turn.answer = cleaned(turn.answer)
        troubled = False
        for step in turn.steps:
            if step.action in ("read", "edit"):
                step.target = self.workspace.redact(self.relative(turn, step.target) or "")
                step.action = step.action if step.target else "other"
            elif step.action == "command":
                # Of a script only the first line is ever kept, and of a routine command nothing.
                first, more, _ = step.target.strip().partition("\n")
                step.target = (
                    ""
                    if shell_commands.is_routine(first)
                    else cleaned(first) + more + "…" * bool(more)
                )
                failed = bool(step.target) and shell_commands.failed(step)
                step.output = cleaned(step.output) if failed else ""
                troubled = troubled or failed
            # Remarks are only read for the cause of a failure.
            step.remark = cleaned(step.remark) if troubled else ""

    def _list_commits(self, branch: str) -> list[tuple[int, str]]:
        with suppress(GitUnavailableError):
            if tip := self.repository.tip(branch):
                log = self.repository.run("log", "--first-parent", "-5000", "--format=%ct %H", tip)
                pairs = (line.split() for line in reversed((log or "").splitlines()))
                return sorted(
                    ((int(at) * 1000, commit) for at, commit in pairs), key=lambda pair: pair[0]
                )
        return []

    def git_fields(self, turn: Turn) -> dict[str, Any]:
        if not self.project.git_dir:
            return {}
        branch, commit = self.repository.position()
        if not self.live:
            branch = turn.branch
            commits = self._commits(branch) if branch else []
            earlier = bisect.bisect_right(commits, turn.ended_at, key=lambda pair: pair[0])
            commit = commits[earlier - 1][1] if earlier else None
        elif turn.branch and turn.branch != branch and not turn.done("command"):
            # Only a command could have switched branches within the turn.
            branch, commit = turn.branch, self.repository.tip(turn.branch)
        return {
            "git_branch": branch,
            "git_commit": commit,
            "git_before_first_commit": self._is_fresh_branch(branch, commit),
        }

    def anchors_of(self, turn: Turn, files: list[str]) -> dict[str, Any] | None:
        written: dict[str, set[int]] = {file: set() for file in files}
        for step in turn.done("edit"):
            if step.target in written:
                written[step.target] = written[step.target] - step.erased | step.wrote
        found = {}
        for file, lines in written.items():
            path = os.path.join(self.project.root, file)
            untouched = (
                os.path.isfile(path)
                and os.path.getmtime(path) * 1000 < turn.ended_at + _JUST_NOW_MS
            )
            found[file] = anchors.of_file(path, lines, current=self.live or untouched)
        return found or None
