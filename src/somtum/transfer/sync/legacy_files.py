"""The original Somtum's `observations.<host>.jsonl`. With no counters, they only add memories."""

import json
import re
import socket
from collections.abc import Callable, Collection
from typing import Any

from somtum.store.workspace import Workspace
from somtum.transfer import importer
from somtum.transfer.json_reader import Found
from somtum.transfer.sync import payload
from somtum.transfer.sync.remote_view import RemoteView


def own_name() -> str:
    return f"observations.{re.sub('[^a-z0-9]', '-', socket.gethostname().lower())}.jsonl"


def version_of(name: str, size: int) -> str:
    return f"{name}@{size}"


def versions(remote: RemoteView) -> dict[str, str]:
    """These files are overwritten, so each is known by its name and size."""
    names = (
        name for name in remote.files if re.fullmatch(r"observations\.[a-z0-9-]+\.jsonl", name)
    )
    return {name: version_of(name, remote.files[name]) for name in names}


def _unread(remote: RemoteView) -> list[str]:
    return [name for name, version in versions(remote).items() if version not in remote.state.read]


def _records(remote: RemoteView, name: str) -> list[dict[str, Any]] | None:
    try:
        return payload.parsed(remote.read(name) or b"")
    except ValueError as error:
        remote.report_damage(name, error)
        return None


def count_unread(remote: RemoteView) -> int:
    return sum(
        len((remote.mailbox.read(name) or b"").strip().splitlines()) for name in _unread(remote)
    )


def pull(workspace: Workspace, remote: RemoteView) -> int:
    imported = 0
    for name in _unread(remote):
        if (found := _records(remote, name)) is not None:
            done = importer.import_records(
                workspace, (Found(name, {**record, "store": None}) for record in found)
            )
            imported += done.imported
            if done.errors:
                remote.report_damage(name, done.errors[0])
            else:
                remote.state.read.add(versions(remote)[name])
    return imported


def erase(remote: RemoteView, purged: Collection[str]) -> None:
    rewrite(remote, lambda found: [each for each in found if str(each.get("id")) not in purged])
    for name in versions(remote).keys() - {own_name()} if purged else ():
        if any(str(each.get("id")) in purged for each in _records(remote, name) or ()):
            remote.cautions.append(
                f"{name} in {remote.mailbox.label} still holds purged text. The original Somtum "
                "wrote it on another machine, or it is a copy. Sync there, or remove it."
            )


def rewrite(
    remote: RemoteView, change: Callable[[list[dict[str, Any]]], list[dict[str, Any]]]
) -> None:
    """The file that the original wrote on this machine."""
    name = own_name()
    found = (name in remote.files and _records(remote, name)) or []
    if (kept := change(found)) != found:
        remote.put(name, "".join(json.dumps(record) + "\n" for record in kept) or "\n")
