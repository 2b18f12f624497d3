"""The original Somtum's statistics, and ours after them."""

from typing import Any

from somtum.app.reports import figures
from somtum.store import cached_answers, memory_reader, statistics
from somtum.store.database import Store
from somtum.store.workspace import Workspace

# Those that could be taken for one of the figures.
_ORIGINAL_FIELDS = {
    "cache_hits": "Lookups that found an answer, hints included, over all time.",
    "net_estimated": "The original Somtum's own guess for its memories. See tokens_net_estimated.",
}


def of(workspace: Workspace, since: int | None = None) -> dict[str, Any]:
    """`since` narrows the ledger and the figures. The rest describes the whole store."""
    store = workspace.store
    (tally,) = figures.tallies(store, [since or 0])
    counted = {figure.name: figure.of(tally) for figure in figures.FIGURES}

    def entry(event: str) -> dict[str, int]:
        return {"events": tally.events[event], "tokens": tally.tokens[event]}

    gate = {name: entry(f"file_gate_{name}") for name in ("denied", "summary", "reread")}
    saved, spent = statistics.recorded_estimates(store)
    hits, misses = statistics.cache_counts(store)
    return {
        "project_id": workspace.project.id,
        "memories": memory_reader.count(store),
        "global_memories": memory_reader.count(workspace.global_store),
        "by_kind": statistics.by_kind(store),
        "cache_entries": cached_answers.count_usable(store),
        "cache_hits": hits,
        "cache_misses": misses,
        "cache_hit_rate": round(hits / (hits + misses), 3) if hits + misses else None,
        "retrieval_by_strategy": statistics.searches(store),
        "ledger": {
            **{
                name: entry(name)
                for name in ("extraction", "extraction_skipped", "file_summary", "injection")
            },
            "file_gate": {**gate, "net_tokens": counted["tokens_avoided_by_gating_estimated"]},
            "overhead_tokens": sum(
                tally.tokens[name] for name in ("extraction", "file_summary", "injection")
            ),
        },
        "tokens_saved_estimated": saved,
        "tokens_spent_estimated": spent,
        "net_estimated": saved - spent,
        "breakeven_ratio_estimated": round(saved / spent, 2) if spent else None,
        "since": since,
        **counted,
        "explanations": {figure.name: figure.explanation for figure in figures.FIGURES}
        | _ORIGINAL_FIELDS,
    }


def recorded_estimates(store: Store) -> tuple[int, int]:
    return statistics.recorded_estimates(store)


def top_files(store: Store) -> list[dict[str, Any]]:
    found = statistics.most_named_files(store, 20)
    return [{"file": file, "count": count, "ids": ids} for file, count, ids in found]
