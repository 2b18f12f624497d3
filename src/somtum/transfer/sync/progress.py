"""How far a store has got with a mailbox. It lives in the database, so a restored backup agrees."""

import json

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


class _Stored(Record):
    sent_to: int = 0
    resend_to: int = 0
    journal_sent_to: int = 0
    journal_resend_to: int = 0
    expired_to: int = 0
    read: list[str] = []
    written: list[str] = []
    purges_erased: int = 0
    kinds: list[str] = []


class Progress:
    def __init__(self, stored: object = None) -> None:
        state = _Stored.from_json(stored)
        # Places in the order of changes: sent so far, and to be sent even if it came from there.
        self.sent_to, self.resend_to = state.sent_to, state.resend_to
        self.journal_sent_to = state.journal_sent_to
        self.journal_resend_to = state.journal_resend_to
        # The day up to which expired turns have left this device's files.
        self.expired_to = state.expired_to
        # The names of the mailbox's files.
        self.read, self.written = set(state.read), set(state.written)
        self.purges_erased, self.kinds = state.purges_erased, state.kinds


def load(store: Store, mailbox_id: str) -> Progress:
    return Progress(json.loads(metadata.sync_progress(mailbox_id).get(store) or "{}"))


def save(store: Store, mailbox_id: str, state: Progress) -> None:
    entry = metadata.sync_progress(mailbox_id)
    if (encoded := json.dumps(vars(state), default=sorted)) != entry.get(store):
        entry.set(store, encoded)


def own_mailbox_id(project: Project) -> str:
    return state_files.read(project.path(IDENTITY), Identity).key


def _stored_names(mailbox_id: str) -> metadata.Text:
    return metadata.sync_progress(f"{mailbox_id}:names")


def save_stored_names(store: Store, mailbox_id: str, names: dict[str, str]) -> None:
    """What each encrypted name stands for, since a hook cannot afford to decrypt."""
    entry = _stored_names(mailbox_id)
    if (encoded := json.dumps(names, sort_keys=True)) != entry.get(store):
        entry.set(store, encoded)


def takes_journal(settings: Settings) -> bool:
    return settings.sync_journal and settings.journal_enabled


def unread_bytes_at_home(project: Project, store: Store | None, settings: Settings) -> int:
    """How much other devices have left in this project's own folder. Cheap enough for a hook."""
    wanted = (".jsonl", ".journal") if takes_journal(settings) else (".jsonl",)
    names = [
        name for name in home.names_in(project.path("sync")) if name.endswith((*wanted, ".enc"))
    ]
    if names and store:
        mailbox_id = own_mailbox_id(project)
        read = load(store, mailbox_id).read
        decrypted = json.loads(_stored_names(mailbox_id).get(store) or "{}")
        known = {name: decrypted.get(f"sync/{name}", f"sync/{name}") for name in names}
        names = [
            name
            for name in names
            if known[name] not in read and known[name].endswith((*wanted, ".enc"))
        ]
    return sum(home.size(project.path("sync", name)) for name in names)
