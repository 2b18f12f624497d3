"""Which memory each note of another tool became, so that a changed note revises it."""

from somtum.core.records.memory import Memory
from somtum.store import metadata
from somtum.store.database import Store

_KNOWN = """SELECT id FROM observations WHERE id = ?1 UNION ALL SELECT id FROM purged WHERE id = ?1
    UNION ALL SELECT value FROM notes WHERE name = 'note:' || ?1
    UNION ALL SELECT id FROM observations WHERE source = ?2 AND title = ?3 AND body = ?4"""


def known_id(store: Store, place_id: str, memory: Memory) -> str | None:
    """`place_id` stands for the note's path here. Earlier versions gave it to the memory itself."""
    found: str | None = store.value(_KNOWN, place_id, memory.source, memory.title, memory.body)
    return found


def save(store: Store, place_id: str, memory_id: str) -> None:
    metadata.Text(f"note:{place_id}").set(store, memory_id)
