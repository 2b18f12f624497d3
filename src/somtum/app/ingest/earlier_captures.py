"""Telling which turns of an already read transcript were captured then.

Format 1 kept no record of the turns that it left out while capture was off or a path was excluded.
But a turn that gives a memory, and has none, must be one of them.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from somtum.capture import extractor
from somtum.core.redacted_turn import TurnGroup
from somtum.store import memory_reader
from somtum.store.database import Store


def among(
    store: Store, groups: Iterable[TurnGroup], read_to: int, left_out: list[str]
) -> Iterator[TurnGroup]:
    """A group that gives no memory counts as captured unless one beside it was left out.

    The ids of the turns that were left out are added to `left_out`.
    """
    undecided: list[TurnGroup] = []
    was_captured = None

    def decided(captured: bool) -> list[TurnGroup]:
        found, undecided[:] = list(undecided), []
        if not captured:
            left_out.extend(turn.id for group in found for turn in group.turns)
        return [replace(group, follows_gap=bool(left_out)) for group in found] if captured else []

    for group in groups:
        if group.turns[0].offset >= read_to:
            continue
        if memory_reader.known_among(store, group.memory_ids()):
            yield from decided(was_captured is not False)
            was_captured = True
        elif extractor.gives_memory(group.whole):
            was_captured = False
        else:
            undecided.append(group)
            continue
        undecided.append(group)
        yield from decided(was_captured)
    yield from decided(bool(was_captured))
