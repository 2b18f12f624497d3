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
    from somtum.recall.embedding.vector_index import Meaning
    from somtum.recall.query import Query
    from somtum.store.database import Store
    from somtum.store.index.keywords import Indexed
    from somtum.store.memory_reader import Filter

_K1, _B = 1.2, 0.75
_FEWEST_CANDIDATES = 30
# Scoring every memory that holds a common term would cost more than the rest of a hook.
_POSTINGS = 600
# Commoner terms help to choose among those, and FTS5 reads all their holders to do so.
_OTHER_POSTINGS, _ALWAYS_SCORED = 4_000, 5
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
    _, head, body, paths = row
    # A word of the title counts twice.
    words = f"{head} {head} {body} {paths}".split(" ")
    length = len(words) - head.count(" ") - 1
    damping = _K1 * (1 - _B + _B * length / query.memory_length)
    times_of = {term: words.count(term) for term in query.weights.keys() & words}
    for prefix in query.prefixes:
        times_of[prefix] = sum(word.startswith(prefix[:-1]) for word in words)
    bm25 = covered = 0.0
    matched = []
    for term in filter(times_of.get, query.weights):
        weight, times = query.weights[term], times_of[term]
        bm25 += weight * times * (_K1 + 1) / (times + damping)
        covered += weight
        matched.append(query.word_of[term])
    return Hit(bm25=bm25, covered=covered, matched=matched)


def score_across(query: Query, hit: Hit, covered: float) -> float:
    """Only the query's words that the store knows, such as names from the code, could be shared."""
    by_words = covered / (sum(query.weights.values()) + query.unit)
    return by_words + _MEANING_SHARE_ACROSS * ((hit.centred or 0) - by_words)


def _best_by_words(store: Store, query: Query, wanted: Filter, limit: int) -> list[int]:
    budget = query.memories * 99 if wanted.narrows else max(_POSTINGS, query.memories // 40)
    required, others = query.split_by_cost(query.in_memories, budget)
    if not required:
        return []
    affordable = query.split_by_cost(query.in_memories, budget + _OTHER_POSTINGS)[0]
    scored = others[: max(len(affordable), _ALWAYS_SCORED) - len(required)]
    docs = keywords.best(store, required, scored, wanted, limit)
    if others and len(docs) < limit:
        return keywords.best(store, required + others, [], wanted, limit)
    return docs


class _Candidates:
    """One store's. Those that share the query's words are found at once."""

    def __init__(
        self, store: Store, query: Query, wanted: Filter, limit: int, meaning: Meaning | None
    ) -> None:
        self.store, self._query, self._wanted, self._limit = store, query, wanted, limit
        self._near = meaning.closeness(store, query.text) if meaning else None
        self.hits: dict[int, Hit] = {}
        self._add(_best_by_words(store, query, wanted, limit))

    def _add(self, docs: list[int]) -> None:
        if new := [doc for doc in docs if doc not in self.hits]:
            for row in keywords.indexed(self.store, new, self._wanted):
                self.hits[row[0]] = _by_words(self._query, row)

    def add_meaning(self) -> None:
        if not (near := self._near):
            return
        among = memory_reader.docs(self.store, self._wanted) if self._wanted.narrows else None
        self._add(near.nearest(near.MEMORIES, self._limit, among, also_measured=list(self.hits)))
        cosines = near.of(near.MEMORIES, list(self.hits))
        for doc, hit in self.hits.items():
            hit.cosine, hit.centred = cosines.get(doc, (None, None))
            hit.is_across = near.is_across(near.MEMORIES, doc)


class MemoryRanking:
    """Making one searches by words, while the model reads the query in a thread of its own."""

    def __init__(
        self,
        stores: Sequence[Store],
        query: Query,
        wanted: Filter,
        limit: int,
        meaning: Meaning | None = None,
    ) -> None:
        self._query, self._limit = query, limit
        self._candidates = [
            _Candidates(store, query, wanted, max(2 * limit, _FEWEST_CANDIDATES), meaning)
            for store in filter(keywords.has_memories, stores)
        ]

    def _score(self, hits: list[Hit], meaning_share: float) -> None:
        query = self._query
        scale = max([query.total, 1e-9, *(hit.bm25 for hit in hits)])
        by_coverage = _COVERAGE_SHARE if query.gram_size == 2 and not query.is_latin else 0
        for hit in hits:
            hit.score = (hit.bm25 + by_coverage * (hit.covered - hit.bm25)) / scale
            if hit.is_across:
                hit.score = score_across(query, hit, hit.covered)
            elif hit.centred is not None:
                hit.score += meaning_share * (hit.centred - hit.score)

    def best(self, meaning_share: float = _MEANING_SHARE) -> list[Hit]:
        """The best `limit` memories, best first. A score near 1 is a match of everything."""
        found = []
        for each in self._candidates:
            each.add_meaning()
            found += [(hit, each.store, doc) for doc, hit in each.hits.items()]
        self._score([hit for hit, _, _ in found], meaning_share)
        found.sort(key=lambda each: (each[0].score, each[2]), reverse=True)
        del found[self._limit :]
        loaded = {
            store: memory_reader.by_doc(store, [doc for _, holder, doc in found if holder is store])
            for store in {holder for _, holder, _ in found}
        }
        return [
            hit.replace(memory=loaded[store][doc])
            for hit, store, doc in found
            if doc in loaded[store]
        ]
