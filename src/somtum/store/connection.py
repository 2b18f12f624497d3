"""Connecting to a database whose search index follows every commit."""

from somtum.store.database import TIMEOUT, Store


def _update_index(store: Store) -> None:
    # Imported late: a hook that only reads must not pay for the indexer.
    from somtum.store.index import indexer

    indexer.index_changes(store)


def connect(path: str, project_id: str, timeout: float = TIMEOUT) -> Store:
    return Store(path, project_id, timeout, before_commit=_update_index)
