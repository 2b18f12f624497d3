"""Why something that was said may no longer hold. The journal keeps the words, and labels them."""

from somtum.core.records.journal import JournalTurn, Passage
from somtum.store import memory_reader, memory_writer
from somtum.store.database import Store
from somtum.store.journal import turns


def superseded(successor_id: str | None) -> str:
    return f"superseded by {successor_id}" if successor_id else ""


def of_turn(store: Store, turn: JournalTurn) -> str:
    """What became of the turn's memories; "" if they stand."""
    ids = turns.memories_of(store, turn)
    own = [memory for each in ids if (memory := memory_reader.get(store, each))]
    for memory in own:
        # A distilled note supersedes its own turn's plain memory, and takes nothing back.
        is_replaced = memory.superseded_by and memory.superseded_by not in ids
        if is_replaced and not turns.went_with_a_correction(store, memory):
            return superseded(memory.superseded_by)
    return next(
        (f"corrected in {each.id}" for each in own if memory_writer.was_corrected(store, each)), ""
    )


def of_passage(store: Store, passage: Passage) -> str:
    return (
        superseded(passage.superseded_by)
        or of_turn(store, passage.turn)
        or ("its edit did not help" if passage.is_ruled_out else "")
    )
