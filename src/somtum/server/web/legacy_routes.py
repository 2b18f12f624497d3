"""The original Somtum's routes, in its shapes."""

from itertools import combinations, islice
from typing import Any

from somtum.app import memories, search
from somtum.app.reports import stats
from somtum.core.records.memory import Memory
from somtum.server.web.request import Handler, WebCall


def _observation(call: WebCall, memory: Memory) -> dict[str, Any]:
    vector = memories.original_vector(call.workspace, memory)
    return {
        **memory.fields(),
        "embedding": {"type": "Buffer", "data": list(vector)} if vector else None,
    }


def _node(memory: Memory) -> dict[str, str]:
    label = memory.title if len(memory.title) <= 30 else memory.title[:27] + "..."
    return {"id": memory.id, "label": label, "kind": memory.kind, "title": memory.title}


def data(call: WebCall) -> object:
    """Every live memory, with totals and a graph."""
    live = search.newest(call.workspace, search.Criteria("live"), everywhere=call.is_global)
    saved, spent = stats.recorded_estimates(call.store)
    edges = (
        {"from": one.id, "to": other.id}
        for one, other in combinations(live[:200], 2)
        if set(one.files) & set(other.files) or set(one.tags) & set(other.tags)
    )
    return {
        "stats": {
            "projectId": call.store.project_id,
            "memories": len(live),
            "tokensSaved": saved,
            "tokensSpent": spent,
        },
        "memories": [_observation(call, memory) for memory in live],
        "graph": {
            "nodes": [_node(memory) for memory in live[:200]],
            "edges": list(islice(edges, 500)),
        },
    }


def full_stats(call: WebCall) -> object:
    """Counts by kind and file, searches and cache hits."""
    found = stats.of(call.workspace)
    return {
        "kindBreakdown": found["by_kind"],
        "topFiles": stats.top_files(call.store),
        "retrieval": found["retrieval_by_strategy"],
        "cache": {
            "hit_count": found["cache_hits"],
            "miss_count": found["cache_misses"],
            "hit_rate": found["cache_hit_rate"],
            "entry_count": found["cache_entries"],
        },
    }


def find(call: WebCall) -> object:
    """Search. Takes `q`, `k` and `strategy`."""
    found = search.find(
        call.workspace,
        call.given.get("q", ""),
        search.Criteria("live"),
        limit=call.number("k", 8, 1, 50),
        strategy=call.given.get("strategy") or "bm25",
        meaning_source=call.resident.meaning,
    )
    results = [
        {
            "id": hit.item.id,
            "score": hit.score,
            "observation": _observation(call, hit.item),
            "source": found.strategy,
        }
        for hit in found.hits
    ]
    return {"results": results, "strategy": found.strategy}


def forget(call: WebCall) -> object:
    """Forget a memory."""
    memory = memories.find_kept(call.workspace, call.given["id"])
    return {"ok": bool(memory and memories.forget(call.workspace, memory))}


ROUTES: list[tuple[str, str, Handler]] = [
    ("GET", "/api/data", data),
    ("GET", "/api/stats/full", full_stats),
    ("GET", "/api/search", find),
    ("DELETE", "/api/memories/{id:path}", forget),
]
