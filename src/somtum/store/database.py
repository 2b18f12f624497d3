"""One open database: a project's, or the global one. SQLite's errors are translated here."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from somtum.core.errors import BusyError, DamagedStoreError, NewerStoreError, StorageError

if TYPE_CHECKING:
    import sqlite3
else:
    # The `sqlite3` package adds only date adapters, for which it imports `datetime`.
    import _sqlite3 as sqlite3

FORMAT = 4
OLDEST_SQLITE = (3, 34)
# In seconds. Longer than any lock that Somtum itself holds.
TIMEOUT = 30.0
_CANNOT_WRITE = ("SQLITE_IOERR_SHM", "SQLITE_FULL", "SQLITE_CANTOPEN", "SQLITE_READONLY")


def translated(error: sqlite3.Error, path: str) -> StorageError:
    name = getattr(error, "sqlite_errorname", "")
    if name.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
        return BusyError(path)
    if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
        return DamagedStoreError(path, error)
    if tuple(map(int, sqlite3.sqlite_version.split("."))) < OLDEST_SQLITE:
        return StorageError(
            f"Could not use {path}: {error}. This Python has SQLite {sqlite3.sqlite_version}, and Somtum "
            f"needs {OLDEST_SQLITE[0]}.{OLDEST_SQLITE[1]}. Install it with a Python from uv or conda."
        )
    return StorageError(
        f"Could not use {path}: {error}. Check the disk's free space and the folder's permissions."
    )


class TranslatingErrors:
    """Within this context, an error of SQLite's becomes a `StorageError` that names `path`."""

    def __init__(self, path: str) -> None:
        self.path = path

    def __enter__(self) -> None:
        pass

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        if isinstance(error, sqlite3.Error):
            raise translated(error, self.path) from error


def _has_phrase(text: str, phrase: str) -> bool:
    from somtum.core.text import phrases  # Hooks never ask.

    return phrases.is_in(phrase, text)


class Store:
    def __init__(
        self, path: str, project_id: str, timeout: float, before_commit: Callable[[Store], None]
    ) -> None:
        self.path, self.project_id, self.before_commit = path, project_id, before_commit
        self.folder = os.path.dirname(path)
        self.translating = TranslatingErrors(path)
        self.is_read_only = False
        # Known once it has been checked against its stamp.
        self.identity = ""
        with self.translating:
            self.db = self._connect(timeout)
            # SQLite's own `lower` knows only ASCII.
            self.db.create_function("casefold", 1, lambda value: str(value).casefold())
            self.db.create_function("has_phrase", 2, _has_phrase)
        self._status = os.stat(path)
        try:
            self.format: int = self.value("PRAGMA user_version")
            if self.format > FORMAT:
                raise NewerStoreError(path, self.format)
            self.run("PRAGMA synchronous = NORMAL")
            # Deleted text is overwritten, not merely unlinked.
            self.run("PRAGMA secure_delete = ON")
        except StorageError:
            self.close()
            raise

    def _connect(self, timeout: float) -> sqlite3.Connection:
        """Even a reader of a WAL makes an index file. Without room for it, that is kept in memory."""
        db = sqlite3.connect(self.path, timeout=timeout, isolation_level=None)
        try:
            db.execute("PRAGMA user_version")
        except sqlite3.Error as error:
            db.close()
            if not getattr(error, "sqlite_errorname", "").startswith(_CANNOT_WRITE):
                raise
            from pathlib import Path

            self.is_read_only = True
            # With no WAL, no other process has the database open, and the file is complete.
            how = "mode=ro&readonly_shm=1" if os.path.exists(self.path + "-wal") else "immutable=1"
            uri = f"{Path(self.path).as_uri()}?{how}"
            db = sqlite3.connect(uri, timeout=timeout, isolation_level=None, uri=True)
        return db

    @property
    def is_current(self) -> bool:
        return self.format == FORMAT

    @property
    def needs_update(self) -> bool:
        """It needs migrating, or holds rows that a program without our index has written."""
        return not self.is_current or bool(self.value("SELECT 1 FROM unindexed"))

    @property
    def has_memories_table(self) -> bool:
        return bool(self.value("SELECT 1 FROM sqlite_master WHERE name = 'observations'"))

    @property
    def data_version(self) -> int:
        """It changes when another connection commits."""
        return int(self.value("PRAGMA data_version"))

    def was_replaced(self) -> bool:
        return not os.path.samestat(os.stat(self.path), self._status)

    def is_same_file(self) -> bool:
        """False once the file has been replaced, or migrated by another process."""
        return not self.was_replaced() and self.value("PRAGMA user_version") == self.format

    def close(self) -> None:
        self.db.close()

    def rows(self, sql: str, *parameters: Any) -> list[Any]:
        with self.translating:
            return self.db.execute(sql, parameters).fetchall()

    def stream(self, sql: str, *parameters: Any) -> Iterator[Any]:
        """The rows one at a time, for results that may not fit in memory."""
        with self.translating:
            cursor = self.db.execute(sql, parameters)
            while rows := cursor.fetchmany(100):
                yield from rows

    def value(self, sql: str, *parameters: Any) -> Any:
        with self.translating:
            row = self.db.execute(sql, parameters).fetchone()
        return row[0] if row else None

    def column(self, sql: str, *parameters: Any) -> list[Any]:
        return [row[0] for row in self.rows(sql, *parameters)]

    def run(self, sql: str, *parameters: Any) -> int:
        """Returns the number of rows changed."""
        with self.translating:
            return self.db.execute(sql, parameters).rowcount

    def run_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> int:
        with self.translating:
            return self.db.executemany(sql, rows).rowcount

    def writing(self) -> Transaction:
        return Transaction(self)

    def index_foreign_writes(self) -> None:
        """Index what a program that lacks our index, such as the original Somtum, has written."""
        if self.needs_update:
            with self.writing():
                pass


class Transaction:
    """All or nothing. An inner one joins the outer."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.outermost = not store.db.in_transaction

    def __enter__(self) -> None:
        if self.outermost:
            self.store.run("BEGIN IMMEDIATE")

    def __exit__(self, failure: object, *_: object) -> None:
        if not self.outermost:
            return
        with self.store.translating:
            try:
                if not failure:
                    self.store.before_commit(self.store)
                    self.store.db.commit()
            finally:
                self.store.db.rollback()


def marks(values: Iterable[object]) -> str:
    """One SQL placeholder for each value."""
    return ",".join("?" for _ in values)
