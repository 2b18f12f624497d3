"""Memories' vectors. The index drops one when its memory's text changes."""

from collections.abc import Iterator, Sequence
from itertools import islice

from somtum.store.database import Store, marks

_LACKING = """FROM observations WHERE +deleted_at IS NULL
    AND NOT EXISTS (SELECT 1 FROM vectors WHERE doc = observations.rowid AND model = ?)"""


def lacking(store: Store, model: str, limit: int, before: int = 2**62) -> list[int]:
    """Newest first, since those are wanted soonest."""
    sql = f"SELECT rowid {_LACKING} AND rowid < ? ORDER BY rowid DESC LIMIT ?"
    return store.column(sql, model, before, limit)


def count_lacking(store: Store, model: str) -> int:
    return int(store.value(f"SELECT count(*) {_LACKING}", model))


def save(store: Store, doc: int, model: str, vector: bytes) -> None:
    store.run(
        "INSERT OR REPLACE INTO vectors (doc, model, vector) VALUES (?, ?, ?)", doc, model, vector
    )


def extent(store: Store) -> tuple[int, int]:
    """The latest vector's number, and the highest row that has one."""
    sql = "SELECT (SELECT max(seq) FROM vectors), (SELECT max(doc) FROM vectors)"
    seq, doc = store.rows(sql)[0]
    return seq or 0, doc or 0


def between(store: Store, model: str, after: int, last: int) -> Iterator[list[tuple[int, bytes]]]:
    sql = "SELECT doc, vector FROM vectors WHERE seq > ? AND seq <= ? AND +model = ?"
    rows = store.stream(sql, after, last, model)
    return iter(lambda: list(islice(rows, 1_000)), [])


def of(store: Store, model: str, docs: Sequence[int]) -> list[tuple[int, bytes]]:
    return store.rows(
        f"SELECT doc, vector FROM vectors WHERE doc IN ({marks(docs)}) AND model = ?", *docs, model
    )
