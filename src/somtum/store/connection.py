"""Connecting to a database whose search index follows every commit."""

from somtum.store.database import PATIENCE, Store


def _update_index(store: Store) -> None:
    # Imported late: a hook that only reads must not pay for the indexer.
    from somtum.store.index import indexer

    indexer.catch_up(store)


def connect(path: str, project_id: str, patience: float = PATIENCE) -> Store:
    return Store(path, project_id, patience, before_commit=_update_index)
