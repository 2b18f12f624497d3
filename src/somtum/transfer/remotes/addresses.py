"""The kinds of remote, and which of them an address names."""

import os
import re
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from somtum.core.errors import InputError, RemoteError
from somtum.core.git.repository import GitUnavailableError, Repository
from somtum.core.project import Project
from somtum.transfer.remotes import git
from somtum.transfer.remotes.git_clone import without_secret
from somtum.transfer.remotes.mailbox import FolderMailbox, Mailbox
from somtum.transfer.remotes.postgres import PostgresMailbox
from somtum.transfer.remotes.ssh import SshMailbox

KINDS = "[user@]host:path, a folder, git+ssh://…, git+https://…, git+file://… or postgresql://…"
_OVER_SSH = re.compile(r"((?:[\w.@-]+@)?(?:\w[\w.-]*|\[[0-9A-Fa-f:.]+\])):(?!//)([^\n]*)")


def is_team(address: str) -> bool:
    return address.startswith(("postgresql://", "postgres://"))


def for_any_project(address: str) -> str:
    """An address that serves every project, with `<id>` where each needs a place of its own."""
    if is_team(address) or re.search(r"<id>|\b[0-9a-f]{16}/?$", address):
        return address
    if address.startswith(git.SCHEMES):
        return f"{address}-<id>" if re.search(r"#[\w-]+$", address) else address
    return address.rstrip("/") + ("<id>" if address.endswith(":") else "/<id>")


def _as_git_address(url: str, root: str) -> str:
    """Our spelling of a URL or path that git itself would take."""
    if "://" in url:
        return "git+" + re.sub(r"^(git\+)?(http|git)://", "https://", without_secret(url))
    if not os.path.splitdrive(url)[0] and (found := _OVER_SSH.fullmatch(url)):
        host, path = found.groups()
        # A hosting service's paths start at its root, and an account's in its home.
        is_in_home = not path.startswith(("/", "~")) and not host.startswith("git@")
        return f"git+ssh://{host}/{'~/' if is_in_home else ''}{path.lstrip('/')}"
    return "git+" + Path(os.path.abspath(os.path.join(root, url))).as_uri()


def _refusal_of_repository(project: Project, url: str) -> InputError:
    return InputError(
        "That remote looks like a git repository. To sync on a branch of its own there, use: "
        + _as_git_address(url, project.root)
    )


def _refusal_of_word(project: Project, word: str) -> InputError:
    url = None
    with suppress(GitUnavailableError):
        url = Repository(project).run("config", f"remote.{word}.url")
    if url:
        return InputError(
            f"{word} is a git remote, not a folder. To sync on a branch of its own there, which "
            f"all who can read that repository can read, use: {_as_git_address(url, project.root)}"
        )
    return InputError(
        f"There is no folder {word} in {project.root}. To make one, write ./{word}. "
        f"A remote may be {KINDS}"
    )


def _folder(project: Project, address: str, name: str) -> FolderMailbox:
    folder = os.path.join(project.root, os.path.expanduser(address))
    for each in (Path(folder), *Path(folder).parents):
        if all(os.path.exists(each / part) for part in ("HEAD", "objects", "refs")):
            raise _refusal_of_repository(project, str(each))
    # A remote that serves every project has had the project's name added.
    typed = address.removesuffix(f"/{name}")
    is_word = re.fullmatch(r"[^/\\~][^/\\]*", typed)
    if is_word and not os.path.isdir(os.path.join(project.root, typed)):
        raise _refusal_of_word(project, typed)
    return FolderMailbox(folder)


def _over_ssh(project: Project, host: str, path: str, name: str) -> SshMailbox:
    typed = path.removesuffix(f"/{name}").rstrip("/")
    if typed.endswith(".git"):
        raise _refusal_of_repository(project, f"{host}:{typed}")
    with ExitStack() as stack:
        mailbox = stack.enter_context(closing(SshMailbox(host, path)))
        try:
            is_repository = mailbox.is_git_folder(above=path.endswith(f"/{name}"))
        except RemoteError:
            # A hosting service gives its `git` account no shell.
            if host.startswith("git@"):
                raise InputError(
                    f"{host} gave no shell. If that remote is a git repository, use: "
                    + _as_git_address(f"{host}:{typed}", project.root)
                ) from None
            raise
        if is_repository:
            raise _refusal_of_repository(project, f"{host}:{typed}")
        stack.pop_all()
    return mailbox


def connect(project: Project, address: str, name: str) -> Mailbox:
    """`name` is what the remote may call the project. With encryption it is not the project's id."""
    if is_team(address):
        return PostgresMailbox(address, name)
    if address.startswith(git.SCHEMES):
        return git.GitMailbox(project, address, name)
    if re.match(r"(https?|ssh|git|file|git\+http)://", address):
        raise _refusal_of_repository(project, address.removesuffix(f"/{name}"))
    if not re.match(r"[A-Za-z]:\\", address) and not os.path.splitdrive(address)[0]:
        if (found := _OVER_SSH.fullmatch(address)) and address[0] != "-":
            return _over_ssh(project, found[1], found[2], name)
        if ":" in address.partition("/")[0]:
            raise InputError(f"That remote is not understood. It may be {KINDS}")
    return _folder(project, address, name)
