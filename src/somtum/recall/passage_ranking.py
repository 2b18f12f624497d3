"""Ordering passages by their words, their turn's words and, where a model is loaded, their meaning."""

from __future__ import annotations

from somtum.recall.ranking import Hit
from somtum.store.index import keywords, vectors
from somtum.store.journal import passages

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from somtum.core.journal import Passage
    from somtum.recall.embedding.vector_index import Closeness, Meaning
    from somtum.recall.query import Query
    from somtum.store.database import Store
    from somtum.store.journal.passages import PassageFilter

_POSTINGS = 3_000
_MEANING_SHARE = 0.42
# A question's words are often spread over a turn, while only one passage of it answers.
_TURN_SHARE = 0.65


def _hits(query: Query, found: list[Passage], near: Closeness | None) -> list[Hit]:
    cosines = near.of(vectors.PASSAGES, [each.doc for each in found]) if near else {}
    hits = []
    for passage, terms in zip(found, query.terms_in([each.text for each in found]), strict=True):
        held = set(terms)
        matched = [term for term in query.weights if term in held]
        hit = Hit(
            passage=passage,
            covered=sum(query.weights[term] for term in matched),
            matched=[query.word_of[term] for term in matched],
            length=len(terms),
        )
        hit.cosine, hit.centred = cosines.get(passage.doc, (None, None))
        hits.append(hit)
    return hits


def _score(query: Query, hits: Iterable[Hit], meaning_share: float) -> None:
    by_turn: dict[int, list[Hit]] = {}
    for hit in hits:
        by_turn.setdefault(hit.passage.turn.key if hit.passage else 0, []).append(hit)
    for together in by_turn.values():
        words = {word for hit in together for word in hit.matched}
        in_turn = sum(query.weights[query.term_of[word]] for word in words)
        for hit in together:
            hit.score = (hit.covered + _TURN_SHARE * (in_turn - hit.covered)) / (query.total or 1)
            if meaning_share:
                hit.score += meaning_share * ((hit.centred or 0) - hit.score)


def rank(
    store: Store,
    query: Query,
    wanted: PassageFilter,
    limit: int,
    meaning: Meaning | None = None,
    meaning_share: float = _MEANING_SHARE,
) -> list[Hit]:
    """The best `limit` by words and as many by meaning, in one order."""
    near = meaning.closeness(store, query.text) if meaning else None
    budget = query.passages * 99 if wanted.narrows else _POSTINGS
    rare = {term: query.weights[term] for term in query.split_by_cost(query.in_passages, budget)[0]}
    docs = keywords.best_passages(store, rare, limit, wanted) if rare else []
    if near:
        among = passages.docs(store, wanted) if wanted.narrows else None
        docs += near.nearest(vectors.PASSAGES, limit, among)
    hits = _hits(query, list(passages.by_doc(store, docs, wanted).values()), near)
    _score(query, hits, meaning_share if near else 0)
    return sorted(hits, key=lambda hit: (hit.score, hit.passage and hit.passage.doc), reverse=True)
