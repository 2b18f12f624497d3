"""Storing the memories of turns: each turn once, however often and wherever it is read."""

from dataclasses import dataclass, replace
from typing import Any

from somtum.capture import extractor, follow_ups, repeats
from somtum.capture.follow_ups import Trace
from somtum.capture.note import Note
from somtum.core.light_dataclass import Record
from somtum.core.records import memory_parts
from somtum.core.records.memory import Memory, sanitized
from somtum.core.records.redacted_turn import RedactedTurn, TurnGroup
from somtum.core.records.withheld import Withheld
from somtum.store import markers, memory_reader, memory_writer
from somtum.store.journal import turns
from somtum.store.workspace import Workspace
from somtum.turns.provenance import Provenance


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


@dataclass
class _Pending:
    turn: RedactedTurn
    work: Note | None
    rules: list[Note]
    # Of the group before it.
    earlier: Trace
    # Git is asked before the store is locked.
    git_fields: dict[str, Any]
    withheld: Withheld | None


class MemoryWriter:
    """`undated` is the time for a turn whose records have none."""

    def __init__(
        self, workspace: Workspace, provenance: Provenance, context: dict[str, object], undated: int
    ) -> None:
        self._workspace, self._provenance, self._undated = workspace, provenance, undated
        self._context = context
        self._in_focus = context["in_focus"] = list(_Focus.from_json(context).in_focus)
        self._pending: list[_Pending] = []
        self.captured = Captured()

    def add(self, group: TurnGroup) -> None:
        turn, context = group.whole, self._context
        # The last group is read again by the next capture, and is not its own predecessor.
        if Trace.from_json(context.get("last_group")).id != turn.id:
            context["group_before"] = context.get("last_group")
        opens_conversation = not context["group_before"]
        if group.follows_gap or turn.follows_rewind:
            context["group_before"] = Trace().fields()
        work, rules = extractor.of(turn, self._in_focus, opens_conversation)
        earlier = Trace.from_json(context["group_before"])
        context["last_group"] = Trace.of(turn).fields()
        self._pending.append(
            _Pending(turn, work, rules, earlier, self._provenance.git_fields(turn), group.withheld)
        )

    def flush(self) -> None:
        for pending in self._pending:
            self._store_group(pending)
        self._pending.clear()

    def _store_group(self, pending: _Pending) -> None:
        store, turn, trace = self._workspace.store, pending.turn, pending.earlier
        earlier = self._open_to_change(trace.fix_id) or self._open_to_change(trace.id)
        revised = earlier and follow_ups.revised(turn, pending.work, earlier, trace)
        if revised:
            notes = [revised, *(replace(rule, part="rule") for rule in pending.rules)]
        else:
            notes = extractor.combined(turn, pending.work, pending.rules)
        for note in notes:
            memory = self._as_memory(note, pending)
            if rest := pending.withheld.remade(memory) if pending.withheld else memory:
                self._store(rest)
        if earlier and revised and memory_reader.get(store, turn.id):
            still = memory_reader.get(store, earlier.id)
            is_open = still and still.live and not (still.revisions or {}).get("superseded")
            # A rule in the user's words outlasts the work that was done under it.
            if still and is_open and memory_parts.parse(still.body):
                memory_writer.update(store, still, superseded_by=turn.id)

    def _open_to_change(self, memory_id: str) -> Memory | None:
        """Unless the user has made it their own, or has forgotten it."""
        memory = memory_reader.get(self._workspace.store, memory_id)
        if not memory or memory.deleted_at or memory.edited_at:
            return None
        return None if memory.pinned or memory.author else memory

    def _as_memory(self, note: Note, pending: _Pending) -> Memory:
        turn = pending.turn
        memory = Memory(
            id=note.ask.memory_id(note.part),
            session_id=turn.session_id,
            kind=note.kind,
            title=note.title,
            body=note.body,
            files=note.files,
            tags=note.tags,
            created_at=note.ask.at or self._undated,
            folder=turn.folder,
            source=turn.agent,
            author=turn.author or None,
            extent=len(turn.asks) + len(turn.steps) + len(turn.usage) + bool(turn.answer),
            anchors=self._provenance.anchors_of(turn, note.files),
            **pending.git_fields,
        )
        return sanitized(memory, self._workspace.redact)

    def _store(self, memory: Memory) -> None:
        store, default_branch = self._workspace.store, self._provenance.default_branch
        memory.deleted_at = turns.forgotten_with_conversation(
            store, memory.session_id, memory.created_at
        )
        if stored := memory_reader.get(store, memory.id):
            self._update(stored, memory)
        elif markers.covers_memory(store, memory.id) or memory_writer.is_known_repeat(
            store, memory
        ):
            return
        elif original := repeats.original_of(store, memory, default_branch):
            memory_writer.note_repeat(store, memory, original)
            self.captured.confirmed += 1
        else:
            memory_writer.insert(store, memory)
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
