"""The markers that purges leave in the table `purged`. They hold no text, and outlive everything else.

A bare id stands for a passage, or for a memory with the turns that it came from.
"""

import zlib
from collections.abc import Sequence

from somtum.core.records.journal import split_passage_id
from somtum.store.database import Store, marks

_CONVERSATION, _TURN, _MEMORY, _TEXT = "conversation:", "turn:", "memory:", "text:"


def of_conversation(conversation_id: str, until: int) -> str:
    """Stands for all that a conversation had said by a time."""
    return f"{_CONVERSATION}{conversation_id}@{until}"


def of_turn(turn_id: str) -> str:
    """Stands for a turn alone. Its bare id would also purge the memory that has the same one."""
    return _TURN + turn_id


def of_memory(memory_id: str) -> str:
    """Stands for a memory alone, whose turns stay."""
    return _MEMORY + memory_id


def of_text(text: str) -> str:
    """Knows a passage again where a copy of its transcript gives it another id."""
    return f"{_TEXT}{zlib.crc32(text.encode('utf-8', 'replace')):08x}"


def turn_in(marker: str) -> str | None:
    return marker.removeprefix(_TURN) if marker.startswith(_TURN) else None


def memory_in(marker: str) -> str | None:
    return marker.removeprefix(_MEMORY) if marker.startswith(_MEMORY) else None


def conversation_in(marker: str) -> tuple[str, int] | None:
    conversation_id, _, until = marker.removeprefix(_CONVERSATION).rpartition("@")
    is_marker = (
        marker.startswith(_CONVERSATION) and until.isascii() and until.isdigit() and len(until) < 16
    )
    return (conversation_id, int(until)) if is_marker else None


def is_of_text(marker: str) -> bool:
    return marker.startswith(_TEXT)


def is_of_journal(marker: str) -> bool:
    passage = split_passage_id(marker)
    is_passage = is_of_text(marker) or (passage and len(passage[0]) == 26)
    return bool(conversation_in(marker) or turn_in(marker) or is_passage)


def is_set(store: Store, marker: str) -> bool:
    return bool(store.value("SELECT 1 FROM purged WHERE id = ?", marker))


def any_is_set(store: Store) -> bool:
    return bool(store.value("SELECT 1 FROM purged"))


def covered_among(store: Store, memory_ids: Sequence[str]) -> list[str]:
    """The memories that were purged, with their turns or alone."""
    names = [*memory_ids, *map(of_memory, memory_ids)]
    found = set(store.column(f"SELECT id FROM purged WHERE id IN ({marks(names)})", *names))
    return [each for each in memory_ids if each in found or of_memory(each) in found]


def covers_memory(store: Store, memory_id: str) -> bool:
    return bool(covered_among(store, [memory_id]))


def covers_a_passage_of(store: Store, turn_id: str) -> bool:
    return bool(
        store.value("SELECT 1 FROM purged WHERE id > ?1 || '.' AND id < ?1 || '/'", turn_id)
    )


def purged_until(store: Store, conversation_id: str) -> int:
    """The time up to which the conversation was purged; -1 if it never was."""
    start = f"{_CONVERSATION}{conversation_id}@"
    found = store.column("SELECT id FROM purged WHERE id > ?1 AND id < ?1 || 'a'", start)
    return max((each[1] for marker in found if (each := conversation_in(marker))), default=-1)


def all_in(store: Store) -> list[str]:
    return store.column("SELECT id FROM purged")


def purged_ids(store: Store) -> set[str]:
    """All markers, and the id of each memory that one of them stands for."""
    found = all_in(store)
    return {*found, *filter(None, map(memory_in, found))}
