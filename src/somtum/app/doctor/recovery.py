"""Making a damaged or lost database again from whatever still holds its memories."""

import os
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from somtum.app.ingest import backfill
from somtum.core import home
from somtum.core.errors import SomtumError
from somtum.core.memory import GLOBAL_ID, Memory, sanitized
from somtum.core.project import Project
from somtum.store import backups, integrity, memory_reader, memory_writer, purge
from somtum.store.database import Store
from somtum.store.markdown import copies
from somtum.store.schema.migrations import open_store
from somtum.store.workspace import ProjectView, Workspace, database_of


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


def _add(view: ProjectView, store: Store, memory: Memory) -> bool:
    """A damaged page can yield a row of nonsense."""
    with suppress(SomtumError, TypeError, AttributeError, ValueError):
        home.iso(memory.created_at)
        return memory_writer.insert(store, sanitized(memory, view.redact))
    return False


def adopt_orphans(workspace: Workspace) -> None:
    """Take in the Markdown copies of memories that the database knows nothing of."""
    with (store := workspace.store).writing():
        for memory in _from_copies(store):
            _add(workspace, store, memory)


def _follow_copies(view: ProjectView, store: Store, maybe_older: set[str]) -> set[str]:
    """A copy is newer than any backup. Returns the ids that have one, and so were live."""
    live = set()
    for copy in _from_copies(store):
        live.add(copy.id)
        stored = memory_reader.get(store, copy.id)
        if stored is None:
            _add(view, store, copy)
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


def recover(project: Project, project_id: str) -> str:
    """The damaged file is set aside and never changed. Returns where it is."""
    aside = _set_aside(project_id)
    view = ProjectView(project)
    with closing(open_store(database_of(project_id), project_id, view.redact)) as store:
        _restore(view, store, aside)
    return str(aside)


def _restore(view: ProjectView, store: Store, damaged: Path) -> None:
    endings = copies.endings(store)
    with store.writing():
        if purged := [name for name, ending in endings.items() if ending is None]:
            purge.purge(store, purged)
        for memory in integrity.readable_memories(damaged):
            _add(view, store, memory)
        from_backups = {
            memory.id
            for backup in reversed(backups.of(store))
            for memory in integrity.readable_memories(backup)
            if _add(view, store, memory)
        }
        live = _follow_copies(view, store, from_backups)
    if store.project_id != GLOBAL_ID and backfill.is_capturing(view):
        with closing(Workspace(view.project)) as workspace:
            backfill.run(workspace, backfill.find_unread(workspace))
    with store.writing():
        # A backup or a transcript must not bring back what the user had done away with.
        for name, ending in endings.items():
            if ending and name not in live and (found := memory_reader.get(store, name)):
                memory_writer.update(store, found, **ending)
