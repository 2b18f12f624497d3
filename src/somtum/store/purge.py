"""Purging: leaving no trace of a memory's text in the database, its WAL or its backups."""

import shutil
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path

from somtum.core import home, warm_start_files
from somtum.core.errors import DamagedStoreError
from somtum.core.project import id_of
from somtum.store import backups, metadata
from somtum.store.database import Store
from somtum.store.index import indexer
from somtum.store.tables import TABLES, Table


def forgotten_before(store: Store, time: int) -> list[str]:
    return store.column("SELECT id FROM observations WHERE deleted_at <= ?", time)


def _tables_in(store: Store) -> list[Table]:
    """A backup may be of an earlier format, which lacks some."""
    present = store.column("SELECT name FROM sqlite_master")
    return [table for table in TABLES if table.name in present]


def _delete(store: Store, memory_ids: Iterable[str]) -> None:
    store.run("CREATE TEMP TABLE purging (id TEXT PRIMARY KEY)")
    store.run_many("INSERT OR IGNORE INTO temp.purging VALUES (?)", zip(memory_ids))
    if store.format:
        # A turn that repeated the memory has its cached answer under an id of its own.
        store.run(
            "INSERT OR IGNORE INTO temp.purging SELECT id FROM repeats WHERE of IN temp.purging"
        )
    for table in _tables_in(store):
        if isinstance(table.purge, str):
            store.run(f"DELETE FROM {table.name} WHERE {table.purge}")
    store.run("DROP TABLE temp.purging")


def purge(store: Store, memory_ids: Sequence[str]) -> None:
    """Delete the rows and leave markers with no text. `scrub` finishes the work."""
    with store.writing():
        store.run_many("INSERT OR IGNORE INTO purged VALUES (?)", zip(memory_ids))
        store.run_many("INSERT OR IGNORE INTO changes (id) VALUES (?)", zip(memory_ids))
        _delete(store, memory_ids)
        metadata.NEEDS_SCRUB.set(store, 1)


def purged_ids(store: Store) -> list[str]:
    return store.column("SELECT id FROM purged")


def is_scrubbed(store: Store) -> bool:
    return not metadata.NEEDS_SCRUB.get(store)


def scrub(store: Store) -> None:
    """Erase what deletion leaves behind. An interrupted scrub is taken up by the next one."""
    if is_scrubbed(store):
        return
    _remove_loose_copies(store)
    for backup in backups.of(store):
        try:
            _scrub_backup(backup, purged_ids(store))
        except DamagedStoreError:
            backup.unlink()  # It can be neither cleaned nor restored.
    with store.writing():
        _drop_deleted_terms(store)
    if backups.drop_free_pages(store):
        metadata.NEEDS_SCRUB.set(store, 0)


def _drop_deleted_terms(store: Store) -> None:
    for table in _tables_in(store):
        if table.full_text:
            store.run(f"INSERT INTO {table.name} ({table.name}) VALUES ('rebuild')")


def _remove_loose_copies(store: Store) -> None:
    """Files that may quote a purged memory, and that can be done without."""
    for memory_id in purged_ids(store):
        shutil.rmtree(Path(store.folder, "drafts", id_of(memory_id)), ignore_errors=True)
    warm_start_files.remove_all(store.project_id)
    for file in Path(store.folder).glob("**/.*.tmp"):
        if home.age(str(file)) > 1:  # Left by a process that was killed while writing.
            file.unlink(missing_ok=True)
    (backups.folder(store) / "partial").unlink(missing_ok=True)


def _scrub_backup(file: Path, memory_ids: list[str]) -> None:
    with closing(backups.connect(file)) as backup:
        with backup.writing():
            _delete(backup, memory_ids)
            if backup.format:
                indexer.clear(backup, vectors_too=True)
            _drop_deleted_terms(backup)
        backups.drop_free_pages(backup)
