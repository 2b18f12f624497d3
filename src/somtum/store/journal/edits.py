"""Which lines of which files each turn wrote and removed, as checksums."""

from collections.abc import Collection, Iterable, Sequence

from somtum.core.light_dataclass import Record
from somtum.core.records.journal import JournalTurn
from somtum.store.database import Store, marks

_BYTES = 3
# Enough for any file that is not generated.
_MOST_LINES = 3_000
_THREAD = "(SELECT thread FROM turns WHERE key = turn)"


class Edit(Record):
    turn_key: int = 0
    file: str
    wrote: frozenset[int]
    erased: frozenset[int]


def _packed(checksums: Collection[int]) -> bytes:
    return b"".join(each.to_bytes(_BYTES) for each in sorted(checksums)[:_MOST_LINES])


def _unpacked(packed: bytes) -> frozenset[int]:
    return frozenset(
        int.from_bytes(packed[at : at + _BYTES]) for at in range(0, len(packed), _BYTES)
    )


def _where(store: Store, clause: str, *parameters: object) -> list[Edit]:
    rows = store.rows(f"SELECT turn, file, wrote, erased FROM edits WHERE {clause}", *parameters)
    return [
        Edit(turn_key=turn, file=file, wrote=_unpacked(wrote), erased=_unpacked(erased))
        for turn, file, wrote, erased in rows
    ]


def save(store: Store, turn: JournalTurn, edits: Iterable[Edit]) -> None:
    rows = [(turn.key, edit.file, _packed(edit.wrote), _packed(edit.erased)) for edit in edits]
    store.run_many("INSERT OR REPLACE INTO edits VALUES (?, ?, ?, ?)", rows)


def files_ending(store: Store, end: str, limit: int) -> list[str]:
    """The changed files whose path ends in these whole names."""
    sql = "SELECT DISTINCT file FROM edits WHERE substr('/' || file, -length(?1)) = ?1 LIMIT ?2"
    return store.column(sql, f"/{end}", limit)


def of_turn(store: Store, turn: JournalTurn) -> list[Edit]:
    return _where(store, "turn = ? ORDER BY file", turn.key)


def of_files(store: Store, files: Sequence[str], limit: int) -> list[Edit]:
    """Those of conversations, the latest stored first."""
    clause = f"file IN ({marks(files)}) AND {_THREAD} > 0 ORDER BY rowid DESC LIMIT ?"
    return _where(store, clause, *files, limit)


def by_commits(store: Store, files: Sequence[str], since: int, limit: int) -> list[Edit]:
    """Those that were committed after that time, the earliest first."""
    time = "(SELECT ended_at FROM turns WHERE key = turn AND thread < 0)"
    clause = f"file IN ({marks(files)}) AND {time} > ? ORDER BY {time}, turn DESC LIMIT ?"
    return _where(store, clause, *files, since, limit)


def that_wrote(store: Store, checksum: int) -> list[Edit]:
    """Those of conversations, in any file."""
    clause = f"instr(wrote, ?) AND {_THREAD} > 0 ORDER BY rowid DESC LIMIT 200"
    found = _where(store, clause, checksum.to_bytes(_BYTES))
    return [edit for edit in found if checksum in edit.wrote]
