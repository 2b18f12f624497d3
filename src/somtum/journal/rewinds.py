"""Following the user when they go back in a conversation."""

from somtum.core import home
from somtum.core.ids import derived_id
from somtum.core.records import redacted_turn
from somtum.core.records.journal import JournalTurn
from somtum.core.records.memory import Memory
from somtum.core.records.turn import Ask
from somtum.store import memory_reader, memory_writer
from somtum.store.database import Store
from somtum.store.journal import journal_writer, turns


def apply(store: Store, conversation_id: str, asks_of_turns: list[list[Ask]]) -> None:
    """Mark the turns with these asks as rewound, and forget their memories.

    A turn that the user has since come back to is restored, unless they forgot it themselves.
    """
    rewound = {derived_id(asks[0].at, asks[0].record) for asks in asks_of_turns}
    own = redacted_turn.memory_ids(ask for asks in asks_of_turns for ask in asks)
    for turn in turns.of_conversation(store, conversation_id):
        if turn.rewound == (turn.id in rewound):
            continue
        if not turn.rewound and not turn.deleted_at and _was_forgotten_by_hand(store, turn):
            journal_writer.set_forgotten(store, [turn], home.now())
        journal_writer.set_rewound(store, turn, not turn.rewound)
        for memory in _untouched(store, conversation_id, turns.memories_of(store, turn)):
            if turn.rewound:
                if memory.deleted_at and not turn.deleted_at:
                    memory_writer.update(store, memory, deleted_at=None)
            # Work that was agreed to and then taken back is no longer what the group's memory says.
            elif turn.facts.acted or memory.id in own:
                _forget(store, memory)
    # These may have no turn in the journal. One that the user has restored since stays.
    for memory in _untouched(store, conversation_id, own):
        if not (memory.revisions or {}).get("forgotten"):
            _forget(store, memory)


def _was_forgotten_by_hand(store: Store, turn: JournalTurn) -> bool:
    """One of its memories is forgotten, and no rewind explains that."""
    return any(
        (memory := memory_reader.get(store, memory_id))
        and memory.deleted_at
        and not any(each.rewound for each in turns.of_memory(store, memory_id))
        for memory_id in turns.memories_of(store, turn)
    )


def _untouched(store: Store, conversation_id: str, memory_ids: list[str]) -> list[Memory]:
    """A memory that the user has pinned or edited is theirs."""
    found = (memory_reader.get(store, memory_id) for memory_id in memory_ids)
    return [
        memory
        for memory in found
        if memory and memory.session_id == conversation_id
        if not (memory.pinned or memory.edited_at)
    ]


def _forget(store: Store, memory: Memory) -> None:
    if memory.deleted_at is None:
        memory_writer.update(store, memory, deleted_at=home.now())
        for replaced in memory_reader.superseded_by(store, memory.id):
            memory_writer.update(store, replaced, superseded_by=None)
