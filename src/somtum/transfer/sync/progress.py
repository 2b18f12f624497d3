"""How far a store has got with a mailbox. It lives in the database, so a restored backup agrees."""

from __future__ import annotations

import json
import os

from somtum.core import home
from somtum.core.project import id_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from somtum.core.project import Project
    from somtum.store.database import Store

IDENTITY = "sync/mailbox.json"


class Progress:
    def __init__(self) -> None:
        # Places in the order of changes: sent so far, and to be sent even if it came from there.
        self.sent_to = self.resend_to = 0
        self.read: set[str] = set()
        self.written: set[str] = set()
        self.purges_erased = 0
        self.kinds: list[str] = []


def key_of(identity: Mapping[str, object]) -> str:
    return id_of(str(identity.get("id")))


def load(store: Store, mailbox_id: str) -> Progress:
    state = Progress()
    vars(state).update(json.loads(store.noted(f"sync:{mailbox_id}", "{}")))
    state.read, state.written = set(state.read), set(state.written)
    return state


def save(store: Store, mailbox_id: str, state: Progress) -> None:
    if (encoded := json.dumps(vars(state), default=sorted)) != store.noted(f"sync:{mailbox_id}"):
        store.note(f"sync:{mailbox_id}", encoded)


def unread_bytes_at_home(project: Project, store: Store | None) -> int:
    """How much other devices have left in this project's own folder. Cheap enough for a hook."""
    names = [name for name in home.names_in(project.path("sync")) if name.endswith(".jsonl")]
    if names and store and store.is_current:
        read = load(store, key_of(home.read_state(project.path(IDENTITY)))).read
        names = [name for name in names if f"sync/{name}" not in read]
    return sum(os.path.getsize(project.path("sync", name)) for name in names)
