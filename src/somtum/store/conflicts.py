"""The one merge of two states of a memory, which gives the same result in any order.

Each part (see `memory_writer.PARTS`) is decided alone, by its counter and then by its content. So an
edit never undoes a forgetting, and a wording that loses is kept in the history.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from somtum.core.records.memory import Memory
from somtum.store import markers, memory_reader, memory_rows, memory_writer
from somtum.store.database import Store


def _rank(memory: Memory, part: str) -> tuple[Any, ...]:
    counter = (memory.revisions or {}).get(part, 0)
    values = [getattr(memory, name) for name in memory_writer.PARTS[part]]
    content = memory_rows.compact_json(values)
    if part == "text":
        # A person's edit beats any capture, and a fuller capture a thinner one.
        edited = memory.edited_at is not None
        return (edited, 0 if edited else memory.extent, counter, content)
    return (counter, any(values), content)


def same_state(one: Memory, other: Memory) -> bool:
    return all(_rank(one, part) == _rank(other, part) for part in memory_writer.PARTS)


def reconcile(store: Store, incoming: Memory, history: Iterable[Mapping[str, Any]]) -> bool:
    """Merge another store's state of a memory into this one. True if anything changed."""
    if markers.covers_memory(store, incoming.id):
        return False
    versions = [memory_writer.add_version(store, incoming.id, version) for version in history]
    stored = memory_reader.get(store, incoming.id)
    if stored is None:
        return memory_writer.insert(store, incoming)
    winning = [part for part in memory_writer.PARTS if _rank(incoming, part) > _rank(stored, part)]
    loser, winner = (stored, incoming) if "text" in winning else (incoming, stored)
    # A fuller capture of the same turn replaces a thinner one without a trace.
    outgrown = 0 < loser.extent < winner.extent and loser.edited_at is None
    if memory_writer.wording(loser) != memory_writer.wording(winner) and not outgrown:
        rival = memory_writer.version_of(loser, rival=True)
        versions.append(memory_writer.add_version(store, stored.id, rival))
    if not winning and not any(versions):
        return False
    taken = {
        name: getattr(incoming, name) for part in winning for name in memory_writer.PARTS[part]
    }
    counters = {part: (incoming.revisions or {}).get(part, 0) for part in winning}
    revisions = {part: n for part, n in {**(stored.revisions or {}), **counters}.items() if n}
    memory_writer.overwrite(store, stored.id, {**taken, "revisions": revisions or None})
    return True
