"""The kinds of remote, and which of them an address names."""

import os
import re

from somtum.core.errors import InputError
from somtum.core.project import Project
from somtum.transfer.remotes.mailbox import FolderMailbox, Mailbox
from somtum.transfer.remotes.postgres import PostgresMailbox
from somtum.transfer.remotes.ssh import SshMailbox

KINDS = "[user@]host:path, a folder, or postgresql://…"
_OVER_SSH = re.compile(r"((?:[\w.@-]+@)?(?:\w[\w.-]*|\[[0-9A-Fa-f:.]+\])):(?!//)([^\n]*)")


def is_team(address: str) -> bool:
    return address.startswith(("postgresql://", "postgres://"))


def for_any_project(address: str) -> str:
    """An address that serves every project, with `<id>` where each needs a place of its own."""
    if is_team(address) or re.search(r"<id>|\b[0-9a-f]{16}/?$", address):
        return address
    return address.rstrip("/") + ("<id>" if address.endswith(":") else "/<id>")


def connect(project: Project, address: str, name: str) -> Mailbox:
    """`name` is what the remote may call the project. With encryption it is not the project's id."""
    if is_team(address):
        return PostgresMailbox(address, name)
    if not re.match(r"[A-Za-z]:\\", address) and not os.path.splitdrive(address)[0]:
        if (found := _OVER_SSH.fullmatch(address)) and address[0] != "-":
            return SshMailbox(*found.groups())
        if ":" in address.partition("/")[0]:
            raise InputError(f"That remote is not understood. It may be {KINDS}")
    return FolderMailbox(os.path.join(project.root, os.path.expanduser(address)))
