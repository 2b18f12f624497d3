"""Why something that was said may no longer hold. The journal keeps the words, and labels them."""

from somtum.core.journal import JournalTurn, Passage
from somtum.core.memory import Memory
from somtum.store import memory_reader, memory_writer
from somtum.store.database import Store
from somtum.store.journal import turns


def superseded(successor_id: str | None) -> str:
    return f"superseded by {successor_id}" if successor_id else ""


def _is_corrected(store: Store, memory: Memory) -> bool:
    """A change of kind, tags or files corrects nothing that was said."""
    if not memory.edited_at:
        return False
    history = memory_writer.history(store, memory.id)
    return not history or (history[0]["title"], history[0]["body"]) != (memory.title, memory.body)


def of_turn(store: Store, turn: JournalTurn) -> str:
    """What became of the turn's memories; "" if they stand."""
    ids = turns.memories_of(store, turn)
    own = [memory for each in ids if (memory := memory_reader.get(store, each))]
    for memory in own:
        # A distilled note supersedes its own turn's plain memory, and takes nothing back.
        if memory.superseded_by and memory.superseded_by not in ids:
            return superseded(memory.superseded_by)
    return next((f"corrected in {each.id}" for each in own if _is_corrected(store, each)), "")


def of_passage(store: Store, passage: Passage) -> str:
    return (
        superseded(passage.superseded_by)
        or of_turn(store, passage.turn)
        or ("ruled out later in its turn" if passage.is_ruled_out else "")
    )
