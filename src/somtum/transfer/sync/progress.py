"""How far a store has got with a mailbox. It lives in the database, so a restored backup agrees."""

import json
from typing import Any

from somtum.core import home
from somtum.core.config.loader import Settings
from somtum.core.light_dataclass import Record
from somtum.core.project import Project, id_of
from somtum.core.state import state_files
from somtum.store import metadata
from somtum.store.database import Store

IDENTITY = "sync/mailbox.json"


class Identity(Record):
    """The content of a mailbox's identity file."""

    id: str | None = None
    format: int = 1
    remote: str | None = None

    @property
    def key(self) -> str:
        return id_of(str(self.id))


class Progress(Record):
    # Places in the order of changes: sent so far, and to be sent even if it came from there.
    sent_to: int = 0
    resend_to: int = 0
    journal_sent_to: int = 0
    journal_resend_to: int = 0
    # The day up to which expired turns have left this device's files.
    expired_to: int = 0
    # The names of the mailbox's files.
    read: set[str]
    written: set[str]
    purges_erased: int = 0
    kinds: list[str] = []


def _load(store: Store, name: str) -> Any:
    return json.loads(metadata.Text(f"sync:{name}").get(store) or "{}")


def _save(store: Store, name: str, value: object) -> None:
    entry = metadata.Text(f"sync:{name}")
    if (encoded := json.dumps(value, default=sorted, sort_keys=True)) != entry.get(store):
        entry.set(store, encoded)


def load(store: Store, mailbox_id: str) -> Progress:
    stored = _load(store, mailbox_id)
    names = {field: set(stored.get(field, ())) for field in ("read", "written")}
    return Progress.from_json(stored | names)


def save(store: Store, mailbox_id: str, state: Progress) -> None:
    _save(store, mailbox_id, state.fields())


def own_mailbox_id(project: Project) -> str:
    return state_files.read(project.path(IDENTITY), Identity).key


def save_stored_names(store: Store, mailbox_id: str, names: dict[str, str]) -> None:
    """What each encrypted name stands for, since a hook cannot afford to decrypt."""
    _save(store, f"{mailbox_id}:names", names)


def takes_journal(settings: Settings) -> bool:
    return settings.sync_journal and settings.journal_enabled


def unread_bytes_at_home(project: Project, store: Store | None, settings: Settings) -> int:
    """How much other devices have left in this project's own folder. Cheap enough for a hook."""
    wanted = (".jsonl", ".enc", ".journal") if takes_journal(settings) else (".jsonl", ".enc")
    files = [f"sync/{name}" for name in home.names_in(project.path("sync"))]
    unread = [file for file in files if file.endswith(wanted)]
    if unread and store:
        mailbox_id = own_mailbox_id(project)
        read, decrypted = load(store, mailbox_id).read, _load(store, f"{mailbox_id}:names")
        names = {file: decrypted.get(file, file) for file in unread}
        unread = [
            file for file, name in names.items() if name.endswith(wanted) and name not in read
        ]
    return sum(home.size(project.path(file)) for file in unread)
