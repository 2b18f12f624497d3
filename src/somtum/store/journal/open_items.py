"""The unfinished work that each turn left."""

from collections.abc import Iterable, Sequence
from typing import Any

from somtum.core.light_dataclass import Record
from somtum.core.records.journal import WORK_MARK, JournalTurn, OpenItem
from somtum.store.database import Store
from somtum.store.journal import turns

_FIELDS = ", ".join(OpenItem.field_types)


class StoredItem(Record):
    item: OpenItem
    turn: JournalTurn
    number: int
    # The last change to turns that has been checked for finishing it.
    checked_to: int
    closed: bool

    @property
    def id(self) -> str:
        return f"{self.turn.id}{WORK_MARK}{self.number + 1}"

    @property
    def short_id(self) -> str:
        return self.id[len(self.turn.id) - 8 :]

    @property
    def state(self) -> str:
        return self.item.state or ("done" if self.closed else "open")


def save(store: Store, turn: JournalTurn, items: Iterable[OpenItem]) -> None:
    earlier = of_turn(store, turn)
    store.run("DELETE FROM open_items WHERE turn = ?", turn.key)
    store.run_many(
        f"INSERT INTO open_items (turn, number, {_FIELDS}) VALUES (?, ?, ?, ?, ?, ?, ?)",
        [(turn.key, number, *item.fields().values()) for number, item in enumerate(items)],
    )
    take_marks(store, turn, earlier)


def take_marks(store: Store, turn: JournalTurn, items: Iterable[OpenItem]) -> bool:
    """The later mark wins. True if any changed."""
    sql = """UPDATE open_items SET state = ?1, marked_at = ?2
        WHERE turn = ?3 AND text = ?4 AND (marked_at, state) < (?2, ?1)"""
    rows = [(each.state, each.marked_at, turn.key, each.text) for each in items if each.state]
    return bool(rows and store.run_many(sql, rows))


def _item(row: Sequence[Any]) -> OpenItem:
    return OpenItem.from_row(list(OpenItem.field_types), row)


def of_turn(store: Store, turn: JournalTurn) -> list[OpenItem]:
    # A backup of an earlier format has no marks.
    names = _FIELDS if store.format >= 4 else "kind, text, subject"
    rows = store.rows(f"SELECT {names} FROM open_items WHERE turn = ? ORDER BY number", turn.key)
    return list(map(_item, rows))


def _where(store: Store, clause: str, *parameters: object) -> list[StoredItem]:
    rows = store.rows(
        f"""SELECT {_FIELDS}, number, checked_to, closed, {turns.SELECTED} FROM open_items JOIN {turns.FROM}
        WHERE turns.key = open_items.turn AND {turns.VISIBLE} AND {clause}""",
        *parameters,
    )
    found = [
        StoredItem(
            item=_item(row),
            number=row[5],
            checked_to=row[6],
            closed=row[7],
            turn=turns.from_row(row[8:]),
        )
        for row in rows
    ]
    return [each for each in found if not _repeats_what_is_hidden(store, each.turn, each.item)]


def since(
    store: Store, start: int, limit: int, branch: str | None = None, is_open: bool = True
) -> list[StoredItem]:
    """The newest turn first. A turn on no known branch is on every one, and a mark makes an item new again."""
    return _where(
        store,
        """iif(state = '', NOT closed, state = 'open') = ? AND max(turns.created_at, marked_at) >= ?
        AND coalesce(turns.branch = ?, 1) ORDER BY turns.created_at DESC, number LIMIT ?""",
        *(is_open, start, branch, limit),
    )


def with_id(store: Store, turn_id_part: str, number: int) -> list[StoredItem]:
    return _where(
        store, "instr(turns.id, upper(?)) AND number = ? LIMIT 6", turn_id_part, number - 1
    )


def _repeats_what_is_hidden(store: Store, turn: JournalTurn, item: OpenItem) -> bool:
    sql = """SELECT doc, turn, text FROM passages
        WHERE turn = ? AND coalesce(deleted_at, superseded_by) IS NOT NULL"""
    if not (hidden := store.rows(sql, turn.key)):
        return False
    # Few turns have a hidden passage, so a hook seldom pays for this import.
    from somtum.store.journal.derived import Said, Tracer

    return Tracer(store, [Said(*row) for row in hidden]).given([turn.key]).is_in(item.text)


def note_checked(store: Store, stored: StoredItem, closed: bool, checked_to: int) -> None:
    """A fact that closes an item also ends its having been reopened."""
    sql = """UPDATE open_items SET closed = ?1, checked_to = ?2, state = iif(?1, '', state)
        WHERE turn = ?3 AND number = ?4"""
    store.run(sql, closed, checked_to, stored.turn.key, stored.number)
