"""Reading passages."""

from collections.abc import Iterator, Sequence
from typing import Any

from somtum.core.records.journal import JournalTurn, Passage
from somtum.store.database import Store, marks
from somtum.store.filters import RowFilter, file_test
from somtum.store.journal import turns

_COLUMNS = "doc place kind text created_at step deleted_at superseded_by revision".split()
_FIELDS = (*_COLUMNS, "agent")
_FROM = f"passages JOIN {turns.FROM} WHERE turns.key = passages.turn"
_SELECT = f"SELECT {', '.join(f'passages.{name}' for name in _COLUMNS)}, agent, {turns.SELECTED} FROM {_FROM}"
# A compaction's summary may repeat anything of its conversation, so it goes when any of that goes.
_SUMS_UP_NOTHING_HIDDEN = f"(passages.kind != 'summary' OR NOT {turns.SAW_SOMETHING_FORGOTTEN})"
_NOT_FORGOTTEN = (
    f"passages.deleted_at IS NULL AND {turns.NOT_FORGOTTEN} AND {_SUMS_UP_NOTHING_HIDDEN}"
)
_IN_ORDER = "ORDER BY turns.created_at, turns.key, passages.place"


class PassageFilter(RowFilter):
    """Which visible passages to take. Times are inclusive."""

    text = "passages.text"

    def __init__(
        self,
        *,
        file: str | None = None,
        branch: str | None = None,
        conversation: str | None = None,
        since: int | None = None,
        until: int | None = None,
    ) -> None:
        given = {
            **file_test("turns.files", file),
            "turns.branch = ?": branch,
            "conversations.id = ?": conversation,
            "passages.created_at >= ?": since,
            "passages.created_at <= ?": until,
        }
        super().__init__(f"NOT turns.rewound AND {_NOT_FORGOTTEN}", given)

    def test_of(self, doc: str) -> str:
        """A subquery that has a row if the passage in the column `doc` is wanted."""
        return f"SELECT 1 FROM {_FROM} AND passages.doc = {doc} AND {self.sql}"


def _where(store: Store, clause: str, *parameters: Any) -> list[Passage]:
    found = []
    known: dict[int, JournalTurn] = {}
    for row in store.rows(f"{_SELECT} AND {clause}", *parameters):
        passage, of_turn = Passage.from_row(_FIELDS, row), row[len(_FIELDS) :]
        key = of_turn[1]
        passage.turn = known.get(key) or known.setdefault(key, turns.from_row(of_turn))
        found.append(passage)
    return found


def by_doc(store: Store, docs: Sequence[int], wanted: PassageFilter) -> dict[int, Passage]:
    found = _where(
        store, f"passages.doc IN ({marks(docs)}) AND {wanted.sql}", *docs, *wanted.parameters
    )
    return {passage.doc: passage for passage in found}


def docs(store: Store, wanted: PassageFilter) -> list[int]:
    return store.column(f"SELECT passages.doc FROM {_FROM} AND {wanted.sql}", *wanted.parameters)


def newest(
    store: Store, wanted: PassageFilter, limit: int, kinds: Sequence[str] = ()
) -> list[Passage]:
    of_kind = f"AND passages.kind IN ({marks(kinds)})" if kinds else ""
    order = "ORDER BY turns.created_at DESC, passages.place LIMIT ?"
    return _where(store, f"{wanted.sql} {of_kind} {order}", *wanted.parameters, *kinds, limit)


def with_id(store: Store, turn_id_part: str, place: int, limit: int) -> list[Passage]:
    """Forgotten ones too."""
    keys = "SELECT key FROM turns WHERE instr(id, upper(?))"
    return _where(
        store, f"turns.key IN ({keys}) AND passages.place = ? LIMIT ?", turn_id_part, place, limit
    )


def of_turn(store: Store, turn: JournalTurn, include_forgotten: bool = False) -> list[Passage]:
    return _where(
        store,
        f"turns.key = ? AND {1 if include_forgotten else _NOT_FORGOTTEN} {_IN_ORDER}",
        turn.key,
    )


def is_forgotten(store: Store, passage: Passage) -> bool:
    return not store.value(
        f"SELECT 1 FROM {_FROM} AND passages.doc = ? AND {_NOT_FORGOTTEN}", passage.doc
    )


def forgotten(store: Store) -> list[Passage]:
    """Those that were forgotten by themselves."""
    return _where(store, f"passages.deleted_at IS NOT NULL {_IN_ORDER}")


def corrected_by(store: Store, memory_id: str) -> list[Passage]:
    clause = f"passages.superseded_by = ? AND {PassageFilter().sql} {_IN_ORDER}"
    return _where(store, clause, memory_id)


def lengths_in_conversation(store: Store, conversation_id: str) -> list[tuple[int, int]]:
    """The row and length of each visible passage, in order."""
    wanted = PassageFilter(conversation=conversation_id)
    sql = f"SELECT passages.doc, length(passages.text) FROM {_FROM} AND {wanted.sql} {_IN_ORDER}"
    return store.rows(sql, *wanted.parameters)


def in_order(store: Store, docs: Sequence[int]) -> list[Passage]:
    return _where(store, f"passages.doc IN ({marks(docs)}) {_IN_ORDER}", *docs)


def summaries_of(store: Store, conversation_id: str) -> list[Passage]:
    """Those of its forks too."""
    clause = """passages.kind = 'summary'
        AND conversations.id IN (SELECT ?1 UNION SELECT id FROM forks WHERE of = ?1)"""
    return _where(store, clause, conversation_id)


def prompt_of(store: Store, turn: JournalTurn) -> list[Passage]:
    clause = f"turns.key = ? AND passages.kind = 'prompt' AND {_NOT_FORGOTTEN} {_IN_ORDER} LIMIT 3"
    return _where(store, clause, turn.key)


def of_turns(store: Store, found: Sequence[JournalTurn]) -> list[Passage]:
    keys = [turn.key for turn in found]
    return _where(store, f"turns.key IN ({marks(keys)}) AND {_NOT_FORGOTTEN} {_IN_ORDER}", *keys)


def talk_of(store: Store, found: Sequence[JournalTurn]) -> Iterator[Passage]:
    """What the user and the agent said, forgotten or not, without joining each row to its turn."""
    sql = f"""SELECT {", ".join(_COLUMNS)} FROM passages WHERE turn = ?
        AND kind IN ('prompt', 'prose', 'plan', 'commit') ORDER BY place"""
    for turn in found:
        for row in store.rows(sql, turn.key):
            yield Passage.from_row((*_COLUMNS, "turn"), (*row, turn))


def latest(store: Store, wanted: PassageFilter, rows: int, limit: int) -> list[Passage]:
    """Among the last `rows` that were stored, the last first."""
    recent = "passages.doc > (SELECT max(doc) FROM passages) - ?"
    clause = f"{recent} AND {wanted.sql} ORDER BY passages.doc DESC LIMIT ?"
    return _where(store, clause, rows, *wanted.parameters, limit)
