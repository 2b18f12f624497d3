"""The copies that a file-sync tool makes of a mailbox's files, such as "… (conflicted copy).jsonl".

Each tool names them in its own way, but all keep the start of the name. Sync never takes them in,
since a device sends a missing file again. No device owns them, so any may erase purged text there.
"""

import re
from collections.abc import Collection

from somtum.core.errors import SomtumError
from somtum.store import markers
from somtum.store.workspace import Workspace
from somtum.transfer.sync import journal_payload, legacy_files, payload, segments
from somtum.transfer.sync.remote_view import RemoteView

_COPY = re.compile(r"sync/.*[0-9a-f]{12}\.\w.*|observations\..*")
_BEING_WRITTEN = re.compile(r"sync/[0-9a-f]{12}\.[0-9a-f]{8}\.tmp")


def _among(remote: RemoteView) -> list[str]:
    known = {each.name for each in segments.among(remote.files)}
    known |= legacy_files.versions(remote).keys()
    return [
        name
        for name in remote.files
        if _COPY.fullmatch(name)
        and name not in known
        and not _BEING_WRITTEN.fullmatch(name)
        # A hidden file is the tool's own: a placeholder, or a file on its way.
        and not remote.codec.stored_name(name).startswith("sync/.")
    ]


def _kept(workspace: Workspace, purged: Collection[str], line: str) -> str:
    try:
        (record,) = payload.parsed(line.encode())
        if record.get("type") == "turn":
            return journal_payload.without_erased(workspace, line)
        return payload.without_purged(purged, line)
    except (ValueError, LookupError, TypeError, RecursionError, SomtumError):
        # There is no telling what a line that was cut short holds, and nothing can read it.
        return ""


def erase_purged(workspace: Workspace, remote: RemoteView) -> list[str]:
    """At every run, since a copy may turn up long after the purge. Returns what to tell the user."""
    names, cautions = _among(remote), []
    purged = markers.purged_ids(workspace.store) if names else set()
    for name in names if purged else ():
        shown = f"{remote.codec.stored_name(name)} in {remote.mailbox.label}"
        try:
            lines = [
                f"{line}\n" for line in (remote.read(name) or b"").decode().split("\n") if line
            ]
        except ValueError:
            cautions.append(
                f"{shown} is an unreadable copy, which may hold purged text. Remove it."
            )
            continue
        if (kept := [_kept(workspace, purged, line) for line in lines]) != lines:
            remote.put(name, "".join(kept))
            cautions.append(
                f"Erased purged text from {shown}, a copy made by a file-sync tool. "
                "That tool's trash and earlier versions may still hold it."
            )
    return cautions
