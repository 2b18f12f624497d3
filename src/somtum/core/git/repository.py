"""Asking git. The current position is read from its files; history needs the program."""

import os

from somtum.core import home
from somtum.core.project import Project, read_git_file

# A user's settings must not change what is parsed here.
_SETTINGS = ("core.quotePath", "color.ui", "log.showSignature", "log.follow")
_OPTIONS = (
    "--literal-pathspecs",
    *(word for name in _SETTINGS for word in ("-c", f"{name}=false")),
)


class GitUnavailableError(Exception):
    """Git is not installed, or did not answer in time."""


class Repository:
    def __init__(self, project: Project, timeout: float = 10.0) -> None:
        self.root = project.root
        self.git_dir = project.git_dir or ""
        self.common_dir = project.common_dir or ""
        self.timeout = timeout
        self._packed: str | None = None

    def run(self, *arguments: str, given: str = "") -> str | None:
        """What git prints, or None if it says no. `given` is its input."""
        printed = self.output(*arguments, given=given)
        return None if printed is None else printed.decode("utf-8", "replace").strip()

    def output(self, *arguments: str, given: str = "") -> bytes | None:
        import subprocess

        from somtum.core import programs

        if not (program := programs.find("git")):
            raise GitUnavailableError("git is not on the PATH")
        # Most could point at another repository. Containers set `safe.directory` with GIT_CONFIG_*.
        environment = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("GIT_") or name.startswith("GIT_CONFIG_")
        }
        try:
            done = subprocess.run(
                [program, *_OPTIONS, *arguments],
                cwd=self.root,
                env={**environment, "GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1"},
                input=given.encode("utf-8", "replace"),
                capture_output=True,
                timeout=self.timeout,
            )
        except (OSError, ValueError, subprocess.TimeoutExpired) as error:
            raise GitUnavailableError(str(error)) from error
        return done.stdout if done.returncode == 0 else None

    @property
    def has_reftable(self) -> bool:
        return os.path.isdir(os.path.join(self.common_dir, "reftable"))

    def _from_reftable(self, *arguments: str) -> str | None:
        """Only git reads that format. Without it a reference is unknown, as an unreadable file's is."""
        try:
            return self.run(*arguments)
        except GitUnavailableError:
            return None

    def commit_of(self, reference: str) -> str | None:
        if not self.git_dir or ".." in reference or "\0" in reference:
            return None
        if self.has_reftable:
            return self._from_reftable("rev-parse", "--quiet", "--verify", reference)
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
        if self.has_reftable:
            branch = self._from_reftable("symbolic-ref", "--quiet", "HEAD")
            return branch and branch.removeprefix("refs/heads/"), self.commit_of("HEAD")
        head = read_git_file(self.git_dir, "HEAD")
        if head.startswith("ref: "):
            return head.removeprefix("ref: refs/heads/"), self.commit_of(head[5:])
        return None, head if is_commit(head) else None

    def worktrees(self) -> dict[str, str]:
        """The branch of each linked worktree, by its folder. One that was deleted stays until pruned."""
        found, top = {}, os.path.join(self.common_dir, "worktrees")
        for name in home.names_in(top) if self.common_dir else ():
            if entry := read_git_file(top, name, "gitdir"):
                folder = os.path.dirname(os.path.normpath(os.path.join(top, name, entry)))
                found[folder] = read_git_file(top, name, "HEAD").removeprefix("ref: refs/heads/")
        return found

    def shallow_ends(self) -> str:
        return read_git_file(self.common_dir, "shallow")

    def tip(self, branch: str) -> str | None:
        local = self.commit_of(f"refs/heads/{branch}")
        return local or self.commit_of(f"refs/remotes/origin/{branch}")

    def default_branch(self) -> str | None:
        origin = "refs/remotes/origin/"
        if self.has_reftable:
            target = self._from_reftable("symbolic-ref", "--quiet", f"{origin}HEAD") or ""
        else:
            target = read_git_file(self.common_dir, f"{origin}HEAD").removeprefix("ref: ")
        if target.startswith(origin):
            return target.removeprefix(origin)
        return next((name for name in ("main", "master", "trunk") if self.tip(name)), None)

    def has_no_commits_of_its_own(self, branch: str | None, commit: str | None) -> bool:
        default = self.default_branch()
        if not (branch and commit and default) or branch == default:
            return False
        tip = self.tip(default) or commit
        try:
            return tip == commit or self.run("merge-base", "--is-ancestor", commit, tip) is not None
        except GitUnavailableError:
            return False


def is_commit(text: str) -> bool:
    """Imported records reach git's arguments, so only a hash may pass for a commit."""
    return 7 <= len(text) <= 64 and not text.strip("0123456789abcdef")
