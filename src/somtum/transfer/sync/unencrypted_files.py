"""The files on an encrypted remote that the key did not write. None of them is ever taken in."""

import json
import re

from somtum.core.text import strings
from somtum.store.database import Store
from somtum.transfer.remotes.mailbox import Mailbox
from somtum.transfer.sync import identity, legacy_files, progress
from somtum.transfer.sync.progress import IDENTITY
from somtum.transfer.sync.remote_view import RemoteView, device, temporary_name

_NAMED_AT_MOST = 5
# File managers and file-sync tools leave these in any folder.
_LITTER = re.compile(r"(?i)sync/(\.ds_store|\._.*|\.directory|desktop\.ini|thumbs\.db|.*\.icloud)")


def _listed(names: list[str]) -> str:
    more = len(names) - _NAMED_AT_MOST
    return ", ".join(names[:_NAMED_AT_MOST]) + (f" and {more:,} more" if more > 0 else "")


def _plain_among(files: dict[str, int]) -> list[str]:
    return [
        name
        for name in files
        if name.startswith(("sync/", "observations."))
        and name != IDENTITY
        and not (_LITTER.fullmatch(name) or identity.STORED_NAME.search(name))
    ]


def remove_own_plain(store: Store, mailbox: Mailbox, plain_id: str | None) -> list[str]:
    """Only what this store has read, and so sent again: a restored backup may lack the rest.

    Returns what to tell the user.
    """
    files, own = mailbox.listing(), f"sync/{device()}."
    read = progress.load(store, progress.Identity(id=plain_id).key).read
    removed = 0
    for name in _plain_among(files):
        if name == legacy_files.own_name():
            is_safe = legacy_files.version_of(name, files[name]) in read
        else:
            is_safe = name.startswith(own) and (name in read or name.endswith(".tmp"))
        if is_safe:
            mailbox.remove(name)
            removed += 1
    caution = (
        f"Removed {strings.count(removed, 'plain file')} of this device's from {mailbox.label}. "
        "The remote's history, backups and trash may still hold that text."
    )
    return [caution] if removed else []


def plain_files(mailbox: Mailbox) -> list[str]:
    """A problem that names them, if there are any."""
    if not (names := _plain_among(mailbox.listing())):
        return []
    return [
        f"{mailbox.label} holds files that are not encrypted, and were not read: {_listed(names)}. "
        "Each device removes its own when it syncs with sync.encrypt on. Remove any other there, "
        "after `somtum import FILE` if you trust it and lack what it holds."
    ]


def foreign_files(remote: RemoteView) -> list[str]:
    """A problem that names the encrypted files which do not belong here, if there are any."""
    encrypted = identity.encrypted_among(remote.mailbox.listing())
    if not (names := [name for name in encrypted if remote.codec.name_of(name) is None]):
        return []
    return [
        f"{remote.mailbox.label} holds files that were renamed, or are of another key or project, "
        f"and were not read: {_listed(names)}. Remove them there."
    ]


def close_plain(store: Store, mailbox: Mailbox, cautions: list[str]) -> list[str]:
    """The project's former place, named by its id. From now on no version writes there."""
    described = identity.stored_in(mailbox)
    # A sealed one was encrypted where it lay, by another device.
    if not described or described.get("sealed"):
        return []
    if "project.json" in mailbox.listing():
        return [
            f"{mailbox.label} is another machine's own project folder, and with sync.encrypt `<id>` "
            "no longer leads there. Use a folder outside that machine's Somtum home."
        ]
    if not described.get("moved"):
        identity.refuse_later_format(described, mailbox.label)
        closed = {"id": described.get("id"), "format": identity.ENCRYPTED_FORMAT, "moved": True}
        mailbox.write(IDENTITY, json.dumps(closed).encode() + b"\n", temporary_name())
    cautions += remove_own_plain(store, mailbox, str(described.get("id")))
    mailbox.flush()
    return plain_files(mailbox)
