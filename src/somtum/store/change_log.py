"""The order in which memories changed, for whatever has to follow them."""

from collections.abc import Iterator
from typing import NamedTuple

from somtum.store.database import Store


class Change(NamedTuple):
    seq: int
    id: str
    created_at: int | None
    # The remote that this very state came from, which need not be sent it back.
    came_from: str | None


def latest(store: Store) -> int:
    return int(store.value("SELECT max(seq) FROM changes") or 0)


def after(store: Store, seq: int, batch: int = 500) -> Iterator[list[Change]]:
    sql = "SELECT seq, id, created_at, came_from FROM changes WHERE seq > ? ORDER BY seq LIMIT ?"
    while rows := store.rows(sql, seq, batch):
        yield [Change(*row) for row in rows]
        seq = rows[-1][0]


def mark_origin(store: Store, memory_id: str, mailbox_id: str) -> None:
    store.run("UPDATE changes SET came_from = ? WHERE id = ?", mailbox_id, memory_id)
