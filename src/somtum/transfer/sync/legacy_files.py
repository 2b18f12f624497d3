"""The original Somtum's `observations.<host>.jsonl`. With no counters, they only add memories."""

import json
import re
import socket
from collections.abc import Collection
from typing import Any

from somtum.store.workspace import Workspace
from somtum.transfer import importer
from somtum.transfer.json_reader import Found
from somtum.transfer.sync import payload
from somtum.transfer.sync.remote_view import Box


def versions(box: Box) -> dict[str, str]:
    """These files are overwritten, so each is known by its name and size."""
    names = (name for name in box.files if re.fullmatch(r"observations\.[a-z0-9-]+\.jsonl", name))
    return {name: f"{name}@{box.files[name]}" for name in names}


def _unread(box: Box) -> list[str]:
    return [name for name, version in versions(box).items() if version not in box.state.read]


def _records(box: Box, name: str) -> list[dict[str, Any]] | None:
    try:
        return payload.parsed(box.read(name) or b"")
    except (ValueError, RecursionError) as error:
        box.report_damage(name, error)
        return None


def count_unread(box: Box) -> int:
    return sum(len((box.mailbox.read(name) or b"").strip().splitlines()) for name in _unread(box))


def pull(workspace: Workspace, box: Box) -> int:
    imported = 0
    for name in _unread(box):
        if (found := _records(box, name)) is not None:
            done = importer.bring_in(
                workspace, (Found(name, {**record, "store": None}) for record in found)
            )
            imported += done.imported
            if done.errors:
                box.report_damage(name, done.errors[0])
            else:
                box.state.read.add(versions(box)[name])
    return imported


def erase(box: Box, purged: Collection[str]) -> None:
    """From the file that the original wrote on this machine."""
    name = f"observations.{re.sub('[^a-z0-9]', '-', socket.gethostname().lower())}.jsonl"
    found = (name in box.files and _records(box, name)) or []
    kept = [record for record in found if str(record.get("id")) not in purged]
    if len(kept) < len(found):
        box.put(name, "".join(json.dumps(record) + "\n" for record in kept) or "\n")
