"""Connecting to a database, and noticing that it was deleted, emptied or replaced.

A small file beside it, the stamp, says which database stood there and how far it had got.
"""

import os

from somtum.core import home
from somtum.core.errors import DamagedStoreError
from somtum.store.database import TIMEOUT, Store

STATE = """SELECT (SELECT value FROM notes WHERE name = 'identity'),
    coalesce((SELECT max(seq) FROM changes), 0),
    coalesce((SELECT value FROM notes WHERE name = 'journal_seq'), 0)"""
# The first format that has a stamp.
_STAMPED_FROM = 2
_MISSING = "it is missing or empty, though it has held data"
_REPLACED = "an older or another database has replaced it"


def stamp_of(database: str) -> tuple[str, int, int] | None:
    """The identity, and the last changes to memories and to turns."""
    try:
        with open(database + ".stamp", "rb", buffering=0) as stream:
            identity, memories, turns = stream.read(200).split()
        return identity.decode(), int(memories), int(turns)
    except (OSError, ValueError):
        return None


def has_held_data(database: str) -> bool:
    """Versions before the stamp left only copies and backups."""
    folder = os.path.dirname(database)
    months = (os.path.join(folder, "memories", each) for each in _names(folder, "memories"))
    return bool(
        stamp_of(database)
        or any(name.endswith(".sqlite") for name in _names(folder, "backups"))
        or any(name.endswith(".md") for month in months for name in home.names_in(month))
    )


def _names(folder: str, inner: str) -> list[str]:
    return home.names_in(os.path.join(folder, inner))


def is_there(database: str) -> bool:
    """Raises if it should be. Ask before connecting: SQLite deletes the WAL of an empty file."""
    if _is_filled(database):
        return True
    # Another process may have made and filled it in between.
    if has_held_data(database) and not _is_filled(database):
        raise DamagedStoreError(database, _MISSING)
    return False


def _is_filled(database: str) -> bool:
    try:
        return os.path.getsize(database) > 0
    except (FileNotFoundError, NotADirectoryError):
        return False


def _verify(store: Store) -> None:
    """Raises unless this is the database that was stamped, and no older."""
    if stamped := stamp_of(store.path):
        # Another process may have migrated it since it was opened.
        is_ours = store.format >= _STAMPED_FROM or store.value("PRAGMA user_version") > store.format
        identity, memories, turns = store.rows(STATE)[0] if is_ours else ("", 0, 0)
        if identity != stamped[0] or memories < stamped[1] or turns < stamped[2]:
            raise DamagedStoreError(store.path, _REPLACED)
        store.identity = identity
    elif not store.format and has_held_data(store.path) and not store.has_memories_table:
        raise DamagedStoreError(store.path, _MISSING)


def _update_index(store: Store) -> None:
    # Imported late: a hook that only reads must not pay for the indexer.
    from somtum.store.index import indexer
    from somtum.store.journal import thread_cutter

    indexer.index_changes(store)
    thread_cutter.cut_changed(store)


def connect(path: str, project_id: str, timeout: float = TIMEOUT) -> Store:
    """Its search index follows every commit."""
    return Store(path, project_id, timeout, before_commit=_update_index)


def verified(store: Store) -> Store:
    """Closes it and raises, unless it is the database that belongs at its path."""
    try:
        _verify(store)
    except BaseException:
        store.close()
        raise
    return store


def reusable(store: Store) -> Store | None:
    """A connection that was kept open, or None after closing it."""
    if not store.is_read_only and store.is_same_file():
        return store
    store.close()
    # The open WAL makes a file that was moved in pass for the stamped one, and corrupts it.
    if store.was_replaced() and (stamp_of(store.path) or [None])[0] == store.identity:
        void_stamp(store.path)
    return None


def void_stamp(database: str) -> None:
    """Until a recovery has finished, whatever stands there counts as damaged."""
    home.write(database + ".stamp", "void 0 0\n")
