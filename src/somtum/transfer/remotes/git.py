"""A branch of a git repository. Changes wait in a clone, and `flush` pushes them as one commit."""

import random
import re
import time
from contextlib import ExitStack

from somtum.core.errors import InputError, RemoteError
from somtum.core.project import Project
from somtum.transfer.remotes import git_clone
from somtum.transfer.remotes.git_clone import REMOTE, GitError
from somtum.transfer.remotes.mailbox import Mailbox

SCHEMES = ("git+ssh://", "git+https://", "git+file://")
# No address can name a branch outside this prefix, so none can name one of the user's.
BRANCHES = "somtum-sync/"
_FETCHED, _OUTGOING = "refs/somtum/fetched", "refs/somtum/outgoing"
# Where the server allows it, a file of this size or more is fetched only if it is read.
_LARGE_FILE = 64 * 1024
_PUSH_ATTEMPTS = 20
_COMMITTER = "Somtum <somtum@invalid>"
_MESSAGE = "Sync [skip ci]\n"


class GitMailbox(Mailbox):
    def __init__(self, project: Project, address: str, name: str) -> None:
        """The address may end in `#NAME`, which then stands in the branch in place of `name`."""
        url, chosen = re.split(r"#(?=[^@]*$)|$", address, maxsplit=1)
        if not re.fullmatch(r"[\w-]+", name := chosen or name, re.ASCII):
            raise InputError("After the # of a git remote come only letters, digits, - and _.")
        self.label = f"{git_clone.without_secret(url)}#{name}"
        self._branch = f"refs/heads/{BRANCHES}{name}"
        self._tip: str | None = None
        # The object of each file, at the tip and as changed since. None is a removal.
        self._fetched: dict[str, str] = {}
        self._changes: dict[str, str | None] = {}
        with ExitStack() as stack:
            self._git = stack.enter_context(
                git_clone.temporary(project, url.removeprefix("git+"), self.label)
            ).run
            self._fetch()
            self._cleanup = stack.pop_all()

    def _fetch(self) -> None:
        try:
            self._git(
                "fetch",
                "--quiet",
                "--depth=1",
                "--no-tags",
                "--recurse-submodules=no",
                f"--filter=blob:limit={_LARGE_FILE}",
                REMOTE,
                f"+{self._branch}:{_FETCHED}",
            )
        except GitError as error:
            if "find remote ref" not in error.said:
                raise
            self._tip, self._fetched = None, {}
            return
        self._tip = self._git("rev-parse", _FETCHED).decode().strip()
        tree = self._git("ls-tree", "-r", "-z", self._tip).decode("utf-8", "replace")
        entries = re.findall(r"\d+ blob (\w+)\t([^\0]+)\0", tree)
        self._fetched = {name: blob for blob, name in entries}

    def _files(self) -> dict[str, str]:
        return {name: blob for name, blob in (self._fetched | self._changes).items() if blob}

    def listing(self) -> dict[str, int]:
        """A large file that is not fetched yet is given the least size that it can have."""
        rows = self._git(
            "cat-file", "--batch-all-objects", "--batch-check=%(objectname) %(objectsize)"
        )
        sizes = dict(row.split() for row in rows.decode().splitlines())
        return {
            name: int(sizes.get(blob, _LARGE_FILE))
            for name, blob in self._files().items()
            if re.fullmatch(r"sync/[\w.-]+", name, re.ASCII)
        }

    def read(self, name: str) -> bytes | None:
        blob = self._files().get(name)
        return self._git("cat-file", "blob", blob) if blob else None

    def write(self, name: str, content: bytes, temporary: str) -> None:
        blob = self._git("hash-object", "-w", "--no-filters", "--stdin", given=content)
        self._changes[name] = blob.decode().strip()

    def remove(self, name: str) -> None:
        self._changes[name] = None

    def _commit(self) -> None:
        """By fast-import, which uses no index, hook, signature or identity of the user's."""
        lines = [
            f"reset {_OUTGOING}",
            f"commit {_OUTGOING}",
            f"committer {_COMMITTER} {int(time.time())} +0000",
            f"data {len(_MESSAGE)}\n{_MESSAGE}",
        ]
        if self._tip:
            lines.append(f"from {self._tip}")
        for name, blob in self._changes.items():
            lines.append(f"M 100644 {blob} {name}" if blob else f"D {name}")
        self._git("fast-import", "--quiet", "--force", given="\n".join([*lines, ""]).encode())

    def _push(self, commit: str, *options: str) -> None:
        self._git(
            "push",
            "--quiet",
            "--no-thin",
            "--no-follow-tags",
            "--recurse-submodules=no",
            *options,
            REMOTE,
            f"{commit}:{self._branch}",
        )
        self._tip = self._git("rev-parse", commit).decode().strip()
        self._fetched, self._changes = self._files(), {}

    def drop_history(self) -> bool:
        """Replace the branch by one commit with the same files, unless another device has moved it."""
        self.flush()
        for _ in range(_PUSH_ATTEMPTS):
            if not (tip := self._tip):
                return True
            tree = self._git("rev-parse", f"{tip}^{{tree}}").decode().strip()
            signed = f"{_COMMITTER} {int(time.time())} +0000"
            content = f"tree {tree}\nauthor {signed}\ncommitter {signed}\n\n{_MESSAGE}"
            root = self._git("hash-object", "-w", "-t", "commit", "--stdin", given=content.encode())
            try:
                self._push(root.decode().strip(), f"--force-with-lease={self._branch}:{tip}")
                return True
            except GitError:
                self._fetch()
                if self._tip == tip:
                    break
        return False

    def flush(self) -> None:
        """Each device changes its own files, so a push that lost a race is made again on top."""
        for attempt in range(_PUSH_ATTEMPTS):
            if self._files() == self._fetched:
                return
            tip = self._tip
            try:
                self._commit()
                self._push(_OUTGOING)
                return
            except GitError as error:
                time.sleep(random.uniform(0, 0.1 * attempt))
                self._fetch()
                # A rival may hold the branch's lock, and not have moved it yet.
                may_be_locked = attempt < 5 and "update ref" in error.said
                if self._tip == tip and not may_be_locked:
                    raise
        raise RemoteError(self.label, "other devices kept pushing first")

    def close(self) -> None:
        self._cleanup.close()
