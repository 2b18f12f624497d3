"""Ordering memories, passages or threads by their words and, where a model is at hand, their meaning."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar

from somtum.core.light_dataclass import Record
from somtum.core.records.journal import Passage, Thread
from somtum.core.records.memory import Memory
from somtum.recall.nearness import Closeness, Nearness

if TYPE_CHECKING:
    from somtum.recall.query import Query

Item = TypeVar("Item", bound=Memory | Passage | Thread, covariant=True)


class Corpus(Protocol[Item]):
    # How much meaning counts beside words.
    meaning_share: float

    def hits(self, query: Query, limit: int, meaning: Nearness | None) -> Sequence[Hit[Item]]:
        """The candidates for the best `limit`, measured but not scored."""


# With ideographs, holding more of the query's grams says more than repeating a few of them.
_COVERAGE_SHARE = 0.7
_MEANING_SHARE_ACROSS = 0.65
_K1, _B = 1.2, 0.75


class Hit(Record, Generic[Item]):
    item: Item
    score: float = 0.0
    # What its words earn, and the weight of the query's terms that it holds at all.
    bm25: float = 0.0
    covered: float = 0.0
    matched: Sequence[str] = ()
    # The cosine with the query, and the same measured from the store's centre.
    cosine: float | None = None
    centred: float | None = None
    # It is in another language than the query, so they share few words however alike they are.
    is_across: bool = False
    # Of a thread: the matched terms that name a subject, being neither everyday words nor in many threads.
    telling: Sequence[str] = ()
    # Of a thread: the centred cosine of each passage that was measured, by its row.
    nearness: Mapping[int, float] = {}
    # Of a thread: the best of those that is not the user's. A request resembles others of its form.
    answer_cosine: float = 0.0
    confidence: float = 1.0
    # Another window did it while this conversation was open.
    is_parallel: bool = False
    # It is told because it came back to the subject of another, however it matches the prompt.
    is_sequel: bool = False
    # A caution that goes wherever it is shown.
    label: str = ""
    # In a search across projects: the name of its own.
    project: str = ""
    # Why it is not injected.
    held_back: str = ""

    @property
    def id(self) -> str:
        return self.item.id

    def measured(self, closeness: Closeness | None) -> Hit[Item]:
        if closeness:
            self.cosine, self.centred, self.is_across = closeness
        return self


AnyHit = Hit[Any]


def saturation(times: int, relative_length: float) -> float:
    """What BM25 makes of a term that a text holds so many times. It is 1 for once, at average length."""
    return times * (_K1 + 1) / (times + _K1 * (1 - _B + _B * relative_length))


def rank(
    corpus: Corpus[Item],
    query: Query,
    limit: int,
    meaning: Nearness | None = None,
    by_meaning_alone: bool = False,
) -> list[Hit[Item]]:
    return scored(corpus, corpus.hits(query, limit, meaning), query, by_meaning_alone)[:limit]


def scored(
    corpus: Corpus[Item], hits: Sequence[Hit[Item]], query: Query, by_meaning_alone: bool = False
) -> list[Hit[Item]]:
    """Best first. A score near 1 is a match of everything."""
    scale = max([query.total, 1e-9, *(hit.bm25 for hit in hits)])
    by_coverage = _COVERAGE_SHARE if query.gram_size == 2 and not query.is_latin else 0
    meaning_share = 1 if by_meaning_alone else corpus.meaning_share
    for hit in hits:
        hit.score, share = (
            (hit.bm25 + by_coverage * (hit.covered - hit.bm25)) / scale,
            meaning_share,
        )
        if hit.is_across:
            # Only the query's words that the store knows, such as names from the code, could be shared.
            hit.score = hit.covered / (sum(query.weights.values()) + query.unit)
            share = max(share, _MEANING_SHARE_ACROSS)
        if hit.centred is not None:
            hit.score += share * (hit.centred - hit.score)
    return sorted(hits, key=lambda hit: (hit.score, hit.item.created_at, hit.id), reverse=True)
