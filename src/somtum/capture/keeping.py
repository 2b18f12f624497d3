"""Storing captured notes: each turn once, however often and wherever it is read."""

import hashlib
from dataclasses import dataclass

from ulid import ULID

from somtum import supersession
from somtum.agents.turn import Turn
from somtum.capture.notes import Note
from somtum.capture.setting import Setting
from somtum.memory import Memory, admitted
from somtum.store import memories, writes
from somtum.store.database import Store


@dataclass
class Captured:
    """How many memories a capture added, made fuller, and found repeated."""

    added: int = 0
    updated: int = 0
    confirmed: int = 0

    def __str__(self) -> str:
        return f"added={self.added} updated={self.updated} confirmed={self.confirmed}"

    def include(self, other: "Captured") -> None:
        self.added += other.added
        self.updated += other.updated
        self.confirmed += other.confirmed


def derived_id(moment: int, seed: str) -> str:
    digest = hashlib.sha256(seed.encode("utf-8", "replace")).digest()
    return str(ULID.from_bytes(moment.to_bytes(6) + digest[:10]))


def as_memory(note: Note, turn: Turn, setting: Setting, undated: int) -> Memory:
    memory = Memory(
        id=derived_id(note.ask.at, note.ask.record + note.part),
        session_id=turn.session_id,
        kind=note.kind,
        title=note.title,
        body=note.body,
        files=note.files,
        created_at=note.ask.at or undated,
        folder=setting.relative(turn, "."),
        source=turn.agent,
        extent=len(turn.asks) + len(turn.steps) + len(turn.usage) + bool(turn.answer),
        anchors=setting.anchors_of(turn, note.files),
        **setting.git_fields(turn),
    )
    return admitted(memory, setting.workspace.redact)


def keep(store: Store, memory: Memory, default_branch: str | None, tally: Captured) -> None:
    if stored := memories.get(store, memory.id):
        if stored.edited_at is None and stored.deleted_at is None and memory.extent > stored.extent:
            fuller = {
                name: getattr(memory, name)
                for part in ("text", "place")
                for name in writes.PARTS[part]
            }
            if writes.wording(memory) != writes.wording(stored):
                writes.update(store, stored, keep_history=False, **fuller)
                tally.updated += 1
    elif writes.is_purged(store, memory.id) or writes.is_known_repeat(store, memory):
        return
    elif original := supersession.repeated(store, memory, default_branch):
        writes.note_repeat(store, memory, original)
        tally.confirmed += 1
    else:
        writes.insert(store, memory)
        supersession.apply(store, memory, default_branch)
        tally.added += 1
