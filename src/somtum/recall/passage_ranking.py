"""Ordering passages by their words, their turn's words and, where a model is loaded, their meaning."""

from __future__ import annotations

from somtum.recall.ranking import Hit, score_across
from somtum.store.index import keywords
from somtum.store.journal import passages

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection

    from somtum.core.journal import Passage
    from somtum.recall.embedding.vector_index import Closeness, Meaning
    from somtum.recall.query import Query
    from somtum.store.database import Store
    from somtum.store.journal.passages import PassageFilter

_POSTINGS = 3_000
MEANING_SHARE = 0.48
# A question's words are often spread over a turn and its conversation, while one passage answers.
_OWN_SHARE, _WORK_SHARE, _CONVERSATION_SHARE = 0.25, 0.45, 0.3
_WITH_NEIGHBOURS = 6


def _hits(query: Query, found: Collection[Passage], near: Closeness | None) -> list[Hit]:
    cosines = near.of(near.PASSAGES, [each.doc for each in found]) if near else {}
    hits = []
    for passage, held in zip(found, query.terms_in([each.text for each in found]), strict=True):
        matched = [term for term in query.weights if term in held]
        covered = sum(query.weights[term] for term in matched)
        hit = Hit(
            passage=passage,
            work=passage.turn.id,
            bm25=covered,
            covered=covered,
            matched=[query.word_of[term] for term in matched],
        )
        hit.cosine, hit.centred = cosines.get(passage.doc, (None, None))
        hit.is_across = bool(near and near.is_across(near.PASSAGES, passage.doc))
        hits.append(hit)
    return hits


def _covered_by(query: Query, hits: list[Hit], group: Callable[[Hit], str]) -> dict[str, float]:
    """For each group, the weight of the terms that its hits hold between them."""
    words: dict[str, set[str]] = {}
    for hit in hits:
        words.setdefault(group(hit), set()).update(hit.matched)
    weight_of = {query.word_of[term]: weight for term, weight in query.weights.items()}
    return {key: sum(map(weight_of.__getitem__, held)) for key, held in words.items()}


def scored_together(query: Query, hits: list[Hit], meaning_share: float) -> list[Hit]:
    """Best first, each scored with the other hits of its piece of work and of its conversation."""
    by_work = _covered_by(query, hits, lambda hit: hit.work)
    by_conversation = _covered_by(query, hits, lambda hit: hit.conversation)
    by_meaning = any(hit.centred is not None for hit in hits)
    for hit in hits:
        hit.covered_by_work = by_work[hit.work]
        hit.covered_by_conversation = by_conversation[hit.conversation]
        covered = (
            _OWN_SHARE * hit.covered
            + _WORK_SHARE * hit.covered_by_work
            + _CONVERSATION_SHARE * hit.covered_by_conversation
        )
        hit.score = covered / (query.total or 1)
        if hit.is_across:
            hit.score = score_across(query, hit, covered)
        elif by_meaning:
            hit.score += meaning_share * ((hit.centred or 0) - hit.score)
    return sorted(hits, key=lambda hit: (hit.score, hit.id), reverse=True)


def rank(
    store: Store,
    query: Query,
    wanted: PassageFilter,
    limit: int,
    meaning: Meaning | None = None,
    meaning_share: float = MEANING_SHARE,
    *,
    without: Collection[int] = (),
) -> list[Hit]:
    """The best `limit` by words, as many by meaning, and the neighbours of the very best."""
    near = meaning.closeness(store, query.text) if meaning else None
    budget = query.passages * 99 if wanted.narrows else _POSTINGS
    rare = {term: query.weights[term] for term in query.split_by_cost(query.in_passages, budget)[0]}
    spare = limit + min(len(without), 10 * limit)
    lists = [keywords.best_passages(store, rare, spare, wanted) if rare else []]
    if near:
        among = passages.docs(store, wanted) if wanted.narrows else None
        lists.append(near.nearest(near.PASSAGES, spare, among))
    docs = {doc for each in lists for doc in [doc for doc in each if doc not in without][:limit]}
    found = passages.by_doc(store, list(docs), wanted)
    hits = scored_together(query, _hits(query, found.values(), near), meaning_share)
    beside = {
        hit.passage.doc + step: hit.work
        for hit in hits[:_WITH_NEIGHBOURS]
        for step in (-1, 1)
        if hit.passage and hit.passage.doc + step not in docs
    }
    neighbours = passages.by_doc(store, list(beside), wanted).values()
    hits += _hits(query, [each for each in neighbours if each.turn.id == beside[each.doc]], near)
    return scored_together(query, hits, meaning_share)
