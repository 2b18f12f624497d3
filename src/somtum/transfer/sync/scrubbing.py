"""After `doctor` has scrubbed old secrets from a store, taking them out of this device's sync files."""

import json

from somtum.core.text.rescan import Rescanner
from somtum.store import metadata
from somtum.store.database import Store
from somtum.store.old_secrets import SCRUBS
from somtum.store.workspace import Workspace
from somtum.transfer.sync import compaction, legacy_files, segments
from somtum.transfer.sync.remote_view import RemoteView


def _followed(mailbox_id: str) -> metadata.Number:
    return metadata.Number(f"{SCRUBS.name}:{mailbox_id}")


def is_due(store: Store, mailbox_id: str) -> bool:
    return _followed(mailbox_id).get(store) < SCRUBS.get(store)


def follow(workspace: Workspace, remote: RemoteView, mailbox_id: str) -> None:
    store = workspace.store
    if not is_due(store, mailbox_id):
        return
    scrubs, rescanner = SCRUBS.get(store), Rescanner(workspace.redact)

    def redacted(_segment: segments.Segment, line: str) -> str:
        clean = rescanner.record(record := json.loads(line))
        return line if clean == record else segments.line_of(clean)

    compaction.erase(remote, redacted)
    legacy_files.rewrite(remote, lambda found: list(map(rescanner.record, found)))
    remote.drop_history()
    remote.mailbox.flush()
    _followed(mailbox_id).set(store, scrubs)
