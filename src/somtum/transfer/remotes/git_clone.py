"""A bare clone that lasts for one sync, worked by the user's own git with their own credentials."""

import os
import re
import shutil
import stat
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import unquote

from somtum.core import home, programs
from somtum.core.errors import BusyError, RemoteError
from somtum.core.locks import Lock
from somtum.core.project import Project
from somtum.core.text import strings

REMOTE = "somtum"
_SECONDS_FOR_A_STEP = 300
# These say how to connect. Most of git's other variables could point at the user's repository.
_KEPT_VARIABLES = (
    "GIT_ALLOW_PROTOCOL",
    "GIT_ASKPASS",
    "GIT_CONFIG_",
    "GIT_EXEC_PATH",
    "GIT_HTTP_",
    "GIT_PROXY_",
    "GIT_SSH",
    "GIT_SSL_",
    "GIT_TERMINAL_PROMPT",
)
_NO_PROMPTS = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}
_BATCH_SSH = "ssh -oBatchMode=yes -oConnectTimeout=15 -oServerAliveInterval=15"
_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    "core.fsmonitor=false",
    "core.longpaths=true",
    "gc.auto=0",
    "maintenance.auto=false",
    "fetch.writeCommitGraph=false",
    "push.gpgSign=false",
    "push.negotiate=false",
    "push.pushOption=",
    "color.ui=false",
)
# A token may stand in the place of an HTTP user's name, so the name is hidden with the password.
_SECRET = re.compile(r"(?s)^(?:git\+)?(?:https?://(.+)@|ssh://[^/:@\[]*:(?!\d*/)(.+)@)", re.I)


def without_secret(url: str) -> str:
    if not (found := _SECRET.match(url)):
        return url
    start, end = found.span(found.lastindex or 0)
    return f"{url[:start]}***{url[end:]}"


def _hide_secret(url: str, said: str) -> str:
    found = _SECRET.match(url)
    secret = found[found.lastindex or 0] if found else ""
    # An unescaped @ or / makes part of a password pass for a host, which git then names.
    parts = re.split("[:@/#?]", secret)
    for part in sorted(filter(None, {*parts, *map(unquote, parts)}), key=len, reverse=True):
        said = re.sub(rf"(?<![^\W_]){re.escape(part)}(?![^\W_])", "***", said)
    return said


class GitError(RemoteError):
    def __init__(self, label: str, said: str) -> None:
        super().__init__(label, said)
        self.said = said


class Clone:
    def __init__(self, folder: str, url: str, label: str) -> None:
        if not (program := programs.find("git")):
            raise RemoteError(label, "git is not on the PATH")
        self._folder, self._url, self._label = folder, url, label
        self._is_attended = bool(sys.stdin and sys.stdin.isatty())
        settings = [*_SETTINGS, f"remote.{REMOTE}.url={url}"]
        self._environment = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("GIT_") or name.startswith(_KEPT_VARIABLES)
        }
        self._environment |= {"GIT_DIR": folder, "GIT_DEFAULT_HASH": "sha1", "LANGUAGE": "en"}
        if not self._is_attended:
            self._environment |= _NO_PROMPTS
            settings.append("credential.interactive=false")
        self._command = [program, *(word for each in settings for word in ("-c", each))]
        self.run("init", "--quiet", "--bare", "--template=")
        if not self._is_attended and not self._has_own_ssh():
            self._environment["GIT_SSH_COMMAND"] = _BATCH_SSH

    def _has_own_ssh(self) -> bool:
        is_in_environment = bool({"GIT_SSH", "GIT_SSH_COMMAND"} & self._environment.keys())
        return is_in_environment or bool(
            self.run("config", "--default=", "core.sshCommand").strip()
        )

    def run(self, *arguments: str, given: bytes = b"") -> bytes:
        # A file, since a shared ssh connection outlives git and would keep a pipe open.
        # It is read by its name, since that connection may still move our place in it.
        with (
            tempfile.TemporaryDirectory(dir=self._folder, ignore_cleanup_errors=True) as scratch,
            open(os.path.join(scratch, "errors"), "ab") as errors,
        ):
            try:
                done = subprocess.run(
                    [*self._command, *arguments],
                    cwd=self._folder,
                    env=self._environment,
                    input=given,
                    stdout=subprocess.PIPE,
                    stderr=errors,
                    timeout=None if self._is_attended else _SECONDS_FOR_A_STEP,
                    # Without a terminal, the user's own ssh command cannot ask either.
                    start_new_session=not self._is_attended,
                )
            except subprocess.TimeoutExpired:
                raise RemoteError(self._label, "git did not answer in time") from None
            if done.returncode == 0:
                return done.stdout
            lines = Path(errors.name).read_text("utf-8", "replace").splitlines()
        said = " ".join(line for line in lines if not line.startswith(("hint:", "warning:")))
        said = strings.one_line(_hide_secret(self._url, said))[:400].rstrip(".")
        raise GitError(self._label, said or f"git {arguments[0]} failed")


def _remove(folder: str) -> None:
    if sys.platform == "win32":
        # Git's objects are read-only, and Windows will not remove such a file.
        for parent, _, names in os.walk(folder):
            for name in names:
                os.chmod(os.path.join(parent, name), stat.S_IWRITE)
    # A killed sync's git may still be writing. What it leaves goes the next time.
    shutil.rmtree(folder, ignore_errors=True)


def _remove_all(project: Project) -> None:
    for name in home.names_in(project.path("git")):
        _remove(project.path("git", name))


@contextmanager
def temporary(project: Project, url: str, label: str) -> Iterator[Clone]:
    """No clone is kept, because it would hold purged text for as long as any device's file does."""
    with Lock(project.path("git.lock"), timeout=60):
        _remove_all(project)
        home.make_folder(folder := project.path("git", os.urandom(4).hex()))
        try:
            yield Clone(folder, url, label)
        finally:
            _remove_all(project)


def remove_leftovers(project: Project) -> None:
    """The clone of a sync that was killed. One that is running removes its own."""
    if os.path.isdir(project.path("git")):
        with suppress(BusyError), Lock(project.path("git.lock"), timeout=0):
            _remove_all(project)
