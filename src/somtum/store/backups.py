"""Copies of a database, kept in `backups/` beside it."""

import sqlite3
from contextlib import closing
from pathlib import Path

from somtum.core import home
from somtum.core.errors import StorageError
from somtum.store import metadata
from somtum.store.database import TIMEOUT, Store

_DAY = 86_400


def folder(store: Store) -> Path:
    return Path(store.folder, "backups")


def of(store: Store) -> list[Path]:
    """This store's backups, oldest first."""
    return sorted(folder(store).glob("*.sqlite"))


def take(store: Store, reason: str) -> Path:
    home.make_folder(str(folder(store)))
    backup = folder(store) / f"{home.now()}-{reason}.sqlite"
    partial = folder(store) / "partial"
    partial.unlink(missing_ok=True)
    partial.touch(mode=0o600)
    with store.translating, closing(sqlite3.connect(partial)) as copy:
        store.db.backup(copy)
        copy.execute("PRAGMA journal_mode = DELETE")
    home.replace(partial, backup)
    return backup


def connect(backup: Path) -> Store:
    """A backup as it is: its search index does not follow changes."""
    return Store(str(backup), "", TIMEOUT, before_commit=lambda _store: None)


def drop_free_pages(store: Store) -> bool:
    """Leave no deleted text in the file or its WAL. False while a reader holds on to it."""
    store.run("VACUUM")
    timeout = store.value("PRAGMA busy_timeout")
    store.run(f"PRAGMA busy_timeout = {min(timeout, 2_000)}")
    is_busy = store.value("PRAGMA wal_checkpoint(TRUNCATE)")
    store.run(f"PRAGMA busy_timeout = {timeout}")
    return not is_busy


def take_due(store: Store) -> None:
    """Two weekly ones are kept, and between them one daily."""
    weekly, daily = (
        [each for each in of(store) if each.stem.endswith(name)] for name in ("weekly", "daily")
    )
    if not weekly or home.age(str(weekly[-1])) > 7 * _DAY:
        reason, outdated = "weekly", weekly[:-1] + daily
    elif min(home.age(str(each)) for each in weekly + daily) > _DAY:
        reason, outdated = "daily", daily
    else:
        return
    # A copy of a damaged database must not push out a sound one.
    if store.value("PRAGMA quick_check(1)") == "ok":
        take(store, reason)
        for older in outdated:
            if _is_continued_by(store, older):
                older.unlink()


def _is_continued_by(store: Store, backup: Path) -> bool:
    """The backup of a database that was lost, and never recovered, may be the last copy."""
    try:
        with closing(connect(backup)) as earlier:
            identity = metadata.IDENTITY.get(earlier)
    except StorageError:
        return False
    return identity == metadata.IDENTITY.get(store) or bool(
        metadata.was_merged(identity).get(store)
    )
