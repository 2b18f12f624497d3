"""One open database: a project's, or the global one."""

from __future__ import annotations

import os
import sqlite3

from somtum.core.errors import BusyError, DamagedStoreError, NewerStoreError, SomtumError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

FORMAT = 1
# Longer than any lock that Somtum itself holds.
PATIENCE = 30.0


class Store:
    def __init__(
        self, path: str, project_id: str, patience: float, before_commit: Callable[[Store], None]
    ) -> None:
        self.before_commit = before_commit
        self.path, self.project_id = path, project_id
        self.folder = os.path.dirname(path)
        self.db = sqlite3.connect(path, timeout=patience, isolation_level=None)
        self._status = os.stat(path)
        try:
            self.format: int = self.value("PRAGMA user_version")
            if self.format > FORMAT:
                raise NewerStoreError(path, self.format)
            self.db.execute("PRAGMA synchronous = NORMAL")
            # Deleted text is overwritten, not merely unlinked.
            self.db.execute("PRAGMA secure_delete = ON")
        except sqlite3.Error as error:
            self.db.close()
            raise explained(error, path) from error
        except NewerStoreError:
            self.db.close()
            raise

    @property
    def is_current(self) -> bool:
        return self.format == FORMAT

    @property
    def is_behind(self) -> bool:
        """It needs migrating, or holds what a program without our index has written."""
        return not self.is_current or bool(self.value("SELECT 1 FROM unindexed"))

    @property
    def has_memories_table(self) -> bool:
        return bool(self.value("SELECT 1 FROM sqlite_master WHERE name = 'observations'"))

    def is_still_there(self) -> bool:
        """False once the file has been replaced, or migrated by another process."""
        same_file = os.path.samestat(os.stat(self.path), self._status)
        return same_file and self.value("PRAGMA user_version") == self.format

    def close(self) -> None:
        self.db.close()

    def rows(self, sql: str, *parameters: Any) -> list[Any]:
        return self.db.execute(sql, parameters).fetchall()

    def value(self, sql: str, *parameters: Any) -> Any:
        row = self.db.execute(sql, parameters).fetchone()
        return row[0] if row else None

    def column(self, sql: str, *parameters: Any) -> list[Any]:
        return [row[0] for row in self.db.execute(sql, parameters)]

    def run(self, sql: str, *parameters: Any) -> int:
        """Returns the number of rows changed."""
        return self.db.execute(sql, parameters).rowcount

    def noted(self, name: str, default: Any = None) -> Any:
        found = self.value("SELECT value FROM notes WHERE name = ?", name)
        return default if found is None else found

    def note(self, name: str, value: str | int | None) -> None:
        self.run("INSERT OR REPLACE INTO notes VALUES (?, ?)", name, value)

    def writing(self) -> Transaction:
        return Transaction(self)

    def index_foreign_writes(self) -> None:
        """Index what a program that lacks our index, such as the original Somtum, has written."""
        if self.is_behind:
            with self.writing():
                pass


class Transaction:
    """All or nothing, with the search index brought up to date. An inner one joins the outer."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.outermost = not store.db.in_transaction

    def __enter__(self) -> None:
        if self.outermost:
            self.store.db.execute("BEGIN IMMEDIATE")

    def __exit__(self, failure: object, *_: object) -> None:
        if not self.outermost:
            return
        try:
            if not failure:
                self.store.before_commit(self.store)
                self.store.db.commit()
        finally:
            self.store.db.rollback()


def marks(values: Iterable[object]) -> str:
    return ",".join("?" for _ in values)


def explained(error: sqlite3.Error, path: str) -> SomtumError:
    name = getattr(error, "sqlite_errorname", "")
    if name.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
        return BusyError(path)
    if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
        return DamagedStoreError(path, error)
    return SomtumError(
        f"Could not use {path}: {error}. Check the disk's free space and the folder's permissions."
    )
