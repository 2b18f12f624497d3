"""The plain memories that wait for a model. A row's `text` is empty while it waits, and null once it is done."""

import json
from collections.abc import Iterable, Sequence

from somtum.core.records.memory import Memory
from somtum.store.database import Store

# A rule has no labelled parts, and stays in the user's own words. So does what they made their own.
_PLAIN = """observations.extent AND (kind != 'decision' OR body GLOB 'Asked: *')
    AND coalesce(deleted_at, edited_at, author) IS NULL AND NOT pinned"""
_WAITING = f"""FROM distill_queue JOIN observations USING (id)
    WHERE text IS NOT NULL AND {_PLAIN} AND attempts < ?"""


def add(store: Store, memory_ids: Sequence[str]) -> None:
    """One that is done waits again only if its turn has grown."""
    store.run(
        f"""INSERT INTO distill_queue (id, extent, text) SELECT id, extent, '' FROM observations
        WHERE id IN (SELECT value FROM json_each(?)) AND {_PLAIN} ON CONFLICT (id)
        DO UPDATE SET extent = excluded.extent, text = '', attempts = 0 WHERE extent < excluded.extent""",
        json.dumps(memory_ids),
    )


def past(store: Store) -> list[str]:
    """Those that were captured while distillation was off."""
    sql = f"""SELECT id FROM observations WHERE {_PLAIN} AND superseded_by IS NULL
        AND id NOT IN (SELECT id FROM distill_queue)"""
    return store.column(sql)


def waiting(store: Store, most_attempts: int, limit: int = -1) -> list[str]:
    return store.column(f"SELECT id {_WAITING} ORDER BY attempts, id LIMIT ?", most_attempts, limit)


def count_waiting(store: Store) -> int:
    return int(store.value(f"SELECT count(*) {_WAITING}", 2**62))


def count_attempt(store: Store, memories: Iterable[Memory]) -> None:
    sql = "UPDATE distill_queue SET attempts = attempts + 1 WHERE id = ?"
    store.run_many(sql, [(each.id,) for each in memories])


def finish(store: Store, memories: Iterable[Memory]) -> int:
    """Returns how many were waiting."""
    sql = "UPDATE distill_queue SET text = NULL WHERE id = ? AND text IS NOT NULL"
    return store.run_many(sql, [(each.id,) for each in memories])
