"""Purging: leaving no trace of a memory's text in the database, its WAL or its backups."""

import shutil
import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path

from somtum.core import home
from somtum.core.errors import DamagedStoreError
from somtum.core.project import id_of
from somtum.store import backups
from somtum.store.database import Store, explained


def _quotes_one(column: str) -> str:
    return f"""EXISTS (SELECT 1 FROM temp.doomed JOIN observations AS gone USING (id)
        WHERE (length(gone.title) > 12 AND instr({column}, gone.title))
        OR (length(gone.body) > 12 AND instr({column}, gone.body)))"""


# Where text can hide, with the test that finds a purged memory's rows there.
_HIDING_PLACES = {
    "history": "id IN (SELECT id FROM temp.doomed)",
    "injections": "EXISTS (SELECT 1 FROM temp.doomed WHERE instr(details, json_quote(id)))",
    "distill_queue": f"id IN (SELECT id FROM temp.doomed) OR {_quotes_one('text')}",
    "cache_entries": f"id IN (SELECT id FROM temp.doomed) OR {_quotes_one('prompt_text || response')}",
    "observations": "id IN (SELECT id FROM temp.doomed)",
}


def forgotten_before(store: Store, moment: int) -> list[str]:
    return store.column("SELECT id FROM observations WHERE deleted_at <= ?", moment)


def _tables(db: sqlite3.Connection) -> set[str]:
    return {name for (name,) in db.execute("SELECT name FROM sqlite_master")}


def _delete(db: sqlite3.Connection, memory_ids: Iterable[str]) -> None:
    db.execute("CREATE TEMP TABLE doomed (id TEXT PRIMARY KEY)")
    db.executemany("INSERT OR IGNORE INTO temp.doomed VALUES (?)", zip(memory_ids))
    tables = _tables(db)
    if "repeats" in tables:
        # A turn that repeated the memory has its cached answer under an id of its own.
        db.execute(
            "INSERT OR IGNORE INTO temp.doomed SELECT id FROM repeats WHERE of IN temp.doomed"
        )
    for table, test in _HIDING_PLACES.items():
        if table in tables:
            db.execute(f"DELETE FROM {table} WHERE {test}")
    db.execute("DROP TABLE temp.doomed")


def purge(store: Store, memory_ids: Sequence[str]) -> None:
    """Delete the rows and leave markers with no text. `scrub` finishes the work."""
    with store.writing():
        store.db.executemany("INSERT OR IGNORE INTO purged VALUES (?)", zip(memory_ids))
        store.db.executemany("INSERT OR IGNORE INTO changes (id) VALUES (?)", zip(memory_ids))
        _delete(store.db, memory_ids)
        store.note("unscrubbed", 1)


def purged_ids(store: Store) -> list[str]:
    return store.column("SELECT id FROM purged")


def is_scrubbed(store: Store) -> bool:
    return not store.noted("unscrubbed")


def scrub(store: Store) -> None:
    """Erase what deletion leaves behind. An interrupted scrub is taken up by the next one."""
    if is_scrubbed(store):
        return
    _remove_loose_copies(store)
    for backup in backups.of(store):
        try:
            _scrub_backup(backup, purged_ids(store))
        except sqlite3.DatabaseError as error:
            if not isinstance(explained(error, str(backup)), DamagedStoreError):
                raise
            backup.unlink()  # It can be neither cleaned nor restored.
    with store.writing():
        # Deleted terms stay in an FTS5 index until it is rewritten.
        for index in ("keywords", "observations_fts"):
            store.run(f"INSERT INTO {index} ({index}) VALUES ('rebuild')")
    if backups.drop_free_pages(store.db):
        store.note("unscrubbed", None)


def _remove_loose_copies(store: Store) -> None:
    """Files that may quote a purged memory, and that can be done without."""
    for memory_id in purged_ids(store):
        shutil.rmtree(Path(store.folder, "drafts", id_of(memory_id)), ignore_errors=True)
    for file in Path(home.path("warmstart")).glob("ws_*"):
        if home.read_state(str(file)).get("project_id") == store.project_id:
            file.unlink(missing_ok=True)
    for file in Path(store.folder).glob("**/.*.tmp"):
        if home.age(str(file)) > 1:  # Left by a process that was killed while writing.
            file.unlink(missing_ok=True)
    (backups.folder(store) / "partial").unlink(missing_ok=True)


def _scrub_backup(backup: Path, memory_ids: list[str]) -> None:
    with closing(sqlite3.connect(backup)) as db:
        _delete(db, memory_ids)
        db.execute("INSERT INTO observations_fts (observations_fts) VALUES ('rebuild')")
        if "keywords" in _tables(db):
            for table in ("keywords", "term_counts", "lookups", "vectors"):
                db.execute(f"DELETE FROM {table}")
            db.execute("INSERT INTO keywords (keywords) VALUES ('rebuild')")
            db.execute("DELETE FROM notes WHERE name IN ('indexed_docs', 'indexed_terms')")
            db.execute("INSERT OR IGNORE INTO unindexed SELECT rowid FROM observations")
        db.commit()
        backups.drop_free_pages(db)
