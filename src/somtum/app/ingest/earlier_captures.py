"""Telling which turns of an already read transcript were captured then.

Format 1 kept no record of the turns that it left out while capture was off or a path was excluded.
There, only a turn's memory proves that it was captured.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from somtum.core.records.redacted_turn import TurnGroup
from somtum.core.records.transcript_cursor import Cursor
from somtum.store import memory_reader
from somtum.store.database import Store

# In a cursor's context: each turn that was left out, from the transcript's start on, is on record.
IS_EXACT = "is_exact"


def among(
    store: Store, groups: Iterable[TurnGroup], cursor: Cursor, left_out: list[str]
) -> Iterator[TurnGroup]:
    """The ids of the turns that are left out are added to `left_out`."""
    for group in groups:
        if group.turns[0].offset >= cursor.unjournaled:
            continue
        if cursor.context.get(IS_EXACT) or memory_reader.known_among(store, group.memory_ids()):
            yield replace(group, follows_gap=bool(left_out))
        else:
            left_out.extend(turn.id for turn in group.turns)
