"""Ordering passages by their words, their turn's words and, where a model is loaded, their meaning."""

from __future__ import annotations

from somtum.recall.ranking import Hit, score_across
from somtum.store.index import keywords
from somtum.store.journal import passages

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable

    from somtum.core.journal import Passage
    from somtum.recall.embedding.vector_index import Meaning
    from somtum.recall.query import Query
    from somtum.store.database import Store
    from somtum.store.journal.passages import PassageFilter

_POSTINGS = 3_000
MEANING_SHARE = 0.48
# A question's words are often spread over a turn and its conversation, while one passage answers.
_OWN_SHARE, _WORK_SHARE, _CONVERSATION_SHARE = 0.25, 0.45, 0.3
_WITH_NEIGHBOURS = 6


def _hits(query: Query, found: Collection[Passage]) -> dict[int, Hit]:
    hits = {}
    for passage, held in zip(found, query.terms_in([each.text for each in found]), strict=True):
        matched = list(filter(held.__contains__, query.weights))
        covered = sum(map(query.weights.__getitem__, matched))
        hits[passage.doc] = Hit(
            passage=passage,
            work=passage.turn.id,
            bm25=covered,
            covered=covered,
            matched=list(map(query.word_of.__getitem__, matched)),
        )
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


class PassageRanking:
    """Making one searches by words, while the model reads the query in a thread of its own."""

    def __init__(
        self,
        store: Store,
        query: Query,
        wanted: PassageFilter,
        limit: int,
        meaning: Meaning | None = None,
        *,
        without: Collection[int] = (),
    ) -> None:
        self._store, self._query, self._wanted = store, query, wanted
        self._limit, self._without = limit, without
        self._spare = limit + min(len(without), 10 * limit)
        self._near = meaning.closeness(store, query.text) if meaning else None
        self._hits: dict[int, Hit] = {}
        budget = query.passages * 99 if wanted.narrows else _POSTINGS
        if rare := query.split_by_cost(query.in_passages, budget)[0]:
            weights = {term: query.weights[term] for term in rare}
            self._add_best(keywords.best_passages(store, weights, self._spare, wanted))

    def _read(self, docs: Iterable[int]) -> Collection[Passage]:
        new = [doc for doc in docs if doc not in self._hits]
        return passages.by_doc(self._store, new, self._wanted).values() if new else ()

    def _add_best(self, docs: list[int]) -> None:
        best = [doc for doc in docs if doc not in self._without][: self._limit]
        self._hits |= _hits(self._query, self._read(best))

    def _add_neighbours(self, hits: list[Hit]) -> None:
        work_beside = {
            hit.passage.doc + step: hit.work for hit in hits for step in (-1, 1) if hit.passage
        }
        found = [each for each in self._read(work_beside) if each.turn.id == work_beside[each.doc]]
        self._hits |= _hits(self._query, found)

    def _scored(self, meaning_share: float) -> list[Hit]:
        if near := self._near:
            for doc, cosines in near.of(near.PASSAGES, list(self._hits)).items():
                hit = self._hits[doc]
                hit.cosine, hit.centred = cosines
                hit.is_across = near.is_across(near.PASSAGES, doc)
        return scored_together(self._query, list(self._hits.values()), meaning_share)

    def best(self, meaning_share: float = MEANING_SHARE) -> list[Hit]:
        """The best `limit` by words, as many by meaning, and the neighbours of the very best."""
        if near := self._near:
            among = passages.docs(self._store, self._wanted) if self._wanted.narrows else None
            self._add_best(
                near.nearest(near.PASSAGES, self._spare, among, also_measured=list(self._hits))
            )
        self._add_neighbours(self._scored(meaning_share)[:_WITH_NEIGHBOURS])
        return self._scored(meaning_share)
