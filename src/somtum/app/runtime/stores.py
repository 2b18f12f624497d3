"""Listing, merging and rebuilding whole stores."""

from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from pathlib import PurePath

from somtum.app.runtime import lifecycle
from somtum.core.errors import InputError, StorageError
from somtum.core.project import Project
from somtum.core.records.memory import GLOBAL_ID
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


def all_stores(including: Project | None = None) -> list[StoreInfo]:
    """`including` is listed even if its store is yet to be made or described."""
    described = {name: catalog.description_of(name) for name in catalog.store_ids()}
    if including and including.has_its_own_id:
        described[including.id] = catalog.describe(including)
    return [
        StoreInfo(name, each.name or None, each.remote, each.root or None)
        for name, each in described.items()
    ]


def _possible_labels(store: StoreInfo) -> list[str]:
    """Shortest first: the name, then with more and more of its path, its remote, or its id."""
    if not store.name:
        return [store.id]
    folders = PurePath(store.root or "").parts[1:]
    paths = ["/".join(folders[-depth:]) for depth in range(2, len(folders) + 1)]
    details = filter(None, (store.remote, store.id))
    return [store.name, *paths, *(f"{store.name} ({detail})" for detail in details)]


def labels(known: list[StoreInfo]) -> dict[str, str]:
    """For each id, the shortest name that no other store could go by."""
    possible = {store.id: _possible_labels(store) for store in known}
    uses = Counter(label for each in possible.values() for label in each)
    return {
        store_id: next((label for label in each if uses[label] == 1), store_id)
        for store_id, each in possible.items()
    }


def project_to_show() -> Project:
    """The current folder's project. Outside any, the one last used, or else the global memories."""
    here, known = lifecycle.project_at(), catalog.store_ids()
    if here.git_dir or here.id in known or catalog.former_stores(here):
        return here
    return lifecycle.project_by_id(max(known, key=catalog.last_used, default=GLOBAL_ID))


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
