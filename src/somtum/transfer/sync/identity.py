"""What a mailbox's identity file says, and the mailboxes that must be refused for it."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from somtum.core.errors import InputError, RemoteError, SettingsError
from somtum.transfer.remotes.mailbox import Mailbox
from somtum.transfer.sync import keys, payload
from somtum.transfer.sync.progress import IDENTITY

PLAIN_FORMAT, ENCRYPTED_FORMAT = 1, 2
# The second is there when the remote is another machine's own project folder.
DESCRIPTIONS = (IDENTITY, "project.json")
STORED_NAME = re.compile(r"[a-z2-7]{103,}")


def encrypted_among(stored_names: Iterable[str]) -> list[str]:
    return [name for name in stored_names if STORED_NAME.search(name)]


def damaged(label: str, name: str) -> RemoteError:
    return RemoteError(label, f"{name} there is damaged; remove it")


def stored_in(mailbox: Mailbox) -> dict[str, Any]:
    try:
        return payload.parsed(mailbox.read(IDENTITY) or b"{}")[0]
    except (ValueError, IndexError):
        raise damaged(mailbox.label, IDENTITY) from None


def needs_encryption(label: str) -> SettingsError:
    return SettingsError(
        f"{label} is encrypted, and sync.encrypt is off here, so nothing was sent. Take the key "
        f"from a device that syncs with it ({keys.HOW_TO_COPY}). "
        "Then: somtum config set sync.encrypt true"
    )


def refuse_other_project(described: Mapping[str, object], address: str | None, label: str) -> None:
    if (theirs := described.get("remote")) and address and theirs != address:
        raise InputError(
            f"{label} holds another project, {theirs}, not {address}. "
            "Give this one a folder of its own; `<id>` in the path stands for its id."
        )


def refuse_later_format(described: Mapping[str, object], label: str) -> None:
    if described.get("format", PLAIN_FORMAT) != PLAIN_FORMAT:
        raise InputError(
            f"{label} was written by a later version of Somtum. Upgrade to sync with it."
        )


def refuse_moved(described: Mapping[str, object], label: str) -> None:
    if described.get("moved"):
        raise InputError(
            f"{label} was encrypted under another name. Use the address that "
            "`somtum sync status` shows on the device that encrypted it."
        )
