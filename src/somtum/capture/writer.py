"""Storing the memories of turns: each turn once, however often and wherever it is read."""

from dataclasses import dataclass

from somtum.capture import extractor, supersession
from somtum.capture.extractor import Note
from somtum.capture.provenance import Provenance
from somtum.core.light_dataclass import Record
from somtum.core.memory import Memory, sanitized
from somtum.core.redacted_turn import RedactedTurn, TurnGroup
from somtum.store import memory_reader, memory_writer
from somtum.store.journal import journal_writer, turns
from somtum.store.workspace import Workspace


@dataclass
class Captured:
    """How many memories a capture added, updated, and found repeated, and how many passages it added."""

    added: int = 0
    updated: int = 0
    confirmed: int = 0
    passages: int = 0

    def __str__(self) -> str:
        return f"added={self.added} updated={self.updated} confirmed={self.confirmed} passages={self.passages}"

    def include(self, other: "Captured") -> None:
        self.added += other.added
        self.updated += other.updated
        self.confirmed += other.confirmed
        self.passages += other.passages


class _Focus(Record):
    # The files that the conversation was last about.
    in_focus: list[str] = []


class MemoryWriter:
    """`undated` is the time for a turn whose records have none."""

    def __init__(
        self, workspace: Workspace, provenance: Provenance, context: dict[str, object], undated: int
    ) -> None:
        self._workspace, self._provenance, self._undated = workspace, provenance, undated
        self._in_focus = context["in_focus"] = list(_Focus.from_json(context).in_focus)
        self._pending: list[Memory] = []
        self.captured = Captured()

    def add(self, group: TurnGroup) -> None:
        turn = group.whole
        self._pending += [
            self._as_memory(note, turn) for note in extractor.of(turn, self._in_focus)
        ]

    def flush(self) -> None:
        for memory in self._pending:
            self._store(memory)
        self._pending.clear()

    def _as_memory(self, note: Note, turn: RedactedTurn) -> Memory:
        memory = Memory(
            id=note.ask.memory_id(note.part),
            session_id=turn.session_id,
            kind=note.kind,
            title=note.title,
            body=note.body,
            files=note.files,
            created_at=note.ask.at or self._undated,
            folder=turn.folder,
            source=turn.agent,
            extent=len(turn.asks) + len(turn.steps) + len(turn.usage) + bool(turn.answer),
            anchors=self._provenance.anchors_of(turn, note.files),
            **self._provenance.git_fields(turn),
        )
        return sanitized(memory, self._workspace.redact)

    def _store(self, memory: Memory) -> None:
        store, default_branch = self._workspace.store, self._provenance.default_branch
        if memory.created_at <= journal_writer.purged_until(store, memory.session_id):
            return
        memory.deleted_at = turns.forgotten_with_conversation(
            store, memory.session_id, memory.created_at
        )
        if stored := memory_reader.get(store, memory.id):
            self._update(stored, memory)
        elif memory_writer.is_purged(store, memory.id) or memory_writer.is_known_repeat(
            store, memory
        ):
            return
        elif original := supersession.repeated(store, memory, default_branch):
            memory_writer.note_repeat(store, memory, original)
            self.captured.confirmed += 1
        else:
            memory_writer.insert(store, memory)
            if memory.live:
                supersession.apply(store, memory, default_branch)
            self.captured.added += 1

    def _update(self, stored: Memory, memory: Memory) -> None:
        """A fuller capture replaces the text, unless the user has edited or forgotten it."""
        is_untouched = stored.edited_at is None and stored.deleted_at is None
        differs = memory_writer.wording(memory) != memory_writer.wording(stored)
        if is_untouched and differs and memory.extent > stored.extent:
            names = memory_writer.PARTS["text"] + memory_writer.PARTS["place"]
            fuller = {name: getattr(memory, name) for name in names}
            memory_writer.update(self._workspace.store, stored, keep_history=False, **fuller)
            self.captured.updated += 1
