"""Following the user when they go back in a conversation."""

from somtum.core import home
from somtum.core.ids import derived_id
from somtum.core.redacted_turn import MEMORY_PARTS
from somtum.core.turn import Ask
from somtum.store import memory_reader, memory_writer
from somtum.store.database import Store
from somtum.store.journal import journal_writer, turns


def apply(store: Store, conversation_id: str, asks_of_turns: list[list[Ask]]) -> None:
    """Mark the turns with these asks as rewound, and forget their memories.

    A turn that the user has since come back to is restored.
    """
    rewound = {derived_id(asks[0].at, asks[0].record) for asks in asks_of_turns}
    for turn in turns.of_conversation(store, conversation_id):
        if turn.rewound != (turn.id in rewound):
            journal_writer.set_rewound(store, turn, not turn.rewound)
            # Work that was agreed to and then taken back is no longer what the group's memory says.
            linked = turns.memories_of(store, turn) if turn.rewound or turn.facts.acted else []
            _set_forgotten(store, conversation_id, linked, forgotten=not turn.rewound)
    own = [
        derived_id(ask.at, ask.record + part)
        for asks in asks_of_turns
        for ask in asks
        for part in MEMORY_PARTS
    ]
    _set_forgotten(store, conversation_id, own, forgotten=True)


def _set_forgotten(
    store: Store, conversation_id: str, memory_ids: list[str], forgotten: bool
) -> None:
    for memory_id in memory_ids:
        memory = memory_reader.get(store, memory_id)
        # One that the user has pinned, edited, or forgotten or restored by hand is theirs.
        if not memory or memory.session_id != conversation_id or memory.pinned or memory.edited_at:
            continue
        times_changed = (memory.revisions or {}).get("forgotten", 0)
        if forgotten and memory.deleted_at is None and not times_changed:
            memory_writer.update(store, memory, deleted_at=home.now())
            for replaced in memory_reader.superseded_by(store, memory.id):
                memory_writer.update(store, replaced, superseded_by=None)
        elif not forgotten and memory.deleted_at and times_changed == 1:
            memory_writer.update(store, memory, deleted_at=None)
