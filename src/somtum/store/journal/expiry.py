"""Deleting the turns that `journal.keep_days` no longer covers. Their memories stay."""

from somtum.core import home
from somtum.store import sent_log
from somtum.store.database import Store
from somtum.store.index import passage_indexer

_OLD = "SELECT key FROM turns WHERE created_at < ?1 AND ended_at < ?1"


def oldest_kept(keep_days: int) -> int:
    return home.now() - keep_days * 86_400_000 if keep_days else 0


def is_due(store: Store, keep_days: int) -> bool:
    return bool(keep_days and store.value(_OLD, oldest_kept(keep_days)))


def run(store: Store, keep_days: int) -> None:
    before, docs = oldest_kept(keep_days), f"SELECT doc FROM passages WHERE turn IN ({_OLD})"
    with store.writing():
        conversations = f"""SELECT id FROM conversations
            WHERE key IN (SELECT conversation FROM turns WHERE key IN ({_OLD}))"""
        sent_log.expire(store, before, set(store.column(conversations, before)))
        passage_indexer.unindex(store, store.column(f"{docs} ORDER BY doc", before))
        store.run(f"DELETE FROM passage_vectors WHERE doc IN ({docs})", before)
        for table in ("open_items", "passages", "edits", "turn_memories"):
            store.run(f"DELETE FROM {table} WHERE turn IN ({_OLD})", before)
        store.run(f"DELETE FROM turns WHERE key IN ({_OLD})", before)
        store.run(
            "UPDATE conversations SET title = NULL WHERE key NOT IN (SELECT conversation FROM turns)"
        )
        store.run("INSERT INTO passage_keywords (passage_keywords) VALUES ('optimize')")
