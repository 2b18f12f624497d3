"""Reading threads."""

from collections.abc import Sequence

from somtum.core.records.journal import JournalTurn, Thread
from somtum.store.database import Store, marks
from somtum.store.journal import turns

# A branch with more threads than this is where all work happens, and so says nothing.
OF_A_BRANCH = 40


def by_number(store: Store, numbers: Sequence[int], visible_only: bool = True) -> dict[int, Thread]:
    found: dict[int, Thread] = {}
    for turn in turns.of_threads(store, numbers, visible_only):
        found.setdefault(turn.thread, Thread(turns=[])).turns.append(turn)
    return found


def of_turn(store: Store, turn: JournalTurn, visible_only: bool = True) -> Thread | None:
    return by_number(store, [turn.thread], visible_only).get(turn.thread)


def with_id(store: Store, turn_id_part: str, limit: int) -> list[Thread]:
    """Forgotten turns too. Any turn's id names its thread, so an id outlasts a new cut."""
    sql = "SELECT DISTINCT thread FROM turns WHERE instr(id, upper(?)) LIMIT ?"
    return list(by_number(store, store.column(sql, turn_id_part, limit), False).values())


def latest_on(store: Store, branch: str, limit: int) -> list[int]:
    sql = "SELECT thread FROM turns WHERE branch = ? ORDER BY created_at DESC LIMIT ?"
    return list(dict.fromkeys(store.column(sql, branch, 10 * limit)))[:limit]


def spans(store: Store, numbers: Sequence[int]) -> list[tuple[int, int]]:
    """The first and last row of each thread's passages."""
    return store.rows(
        f"""SELECT min(doc), max(doc) FROM turns CROSS JOIN passages ON passages.turn = turns.key
        WHERE thread IN ({marks(numbers)}) GROUP BY thread""",
        *numbers,
    )


def latest_time(store: Store) -> int:
    sql = f"SELECT created_at FROM turns WHERE {turns.IS_TALK} ORDER BY created_at DESC LIMIT 1"
    return int(store.value(sql) or 0)
