"""Checking a database, and reading what can still be read of a damaged one."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from somtum.core.errors import DamagedStoreError, StorageError
from somtum.core.records.memory import Memory
from somtum.store import memory_reader, memory_rows, metadata
from somtum.store.database import TIMEOUT, Store
from somtum.store.journal import entries, turns

_UNREADABLE = (sqlite3.Error, StorageError, ValueError, TypeError, KeyError)


def damage(store: Store) -> str:
    try:
        verdict = store.value("PRAGMA integrity_check(1)")
    except DamagedStoreError as error:
        return str(error.cause)
    return "" if verdict == "ok" else str(verdict)


def has_wal(store: Store) -> bool:
    return bool(store.value("PRAGMA journal_mode") == "wal")


def ask_for_wal(store: Store) -> None:
    """A file system that cannot give it leaves the mode as it was, with no error."""
    store.run("PRAGMA journal_mode = WAL")


def has_wal_reset_bug(version: tuple[int, int, int]) -> bool:
    """sqlite.org/wal.html#walresetbug. Two older series got the fix as well."""
    return version < {(3, 44): (3, 44, 6), (3, 50): (3, 50, 7)}.get(version[:2], (3, 51, 3))


def is_index_whole(store: Store) -> bool:
    try:
        for table in ("keywords", "passage_keywords"):
            store.run(f"INSERT INTO {table} ({table}) VALUES ('integrity-check')")
    except DamagedStoreError:
        return False
    if store.value("SELECT count(*) FROM passages") != metadata.INDEXED_PASSAGES.get(store):
        return False
    if metadata.INDEXED_TERMS.get(store) and not store.value("SELECT 1 FROM term_counts"):
        return False
    kept = memory_reader.count(store, memory_reader.Filter("kept"))
    indexed: int = store.value("SELECT count(*) FROM keywords")
    return indexed == metadata.INDEXED_DOCS.get(store) == kept


def _read_only(file: Path) -> sqlite3.Connection:
    db = sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True)
    # Without this, SQLite refuses a file that is shorter than its header says.
    db.execute("PRAGMA writable_schema = ON")
    return db


class _DamagedStore(Store):
    def _connect(self, _timeout: float) -> sqlite3.Connection:
        return _read_only(Path(self.path))


def _row_numbers(db: sqlite3.Connection, table: str, file: Path) -> range:
    last = file.stat().st_size // 100
    with suppress(*_UNREADABLE):
        last = db.execute(f"SELECT max(rowid) FROM {table}").fetchone()[0] or 0
    return range(1, min(last, 10_000_000) + 1)


def readable_turns(file: Path) -> Iterator[entries.Entry]:
    """Each turn that can be read whole."""
    with (
        suppress(*_UNREADABLE),
        closing(_DamagedStore(str(file), "", TIMEOUT, lambda _store: None)) as store,
    ):
        if store.format == 2:
            # A damaged file cannot be migrated, so a view gives it the column that it lacks.
            store.run("CREATE TEMP VIEW turns AS SELECT *, 0 AS thread FROM main.turns")
        for key in _row_numbers(store.db, "main.turns", file) if store.format >= 2 else ():
            with suppress(*_UNREADABLE):
                turn = turns.by_key(store, [key])[key]
                entry = entries.of_turn(store, turn)
                if not turn.commit and all(
                    isinstance(each.text, str) and each.created_at >= 0 for each in entry.passages
                ):
                    yield entry


def readable_memories(file: Path) -> Iterator[Memory]:
    """Row by row, so that a bad page costs its own rows alone. The file may be of any version."""
    with suppress(*_UNREADABLE), closing(_read_only(file)) as db:
        db.row_factory = sqlite3.Row
        for doc in _row_numbers(db, "observations", file):
            with suppress(*_UNREADABLE):
                row = db.execute("SELECT * FROM observations WHERE rowid = ?", (doc,)).fetchone()
                if row:
                    names = list(set(memory_rows.COLUMNS).intersection(row.keys()))
                    yield memory_rows.from_row(names, [row[name] for name in names])
