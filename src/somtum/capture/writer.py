"""Storing captured notes: each turn once, however often and wherever it is read."""

from dataclasses import dataclass

from somtum.capture import supersession
from somtum.capture.extractor import Note
from somtum.capture.turn_context import Setting
from somtum.core.ids import derived_id
from somtum.core.memory import Memory, admitted
from somtum.core.turn import Turn
from somtum.store import memory_reader, memory_writer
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
    if stored := memory_reader.get(store, memory.id):
        if stored.edited_at is None and stored.deleted_at is None and memory.extent > stored.extent:
            fuller = {
                name: getattr(memory, name)
                for part in ("text", "place")
                for name in memory_writer.PARTS[part]
            }
            if memory_writer.wording(memory) != memory_writer.wording(stored):
                memory_writer.update(store, stored, keep_history=False, **fuller)
                tally.updated += 1
    elif memory_writer.is_purged(store, memory.id) or memory_writer.is_known_repeat(store, memory):
        return
    elif original := supersession.repeated(store, memory, default_branch):
        memory_writer.note_repeat(store, memory, original)
        tally.confirmed += 1
    else:
        memory_writer.insert(store, memory)
        supersession.apply(store, memory, default_branch)
        tally.added += 1
