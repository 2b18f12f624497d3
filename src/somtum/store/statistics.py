"""Counts and sums over a store."""

from typing import Any

from somtum.core.memory import KINDS
from somtum.store import memory_reader
from somtum.store.database import Store
from somtum.store.memory_reader import Filter


def by_kind(store: Store) -> dict[str, int]:
    sql = "SELECT kind, count(*) FROM observations WHERE +deleted_at IS NULL GROUP BY +kind"
    return dict.fromkeys(KINDS, 0) | dict(store.rows(sql))


def recorded_estimates(store: Store) -> tuple[int, int]:
    """The tokens saved and spent that the original Somtum put on its memories."""
    sql = "SELECT total(tokens_saved), total(tokens_spent) FROM observations WHERE +deleted_at IS NULL"
    saved, spent = store.rows(sql)[0]
    return int(saved), int(spent)


def ledger(store: Store, since: int) -> dict[str, dict[str, int]]:
    sql = (
        "SELECT event, count(*), sum(tokens) FROM token_ledger WHERE created_at >= ? GROUP BY event"
    )
    return {
        event: {"events": events, "tokens": tokens}
        for event, events, tokens in store.rows(sql, since)
    }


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


def conversations(store: Store, limit: int, offset: int) -> list[dict[str, Any]]:
    names = ("session_id", "ended_at", "count", "source", "branch")
    sql = f"""SELECT session_id, max(created_at), count(*), source, git_branch FROM observations
        WHERE {Filter().sql} GROUP BY session_id ORDER BY 2 DESC LIMIT ? OFFSET ?"""
    return [dict(zip(names, row, strict=True)) for row in store.rows(sql, limit, offset)]


def daily(store: Store, start: int, days: int) -> dict[str, list[int]]:
    sources = {
        "memories": "count(*) FROM observations WHERE +deleted_at IS NULL",
        "injections": "count(*) FROM token_ledger WHERE event = 'injection'",
        "cache_hits": "count(*) FROM token_ledger WHERE event IN ('cache_hint', 'cache_answer')",
        "tokens_injected": "sum(tokens) FROM token_ledger WHERE event = 'injection'",
        "tokens_spent": "sum(tokens) FROM token_ledger WHERE event = 'extraction'",
        "tokens_avoided": "sum(tokens * iif(event = 'cache_answer', 1, -1)) FROM token_ledger"
        " WHERE event IN ('cache_answer', 'cache_false_hit')",
    }
    series = {}
    for name, source in sources.items():
        by_day = dict(
            store.rows(
                f"SELECT (created_at - ?1) / 86400000, {source} AND created_at >= ?1 GROUP BY 1",
                start,
            )
        )
        series[name] = [max(by_day.get(day, 0), 0) for day in range(days)]
    return series


def most_named_files(store: Store, limit: int) -> list[tuple[str, int, list[str]]]:
    """Each file, how many live memories name it, and the newest ten of their ids."""
    rows = store.rows(
        """SELECT key, count(*) FROM lookups WHERE key > 'file:' AND key < 'file;'
        AND doc NOT IN (SELECT rowid FROM observations WHERE superseded_by IS NOT NULL)
        GROUP BY key ORDER BY 2 DESC, 1 LIMIT ?""",
        limit,
    )
    return [
        (
            key[5:],
            count,
            [found.id for found in memory_reader.looked_up(store, [key], 10) if found.live],
        )
        for key, count in rows
    ]
