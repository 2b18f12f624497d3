"""Reading the stored commits. Each is a turn of the journal, and has a row here that links it to others."""

from collections.abc import Sequence

from somtum.core.records.journal import JournalTurn, Passage
from somtum.store.database import Store, marks
from somtum.store.journal import passages, turns

# So many of the latest commits have their patches read, and their messages embedded.
RECENT = 1_500


def _visible(store: Store, keys_sql: str, *parameters: object) -> list[JournalTurn]:
    found = turns.by_key(store, store.column(keys_sql, *parameters), visible_only=True)
    return sorted(found.values(), key=lambda turn: (turn.ended_at, -turn.key))


def _where(store: Store, test: str, *parameters: object) -> list[JournalTurn]:
    """Visible ones, oldest first."""
    sql = f"SELECT key FROM commits CROSS JOIN turns ON turns.id = commits.turn WHERE {test}"
    return _visible(store, sql, *parameters)


def count(store: Store) -> int:
    return int(store.value("SELECT count(turn) FROM commits"))


def is_read(store: Store, commit: str) -> bool:
    return bool(store.value("SELECT 1 FROM commits WHERE hash = ?", commit))


def with_hashes(store: Store, hashes: Sequence[str]) -> list[JournalTurn]:
    return _where(store, f"hash IN ({marks(hashes)})", *hashes)


def made_in(store: Store, turn_ids: Sequence[str]) -> list[JournalTurn]:
    return _where(store, f"made_in IN ({marks(turn_ids)})", *turn_ids)


def that_revert(store: Store, hashes: Sequence[str]) -> list[JournalTurn]:
    return _where(store, f"reverts IN ({marks(hashes)})", *hashes)


def is_revert(store: Store, commit: JournalTurn) -> bool:
    return bool(store.value("SELECT reverts FROM commits WHERE hash = ?", commit.commit))


def of_period(store: Store, since: int | None, until: int | None, limit: int) -> list[JournalTurn]:
    """The newest, oldest first."""
    sql = """SELECT key FROM turns WHERE created_at BETWEEN ? AND ? AND +thread < 0
        ORDER BY created_at DESC LIMIT ?"""
    return _visible(store, sql, since or 0, 2**62 if until is None else until, min(limit, 10_000))


def of_file(store: Store, names: Sequence[str], limit: int) -> list[JournalTurn]:
    """The newest, oldest first."""
    sql = f"""SELECT key FROM edits CROSS JOIN turns ON key = turn
        WHERE file IN ({marks(names)}) AND thread < 0 ORDER BY created_at DESC LIMIT ?"""
    return _visible(store, sql, *names, limit)


def marked(store: Store, checksums: Sequence[int], since: int) -> list[tuple[int, int, str]]:
    """The mark, turn and file of each name or value that a commit has taken out since then."""
    sql = f"""SELECT mark, turn, file FROM commit_marks CROSS JOIN turns ON key = turn
        WHERE mark IN ({marks(checksums)}) AND ended_at > ? ORDER BY ended_at LIMIT 50"""
    return store.rows(sql, *checksums, since)


def origin(store: Store, commit: JournalTurn) -> tuple[JournalTurn, int] | None:
    """The turn whose agent made the commit, and the place of its message there."""
    for turn_id, place in store.rows(
        "SELECT made_in, place FROM commits WHERE hash = ?", commit.commit
    ):
        if turn_id and (turn := turns.get(store, turn_id)):
            return turn, place
    return None


def in_its_turn(store: Store, commit: JournalTurn) -> list[Passage]:
    """Its message, where that is kept in the turn that made it. Forgotten passages too."""
    if not (found := origin(store, commit)):
        return []
    its = passages.of_turn(store, found[0], include_forgotten=True)
    steps = {each.step for each in its if each.place == found[1]}
    return [each for each in its if each.kind == "commit" and each.step in steps]


def message_of(store: Store, commit: JournalTurn) -> str:
    """What may still be told of it, from its own passages or those of the turn that made it."""
    said = passages.of_turn(store, commit) or [
        each
        for each in in_its_turn(store, commit)
        if not (each.deleted_at or each.turn.deleted_at or each.turn.rewound)
    ]
    return "\n".join(each.text for each in said if not each.superseded_by)


def recent_since(store: Store) -> int:
    sql = "SELECT created_at FROM turns WHERE +thread < 0 ORDER BY created_at DESC LIMIT 1 OFFSET ?"
    return int(store.value(sql, RECENT) or 0)
