"""Explicit search, which finds outdated memories too and labels them."""

from __future__ import annotations

from dataclasses import dataclass

from somtum.core.config.keys import STRATEGIES
from somtum.core.errors import InputError
from somtum.core.text import strings
from somtum.core.text.tokenizer import gram_size
from somtum.recall import monorepo
from somtum.recall.freshness import Freshness
from somtum.recall.query import Query
from somtum.recall.ranking import Hit, rank
from somtum.store.memory_reader import Filter
from somtum.store.workspace import Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from somtum.recall.embedding.vector_index import Meaning

MOST_RESULTS = 1_000
# Unrelated texts seldom come closer than this.
_RELATED = 0.27
_WORD_LETTERS = 10


@dataclass
class Results:
    hits: list[Hit]
    # The strategy that served the search, and the one that was asked for.
    strategy: str
    requested: str


def _is_a_match(query: Query, hit: Hit, strategy: str) -> bool:
    close = (hit.cosine or 0) >= _RELATED
    if strategy == "embeddings":
        return close
    if len(query.text) <= _WORD_LETTERS and all(gram_size(letter) == 3 for letter in query.text):
        # In Thai, a gram or two in common is only part of another word.
        return hit.covered > 0.5 * query.total or 2 * len(hit.matched) > len(query.word_of)
    return close or bool(hit.matched)


def search(
    workspace: Workspace,
    words: str,
    *,
    limit: int | None = None,
    strategy: str | None = None,
    wanted: Filter | None = None,
    meaning: Meaning | None = None,
) -> Results:
    requested = strategy or workspace.settings.retrieval_strategy
    if requested not in STRATEGIES:
        raise InputError(f"{requested!r} is not a strategy. Choose from: {', '.join(STRATEGIES)}.")
    limit = min(workspace.settings.retrieval_k if limit is None else limit, MOST_RESULTS)
    if limit < 1:
        raise InputError("The number of results must be 1 or more.")
    strategy = "bm25" if meaning is None else "hybrid" if requested == "index" else requested
    stores = [workspace.store, workspace.global_store]
    query, wanted = Query(strings.well_formed(words), stores), wanted or Filter("kept")
    if not query.word_of:
        hits = []
    elif strategy == "embeddings":
        hits = rank(stores, query, wanted, 2 * limit + 10, meaning, meaning_share=1)
    else:
        by_meaning = strategy == "hybrid" and query.is_latin
        hits = rank(stores, query, wanted, 2 * limit + 10, meaning if by_meaning else None)
    hits = monorepo.own_first(
        workspace.project, [hit for hit in hits if _is_a_match(query, hit, strategy)]
    )
    hits = sorted(hits[:limit], key=lambda hit: not hit.memory.live)
    freshness = Freshness(workspace.project, timeout=5)
    for hit in hits:
        hit.label = freshness.of(hit.memory)[0]
    return Results(hits, strategy, requested)
