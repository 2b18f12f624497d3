"""Making a damaged or lost database again from whatever still holds its memories."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from somtum.app.ingest import backfill
from somtum.core import home, pauses
from somtum.core.errors import SomtumError
from somtum.core.memory import GLOBAL_ID, Memory, admitted
from somtum.store import backups, integrity, memory_reader, memory_writer, purge
from somtum.store.database import Store
from somtum.store.markdown import copies
from somtum.store.workspace import Workspace, database_of


def _set_aside(project_id: str) -> Path:
    file = Path(database_of(project_id))
    folder = file.parent / "damaged" / str(home.now())
    home.make_folder(str(folder))
    for suffix in ("-wal", "-shm", ""):
        with suppress(FileNotFoundError):
            os.replace(f"{file}{suffix}", folder / f"{file.name}{suffix}")
    return folder / file.name


def _from_copies(store: Store) -> Iterator[Memory]:
    for file in sorted(copies.on_disk(store)):
        with suppress(OSError, ValueError, KeyError, TypeError):
            yield copies.parse(Path(file).read_text(encoding="utf-8"))


def _add(workspace: Workspace, store: Store, memory: Memory) -> bool:
    """A damaged page can yield a row of nonsense."""
    with suppress(SomtumError, sqlite3.IntegrityError, TypeError, AttributeError, ValueError):
        home.iso(memory.created_at)
        return memory_writer.insert(store, admitted(memory, workspace.redact))
    return False


def adopt_orphans(workspace: Workspace) -> None:
    """Take in the Markdown copies of memories that the database knows nothing of."""
    with (store := workspace.store).writing():
        for memory in _from_copies(store):
            _add(workspace, store, memory)


def _follow_copies(workspace: Workspace, store: Store, maybe_older: set[str]) -> set[str]:
    """A copy is newer than any backup. Returns the ids that have one, and so were live."""
    live = set()
    for copy in _from_copies(store):
        live.add(copy.id)
        stored = memory_reader.get(store, copy.id)
        if stored is None:
            _add(workspace, store, copy)
        elif copy.id in maybe_older:
            changed = (
                {} if copies.render(stored) == copies.render(copy) else memory_writer.wording(copy)
            )
            memory_writer.update(
                store,
                stored,
                **changed,
                pinned=copy.pinned,
                edited_at=copy.edited_at,
                deleted_at=None,
                superseded_by=None,
            )
    return live


def recover(workspace: Workspace, project_id: str) -> str:
    """The damaged file is set aside and never changed. Returns where it is."""
    workspace.close()
    aside = _set_aside(project_id)
    store = workspace.global_store if project_id == GLOBAL_ID else workspace.store
    endings = copies.endings(store)
    with store.writing():
        if purged := [name for name, ending in endings.items() if ending is None]:
            purge.purge(store, purged)
        for memory in integrity.readable_memories(aside):
            _add(workspace, store, memory)
        from_backups = {
            memory.id
            for backup in reversed(backups.of(store))
            for memory in integrity.readable_memories(backup)
            if _add(workspace, store, memory)
        }
        live = _follow_copies(workspace, store, from_backups)
    if (
        project_id != GLOBAL_ID
        and workspace.settings["capture.enabled"]
        and not pauses.is_paused(workspace.project)
    ):
        backfill.run(workspace, backfill.unread(workspace))
    with store.writing():
        # A backup or a transcript must not bring back what the user had done away with.
        for name, ending in endings.items():
            if ending and name not in live and (found := memory_reader.get(store, name)):
                memory_writer.update(store, found, **ending)
    return str(aside)
