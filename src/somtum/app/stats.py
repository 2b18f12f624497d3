"""The original Somtum's statistics, and ours after them."""

from collections import defaultdict
from typing import Any

from somtum.store import cached_answers, memory_reader, statistics
from somtum.store.workspace import Workspace


def of(workspace: Workspace, since: int | None = None) -> dict[str, Any]:
    """`since` narrows what is counted by event: the ledger, injections, false hits and tokens."""
    store = workspace.store
    ledger = defaultdict(lambda: {"events": 0, "tokens": 0}, statistics.ledger(store, since or 0))
    gate = {name: ledger[f"file_gate_{name}"] for name in ("denied", "summary", "reread")}
    gate_net = gate["denied"]["tokens"] - gate["summary"]["tokens"] - gate["reread"]["tokens"]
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
                name: ledger[name]
                for name in ("extraction", "extraction_skipped", "file_summary", "injection")
            },
            "file_gate": {**gate, "net_tokens": gate_net},
            "overhead_tokens": sum(
                ledger[name]["tokens"] for name in ("extraction", "file_summary", "injection")
            ),
        },
        "tokens_saved_estimated": saved,
        "tokens_spent_estimated": spent,
        "net_estimated": saved - spent,
        "breakeven_ratio_estimated": round(saved / spent, 2) if spent else None,
        "injections": ledger["injection"]["events"],
        "cache_hints": ledger["cache_hint"]["events"],
        "cache_answers": ledger["cache_answer"]["events"],
        "cache_false_hits": ledger["cache_false_hit"]["events"],
        "tokens_injected_estimated": ledger["injection"]["tokens"],
        "tokens_spent_measured": ledger["extraction"]["tokens"],
        # A hint still calls the model, and a false hit is asked again, so neither is a saving.
        "tokens_avoided_measured": max(
            ledger["cache_answer"]["tokens"] - ledger["cache_false_hit"]["tokens"], 0
        ),
        "tokens_avoided_by_gating_estimated": gate_net,
    }
