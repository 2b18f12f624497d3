"""Deleting the turns that `journal.keep_days` no longer covers. Their memories stay."""

from somtum.core import dates, home
from somtum.core.records.journal import COMMIT
from somtum.store import metadata, sent_log
from somtum.store.database import Store
from somtum.store.index import passage_indexer
from somtum.store.journal import turns

# The older formats of a backup have no threads to tell commits by, which never expire.
_OLD = f"""SELECT turns.key FROM {turns.FROM} WHERE created_at < ?1 AND ended_at < ?1
    AND conversations.id NOT GLOB '{COMMIT}*'"""
_OLD_DOCS = f"SELECT doc FROM passages WHERE turn IN ({_OLD})"
_OLD_MEMORIES = f"""SELECT rowid FROM observations
    WHERE id IN (SELECT memory FROM turn_memories WHERE turn IN ({_OLD}))"""


def oldest_kept(keep_days: int) -> int:
    return home.now() - keep_days * dates.DAY if keep_days else 0


def _is_behind(store: Store, before: int) -> bool:
    return 0 < metadata.EXPIRED_TO.get(store) < before - dates.DAY


def is_due(store: Store, keep_days: int) -> bool:
    before = oldest_kept(keep_days)
    return bool(keep_days and (store.value(_OLD, before) or _is_behind(store, before)))


def delete_before(store: Store, before: int) -> None:
    """The search index is the caller's to mend."""
    store.run(f"DELETE FROM passage_vectors WHERE doc IN ({_OLD_DOCS})", before)
    for table in ("open_items", "passages", "edits", "turn_memories"):
        store.run(f"DELETE FROM {table} WHERE turn IN ({_OLD})", before)
    store.run(f"DELETE FROM turns WHERE key IN ({_OLD})", before)
    store.run(
        "UPDATE conversations SET title = NULL WHERE key NOT IN (SELECT conversation FROM turns)"
    )


def run(store: Store, keep_days: int) -> None:
    before = oldest_kept(keep_days)
    with store.writing():
        conversations = f"""SELECT id FROM conversations
            WHERE key IN (SELECT conversation FROM turns WHERE key IN ({_OLD}))"""
        sent_log.expire(store, before, set(store.column(conversations, before)))
        passage_indexer.unindex(store, store.column(f"{_OLD_DOCS} ORDER BY doc", before))
        # Their memories' bodies were embedded only in the turns, so those are embedded anew.
        store.run(f"DELETE FROM vectors WHERE doc IN ({_OLD_MEMORIES})", before)
        delete_before(store, before)
        store.run("INSERT INTO passage_keywords (passage_keywords) VALUES ('optimize')")
        # Rewriting the backups is slow, so they follow once a day.
        if not metadata.EXPIRED_TO.get(store) or _is_behind(store, before):
            metadata.EXPIRED_TO.set(store, before)
            metadata.NEEDS_SCRUB.set(store, 1)
