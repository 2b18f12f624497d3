"""The turns that wait for a model. Each is known by the id of its plain memory."""

from collections.abc import Iterable
from typing import NamedTuple

from somtum.store.database import Store

# A turn whose memory the user has forgotten, edited or pinned is not sent.
_WAITING = """FROM distill_queue JOIN observations USING (id)
    WHERE text IS NOT NULL AND deleted_at IS NULL AND edited_at IS NULL AND NOT pinned AND attempts < ?"""
_PAST = """FROM observations WHERE extent AND kind != 'decision' AND id NOT IN (SELECT id FROM distill_queue)
    AND coalesce(superseded_by, deleted_at, edited_at, author) IS NULL AND NOT pinned"""


class Queued(NamedTuple):
    id: str
    text: str


def add(store: Store, memory_id: str, extent: int, text: str) -> None:
    store.run(
        """INSERT INTO distill_queue (id, extent, text) SELECT id, ?2, ?3 FROM observations WHERE id = ?1
        ON CONFLICT (id) DO UPDATE SET extent = ?2, text = ?3, attempts = 0 WHERE extent < ?2""",
        *(memory_id, extent, text),
    )


def past(store: Store) -> list[Queued]:
    """The plain memories that were captured while distillation was off."""
    return [Queued(*row) for row in store.rows(f"SELECT id, body {_PAST}")]


def add_past(store: Store) -> None:
    store.run(f"INSERT INTO distill_queue (id, extent, text) SELECT id, extent, body {_PAST}")


def waiting(store: Store, most_attempts: int, limit: int = -1) -> list[Queued]:
    sql = f"SELECT id, text {_WAITING} ORDER BY attempts, id LIMIT ?"
    return [Queued(*row) for row in store.rows(sql, most_attempts, limit)]


def count_waiting(store: Store) -> int:
    return int(store.value(f"SELECT count(*) {_WAITING}", 2**62))


def count_attempt(store: Store, turns: Iterable[Queued]) -> None:
    store.run_many(
        "UPDATE distill_queue SET attempts = attempts + 1 WHERE id = ? AND text = ?", turns
    )


def finish(store: Store, turn: Queued) -> bool:
    """False if the turn grew, or was purged, while the model had it."""
    return bool(store.run("UPDATE distill_queue SET text = NULL WHERE id = ? AND text = ?", *turn))
