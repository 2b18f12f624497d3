"""The unfinished work that each turn left."""

from __future__ import annotations

from somtum.core.journal import OpenItem
from somtum.core.light_dataclass import Record
from somtum.store.journal import turns

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from somtum.core.journal import JournalTurn
    from somtum.store.database import Store


class StoredItem(Record):
    item: OpenItem
    turn: JournalTurn
    number: int
    # The last change to turns that has been checked for finishing it.
    checked_to: int


def save(store: Store, turn: JournalTurn, items: Iterable[OpenItem]) -> None:
    store.run("DELETE FROM open_items WHERE turn = ?", turn.key)
    store.run_many(
        "INSERT INTO open_items (turn, number, kind, text, subject) VALUES (?, ?, ?, ?, ?)",
        [
            (turn.key, number, item.kind, item.text, item.subject)
            for number, item in enumerate(items)
        ],
    )


def of_turn(store: Store, turn: JournalTurn) -> list[OpenItem]:
    rows = store.rows(
        "SELECT kind, text, subject FROM open_items WHERE turn = ? ORDER BY number", turn.key
    )
    return [OpenItem(kind=kind, text=text, subject=subject) for kind, text, subject in rows]


def still_open(store: Store, since: int, limit: int, branch: str | None = None) -> list[StoredItem]:
    """Of visible turns, the newest turn first. A turn on no known branch is on every one."""
    rows = store.rows(
        f"""SELECT kind, text, subject, number, checked_to, {turns.SELECTED}
        FROM open_items JOIN {turns.FROM} WHERE turns.key = open_items.turn AND NOT closed
        AND turns.created_at >= ? AND coalesce(turns.branch = ?, 1) AND {turns.VISIBLE}
        ORDER BY turns.created_at DESC, number LIMIT ?""",
        *(since, branch, limit),
    )
    found = [
        StoredItem(
            item=OpenItem(kind=kind, text=text, subject=subject),
            turn=turns.from_row(of_turn),
            number=number,
            checked_to=checked_to,
        )
        for kind, text, subject, number, checked_to, *of_turn in rows
    ]
    return [each for each in found if not repeats_what_is_hidden(store, each.turn, each.item)]


def repeats_what_is_hidden(store: Store, turn: JournalTurn, item: OpenItem) -> bool:
    sql = """SELECT doc, turn, text FROM passages
        WHERE turn = ? AND coalesce(deleted_at, superseded_by) IS NOT NULL"""
    if not (hidden := store.rows(sql, turn.key)):
        return False
    # Few turns have a hidden passage, so a hook seldom pays for this import.
    from somtum.store.journal.derived import Said, Tracer

    return Tracer(store, [Said(*row) for row in hidden]).given([turn.key]).is_in(item.text)


def mark(store: Store, stored: StoredItem, closed: bool, checked_to: int) -> None:
    sql = "UPDATE open_items SET closed = ?, checked_to = ? WHERE turn = ? AND number = ?"
    store.run(sql, closed, checked_to, stored.turn.key, stored.number)
