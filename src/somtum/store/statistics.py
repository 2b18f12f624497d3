"""Counts and sums over a store."""

from collections import Counter
from typing import Any

from somtum.core.records.memory import KINDS
from somtum.store import memory_reader, named_files
from somtum.store.database import Store
from somtum.store.memory_reader import Filter

# In every time zone, midnight falls on a quarter of an hour.
_QUARTER_HOUR = 900_000


def by_kind(store: Store, state: str = "kept") -> dict[str, int]:
    sql = f"SELECT kind, count(*) FROM observations WHERE {Filter(state).sql} GROUP BY +kind"
    return dict.fromkeys(KINDS, 0) | dict(store.rows(sql))


def recorded_estimates(store: Store) -> tuple[int, int]:
    """The tokens saved and spent that the original Somtum put on its memories."""
    sql = "SELECT total(tokens_saved), total(tokens_spent) FROM observations WHERE +deleted_at IS NULL"
    saved, spent = store.rows(sql)[0]
    return int(saved), int(spent)


def ledger_over_time(store: Store, since: int) -> list[tuple[int, str, int, int]]:
    """For each event and quarter of an hour: its first time, the event, its number and its tokens."""
    sql = f"""SELECT min(created_at), event, count(*), sum(tokens) FROM token_ledger
        WHERE created_at >= ? GROUP BY created_at / {_QUARTER_HOUR}, event"""
    return store.rows(sql, since)


def new_memories_over_time(store: Store, since: int) -> list[tuple[int, int]]:
    """For each quarter of an hour: the time of its first live memory, and their number."""
    sql = f"""SELECT min(created_at), count(*) FROM observations
        WHERE created_at >= ? AND {Filter().sql} GROUP BY created_at / {_QUARTER_HOUR}"""
    return store.rows(sql, since)


def cache_counts(store: Store) -> tuple[int, int]:
    hits, misses = store.rows("SELECT total(hit_count), total(miss_count) FROM cache_hit_stats")[0]
    return int(hits), int(misses)


def searches(store: Store) -> list[dict[str, Any]]:
    names = ("strategy", "call_count", "last_called_at")
    rows = store.rows(f"SELECT {', '.join(names)} FROM retrieval_stats ORDER BY call_count DESC")
    return [dict(zip(names, row, strict=True)) for row in rows]


def repeated_in(store: Store, memory_id: str) -> list[str]:
    """The conversations that said a memory again."""
    return store.column("SELECT session_id FROM repeats WHERE of = ?", memory_id)


def most_named_files(store: Store, limit: int) -> list[tuple[str, int, list[str]]]:
    """Each file, how many live memories name it, and the newest ten of their ids."""
    found = []
    for file, count in Counter(named_files.counts(store)).most_common(limit):
        newest = memory_reader.looked_up(store, [f"file:{file}"], 10)
        found.append((file, count, [each.id for each in newest if each.live]))
    return found
