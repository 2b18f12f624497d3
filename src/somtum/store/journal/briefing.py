"""Which turns the model that writes the brief has read."""

from collections.abc import Iterator

from somtum.core.records.journal import JournalTurn
from somtum.store.database import Store
from somtum.store.journal import turns

_UNREAD = f"NOT briefed AND {turns.IS_TALK} AND json_extract(facts, '$.author') IS NULL"


def unread(store: Store) -> Iterator[JournalTurn]:
    """The user's own visible turns, newest first."""
    sql = f"""SELECT {turns.SELECTED} FROM {turns.FROM} WHERE {_UNREAD} AND {turns.VISIBLE}
        ORDER BY created_at DESC"""
    return map(turns.from_row, store.stream(sql))


def mark_read(store: Store, until: int, seq: int) -> None:
    """Those that had begun by that time, and had been stored by that change."""
    store.run(
        f"UPDATE turns SET briefed = 1 WHERE {_UNREAD} AND created_at <= ? AND seq <= ?", until, seq
    )
