"""Asking git. The current position is read from its files; history needs the program."""

from __future__ import annotations

import os

from somtum.core.project import read_git_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from somtum.core.project import Project


class GitUnavailableError(Exception):
    """Git is not installed, or did not answer in time."""


class Repository:
    def __init__(self, project: Project, timeout: float = 10.0) -> None:
        self.root = project.root
        self.git_dir = project.git_dir or ""
        self.common_dir = project.common_dir or ""
        self.timeout = timeout
        self._packed: str | None = None

    def run(self, *arguments: str) -> str | None:
        """What git prints, or None if it says no."""
        import subprocess

        from somtum.core import programs

        if not (git := programs.find("git")):
            raise GitUnavailableError("git is not on the PATH")
        environment = {name: value for name, value in os.environ.items() if name[:4] != "GIT_"}
        try:
            done = subprocess.run(
                [git, "--literal-pathspecs", "-c", "core.quotePath=false", *arguments],
                cwd=self.root,
                env={**environment, "GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1"},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=self.timeout,
            )
        except (OSError, ValueError, subprocess.TimeoutExpired) as error:
            raise GitUnavailableError(str(error)) from error
        return done.stdout.decode("utf-8", "replace").strip() if done.returncode == 0 else None

    @property
    def _has_reftable(self) -> bool:
        return os.path.isdir(os.path.join(self.common_dir, "reftable"))

    def commit_of(self, reference: str) -> str | None:
        if not self.git_dir or ".." in reference or "\0" in reference:
            return None
        if self._has_reftable:
            return self.run("rev-parse", "--quiet", "--verify", reference)
        if found := read_git_file(self.common_dir, reference):
            return found if is_commit(found) else None
        if self._packed is None:
            self._packed = read_git_file(self.common_dir, "packed-refs") + "\n"
        end = self._packed.find(f" {reference}\n")
        return self._packed[self._packed.rfind("\n", 0, end) + 1 : end] if end > 0 else None

    def position(self) -> tuple[str | None, str | None]:
        """The branch (None when detached) and the commit (None before the first one)."""
        if not self.git_dir:
            return None, None
        if self._has_reftable:
            return self.run("symbolic-ref", "--quiet", "--short", "HEAD"), self.commit_of("HEAD")
        head = read_git_file(self.git_dir, "HEAD")
        if head.startswith("ref: "):
            return head.removeprefix("ref: refs/heads/"), self.commit_of(head[5:])
        return None, head if is_commit(head) else None

    def tip(self, branch: str) -> str | None:
        local = self.commit_of(f"refs/heads/{branch}")
        return local or self.commit_of(f"refs/remotes/origin/{branch}")

    def default_branch(self) -> str | None:
        pointer = read_git_file(self.common_dir, "refs/remotes/origin/HEAD")
        if pointer.startswith("ref: refs/remotes/origin/"):
            return pointer.removeprefix("ref: refs/remotes/origin/")
        return next((name for name in ("main", "master", "trunk") if self.tip(name)), None)

    def contains(self, commit: str, ancestor: str) -> bool:
        if commit == ancestor:
            return True
        return self.run("merge-base", "--is-ancestor", ancestor, commit) is not None

    def has_no_commits_of_its_own(self, branch: str | None, commit: str | None) -> bool:
        default = self.default_branch()
        if not (branch and commit and default) or branch == default:
            return False
        try:
            return self.contains(self.tip(default) or commit, commit)
        except GitUnavailableError:
            return False


def is_commit(text: str) -> bool:
    """Imported records reach git's arguments, so only a hash may pass for a commit."""
    return 7 <= len(text) <= 64 and not text.strip("0123456789abcdef")
