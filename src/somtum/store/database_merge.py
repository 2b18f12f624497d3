"""Moving everything in one store into another."""

from somtum.store import conflicts, memory_reader, memory_writer, purge
from somtum.store.database import Store

# Tables whose rows are simply added. A row that both stores have stays as it is in the target.
_ADDED = (
    "cache_entries",
    "file_fingerprints",
    "session_progress",
    "repeats",
    "transcripts",
    "distill_queue",
)
_RENUMBERED = {"token_ledger": "id", "injections": "seq"}
_COUNTERS = (
    """INSERT INTO retrieval_stats SELECT ?, strategy, call_count, last_called_at
    FROM other.retrieval_stats WHERE 1
    ON CONFLICT DO UPDATE SET call_count = call_count + excluded.call_count""",
    """INSERT INTO cache_hit_stats SELECT ?, hit_count, miss_count, last_hit_at
    FROM other.cache_hit_stats WHERE 1 ON CONFLICT DO UPDATE
    SET hit_count = hit_count + excluded.hit_count, miss_count = miss_count + excluded.miss_count""",
)


def absorb(target: Store, source: Store) -> None:
    """One transaction. Repeating it, after a crash that left the source behind, adds nothing."""
    merged = f"merged:{source.noted('identity')}"
    target.run("ATTACH ? AS other", source.path)
    try:
        with target.writing():
            for memory in memory_reader.newest(source, memory_reader.Filter("all")):
                conflicts.reconcile(target, memory, memory_writer.history(source, memory.id))
            if purged := purge.purged_ids(source) + purge.purged_ids(target):
                purge.purge(target, purged)
            target.run(
                """UPDATE main.observations AS kept SET embedding = old.embedding
                FROM other.observations AS old WHERE old.id = kept.id AND old.body = kept.body
                AND old.embedding IS NOT NULL"""
            )
            if not target.noted(merged):
                _add_other_tables(target)
                target.note(merged, 1)
    finally:
        target.run("DETACH other")


def _add_other_tables(target: Store) -> None:
    for table in (*_ADDED, *_RENUMBERED):
        names = [row[1] for row in target.rows(f"PRAGMA main.table_info({table})")]
        names = [name for name in names if name != _RENUMBERED.get(table)]
        values = ", ".join("?" if name == "project_id" else name for name in names)
        target.run(
            f"INSERT OR IGNORE INTO main.{table} ({', '.join(names)})"
            f" SELECT {values} FROM other.{table}",
            *([target.project_id] if "project_id" in names else []),
        )
    for statement in _COUNTERS:
        target.run(statement, target.project_id)
