"""The memories of some stores, as a body of text to rank."""

from collections.abc import Iterator, Sequence

from somtum.core.project import Project
from somtum.core.records.memory import Memory
from somtum.recall.nearness import Nearness
from somtum.recall.query import Query
from somtum.recall.ranking import Hit, saturation
from somtum.store import memory_reader
from somtum.store.database import Store
from somtum.store.index import keywords
from somtum.store.index.keywords import Indexed
from somtum.store.memory_reader import Filter

_FEWEST_CANDIDATES, _MOST_SCANNED = 30, 5_000
# Scoring every memory that holds a common term would cost more than the rest of a hook.
_POSTINGS = 600
# Commoner terms help to choose among those, and FTS5 reads all their holders to do so.
_OTHER_POSTINGS, _ALWAYS_SCORED = 4_000, 5


def _by_words(query: Query, memory: Memory, row: Indexed) -> Hit[Memory]:
    _, head, body, paths = row
    # A word of the title counts twice.
    words = f"{head} {head} {body} {paths}".split(" ")
    length = (len(words) - head.count(" ") - 1) / query.memory_length
    times_of = {term: words.count(term) for term in query.weights.keys() & words}
    for prefix in query.prefixes:
        times_of[prefix] = sum(word.startswith(prefix[:-1]) for word in words)
    held = list(filter(times_of.get, query.weights))
    return Hit(
        item=memory,
        bm25=sum(query.weights[term] * saturation(times_of[term], length) for term in held),
        covered=query.weight_of(held),
        matched=query.words_of(held),
    )


class Memories:
    meaning_share = 0.55

    def __init__(
        self, project: Project, stores: Sequence[Store], wanted: Filter | None = None
    ) -> None:
        self.stores, self.wanted, self._workspace = stores, wanted or Filter(), project.workspace

    def _best_by_words(self, store: Store, query: Query, limit: int) -> list[int]:
        wanted = self.wanted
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

    def _of_store(
        self, store: Store, query: Query, limit: int, meaning: Nearness | None
    ) -> Iterator[Hit[Memory]]:
        docs, near = self._best_by_words(store, query, limit), {}
        if meaning:
            among = memory_reader.docs(store, self.wanted) if self.wanted.narrows else None
            near = meaning.nearest(store, "memories", query.text, limit, among, docs)
        rows = keywords.indexed(store, list({*docs, *near}), self.wanted)
        loaded = memory_reader.by_doc(store, [row[0] for row in rows])
        for row in rows:
            if (memory := loaded.get(row[0])) and memory.holds_in(self._workspace):
                yield _by_words(query, memory, row).measured(near.get(row[0]))

    def hits(self, query: Query, limit: int, meaning: Nearness | None) -> list[Hit[Memory]]:
        return [
            hit
            for store in filter(keywords.has_memories, self.stores)
            for hit in self._of_store(store, query, max(2 * limit, _FEWEST_CANDIDATES), meaning)
        ]

    def named(self, text: str) -> list[Memory]:
        from somtum.recall import by_id

        return [
            memory
            for store in self.stores
            for memory in by_id.memories_named([store], text)
            if memory_reader.is_wanted(store, memory, self.wanted)
        ]

    def holding(self, letters: str) -> Iterator[tuple[Memory, str]]:
        for store in self.stores:
            for memory in memory_reader.newest(
                store, self.wanted.containing(letters), _MOST_SCANNED
            ):
                if memory.holds_in(self._workspace):
                    yield memory, f"{memory.title} {memory.body}"
