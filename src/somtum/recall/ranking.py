"""Ordering memories by their words and, where a model is at hand, their meaning."""

from __future__ import annotations

from somtum.core.light_dataclass import Record
from somtum.core.memory import TITLE_UNITS, Memory
from somtum.core.text import strings
from somtum.store import memory_reader
from somtum.store.index import keywords

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from somtum.core.journal import Passage
    from somtum.recall.embedding.vector_index import Closeness, Meaning
    from somtum.recall.query import Query
    from somtum.store.database import Store
    from somtum.store.index.keywords import Indexed
    from somtum.store.memory_reader import Filter

_K1, _B = 1.2, 0.75
_FEWEST_CANDIDATES = 30
# Scoring every memory that holds a common term would cost more than the rest of a hook.
_POSTINGS = 600
# With ideographs, holding more of the query's grams says more than repeating a few of them.
_COVERAGE_SHARE = 0.7
_MEANING_SHARE, _MEANING_SHARE_ACROSS = 0.55, 0.65


class Hit(Record):
    # Loaded only for the hits that ranking keeps.
    memory: Memory = Memory(id="", title="", created_at=0)
    passage: Passage | None = None
    score: float = 0.0
    # BM25, and the part of it that merely holding the terms earns.
    bm25: float = 0.0
    covered: float = 0.0
    matched: Sequence[str] = ()
    # The cosine with the query, and the same measured from the store's centre.
    cosine: float | None = None
    centred: float | None = None
    # It is in another language than the query, so they share few words however alike they are.
    is_across: bool = False
    # Hits of one piece of work share this. It is empty for a memory that has no turn in the journal.
    work: str = ""
    # The weight of the query's terms that those hits hold between them, and the conversation's.
    covered_by_work: float = 0.0
    covered_by_conversation: float = 0.0
    confidence: float = 1.0
    # A caution that goes wherever the memory is shown.
    label: str = ""
    # Why it is not injected.
    held_back: str = ""

    @property
    def id(self) -> str:
        return (self.passage or self.memory).id

    @property
    def short_id(self) -> str:
        return (self.passage or self.memory).short_id

    @property
    def conversation(self) -> str:
        return self.passage.turn.conversation if self.passage else self.memory.session_id

    @property
    def title(self) -> str:
        """A passage has none, so its first words serve."""
        if self.passage:
            return strings.shorten(strings.one_line(self.passage.text), TITLE_UNITS)
        return self.memory.title


def _by_words(query: Query, row: Indexed) -> Hit:
    # Doubled spaces let neighbouring occurrences be counted apart.
    head, rest = (f" {part.replace(' ', '  ')} " for part in (row[1], f"{row[2]} {row[3]}"))
    length = max((head.count(" ") + rest.count(" ")) // 2, 1)
    damping = _K1 * (1 - _B + _B * length / query.memory_length)
    bm25 = covered = 0.0
    matched = []
    for term, weight in query.weights.items():
        needle = f" {term[:-1]}" if term[-1] == "*" else f" {term} "
        if times := 2 * head.count(needle) + rest.count(needle):
            bm25 += weight * times * (_K1 + 1) / (times + damping)
            covered += weight
            matched.append(query.word_of[term])
    return Hit(bm25=bm25, covered=covered, matched=matched)


def score_across(query: Query, hit: Hit, covered: float) -> float:
    """Only the query's words that the store knows, such as names from the code, could be shared."""
    by_words = covered / (sum(query.weights.values()) + query.unit)
    return by_words + _MEANING_SHARE_ACROSS * ((hit.centred or 0) - by_words)


def _candidates(
    store: Store, query: Query, wanted: Filter, limit: int, near: Closeness | None
) -> list[int]:
    docs = []
    budget = query.memories * 99 if wanted.narrows else max(_POSTINGS, query.memories // 40)
    required, others = query.split_by_cost(query.in_memories, budget)
    if required:
        docs = keywords.best(store, required, others, wanted, limit)
        if others and len(docs) < limit:
            docs = keywords.best(store, required + others, [], wanted, limit)
    if near:
        docs += near.nearest(
            near.MEMORIES, limit, memory_reader.docs(store, wanted) if wanted.narrows else None
        )
    return docs


def rank(
    stores: Sequence[Store],
    query: Query,
    wanted: Filter,
    limit: int,
    meaning: Meaning | None = None,
    meaning_share: float = _MEANING_SHARE,
) -> list[Hit]:
    """The best `limit` memories, best first. A score near 1 is a match of everything."""
    found: list[tuple[Hit, Store, int]] = []
    for store in filter(keywords.has_memories, stores):
        near = meaning.closeness(store, query.text) if meaning else None
        docs = _candidates(store, query, wanted, max(2 * limit, _FEWEST_CANDIDATES), near)
        cosines = near.of(near.MEMORIES, docs) if near else {}
        for row in keywords.indexed(store, docs, wanted) if docs else ():
            hit = _by_words(query, row)
            hit.cosine, hit.centred = cosines.get(row[0], (None, None))
            hit.is_across = bool(near and near.is_across(near.MEMORIES, row[0]))
            found.append((hit, store, row[0]))
    scale = max([query.total, 1e-9, *(hit.bm25 for hit, *_ in found)])
    by_coverage = _COVERAGE_SHARE if query.gram_size == 2 and not query.is_latin else 0
    for hit, _, _ in found:
        hit.score = (hit.bm25 + by_coverage * (hit.covered - hit.bm25)) / scale
        if hit.is_across:
            hit.score = score_across(query, hit, hit.covered)
        elif hit.centred is not None:
            hit.score += meaning_share * (hit.centred - hit.score)
    found.sort(key=lambda each: (each[0].score, each[2]), reverse=True)
    del found[limit:]
    loaded = {
        store: memory_reader.by_doc(store, [doc for _, holder, doc in found if holder is store])
        for store in {holder for _, holder, _ in found}
    }
    return [
        hit.replace(memory=loaded[store][doc]) for hit, store, doc in found if doc in loaded[store]
    ]
