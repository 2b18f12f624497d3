"""Erasing for good: purging memories, and resetting a project."""

import os
import shutil

from somtum.core import home
from somtum.core.memory import Memory
from somtum.core.project import Project
from somtum.store import catalog, memory_reader, purge
from somtum.store.memory_reader import Filter
from somtum.store.workspace import Workspace


def purge_one(workspace: Workspace, memory: Memory) -> None:
    """A distilled note and the plain memory of the same turn go together."""
    store = workspace.store_of(memory)
    note = memory_reader.get(store, memory.superseded_by or "") or memory
    if note.source == "distilled" and note.created_at == memory.created_at:
        same_turn = Filter("all", since=note.created_at, until=note.created_at)
        replaced = [
            each.id
            for each in memory_reader.newest(store, same_turn)
            if each.superseded_by == note.id
        ]
        purge.purge(store, [note.id, *replaced])
    else:
        purge.purge(store, [memory.id])


def erase_traces(workspace: Workspace) -> list[str]:
    """Finish a purge, and say where its text may yet be."""
    cautions = []
    for store in workspace.stores:
        purge.scrub(store)
        if not purge.is_scrubbed(store):
            cautions.append(
                f"Another program is reading {store.path}, so the text leaves that file only at a later command."
            )
        if os.path.isdir(aside := os.path.join(store.folder, "damaged")):
            cautions.append(
                f"A damaged database in {aside} may still hold the text. Remove that folder."
            )
    return cautions


def purge_forgotten(workspace: Workspace, before: int, dry_run: bool = False) -> int:
    total = 0
    for store in workspace.stores:
        found = purge.forgotten_before(store, before)
        total += len(found)
        if found and not dry_run:
            purge.purge(store, found)
    return total


def reset(project: Project) -> None:
    """Remove all that is stored for a project, under its former ids too. Settings and pauses stay."""
    for store_id in (project.id, *catalog.former_stores(project)):
        _remove_files(project.replace(id=store_id))


def _remove_files(project: Project) -> None:
    for name in home.names_in(project.path()):
        if os.path.isdir(project.path(name)):
            shutil.rmtree(project.path(name))
        elif name not in ("config.json", "pauses.json"):
            home.remove(project.path(name))
    for folder in ("session", "warmstart", "queue"):
        for name in home.names_in(home.path(folder)):
            if f"_{project.id}" in name:
                home.remove(home.path(folder, name))
