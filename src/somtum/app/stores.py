"""Listing, merging and rebuilding whole stores."""

from contextlib import closing
from dataclasses import dataclass

from somtum.app import lifecycle
from somtum.core.errors import InputError, StorageError
from somtum.core.text import strings
from somtum.store import catalog, memory_reader
from somtum.store.connection import connect, is_there, verified
from somtum.store.index import indexer
from somtum.store.markdown import copies
from somtum.store.workspace import Workspace, database_of


@dataclass
class StoreInfo:
    """A store that the original Somtum made has no name, remote or root."""

    id: str
    name: str | None
    remote: str | None
    root: str | None


def all_stores() -> list[StoreInfo]:
    described = ((name, catalog.description_of(name)) for name in catalog.store_ids())
    return [
        StoreInfo(name, each.name or None, each.remote, each.root or None)
        for name, each in described
    ]


def count_memories(store_id: str) -> int | None:
    """None if the store cannot be read."""
    try:
        if not is_there(path := database_of(store_id)):
            return 0
        with closing(verified(connect(path, store_id))) as store:
            return memory_reader.count(store) if store.has_memories_table else 0
    except StorageError:
        return None


def full_id(part: str) -> str:
    found = [name for name in catalog.store_ids() if part and part in name]
    if part in found:
        return part
    if len(found) != 1:
        raise InputError(
            f"{part!r} names {'several stores' if found else 'no store'}. `somtum projects` lists them."
        )
    return found[0]


def rebuild(workspace: Workspace) -> int:
    """Make the search index and the Markdown copies again. Returns the number of live memories."""
    for store in workspace.stores:
        indexer.rebuild(store)
        copies.rebuild(store, lifecycle.name_of(store))
        if orphans := copies.orphans(store):
            workspace.settings.warnings.append(
                f"Kept {strings.count(len(orphans), 'Markdown file')} that {store.path} knows "
                "nothing of. To take them in: somtum doctor --fix"
            )
    return memory_reader.count(workspace.store)
