"""A list of memories that can be paged to its end, with or without search words."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from somtum.app import memories, search
from somtum.app.runtime import embeddings
from somtum.core.records.memory import Memory
from somtum.core.text import phrases, strings, tokenizer
from somtum.recall import by_id
from somtum.recall.memory_corpus import Memories
from somtum.recall.query import Query
from somtum.recall.search import search as ranked_search
from somtum.store import memory_reader
from somtum.store.database import Store
from somtum.store.index import matching
from somtum.store.workspace import Workspace

_MOST_BY_MEANING = 20

# How the words matched: as an id, all of them, letter for letter, or only in part or by meaning.
Match = Literal["", "id", "words", "letters", "similar"]


@dataclass
class Page:
    total: int
    # Each memory with its caution.
    memories: list[tuple[Memory, str]]
    match: Match = ""
    # After the last of those with all the words: what else a search finds. Nothing acts on these.
    related: Sequence[Memory] = ()


@dataclass
class Listing:
    workspace: Workspace
    words: str
    criteria: search.Criteria
    # The global memories alone.
    everywhere: bool = False
    meaning_source: search.MeaningSource = embeddings.load_meaning

    def __post_init__(self) -> None:
        self._wanted = self.criteria.as_filter(self.workspace.project).quoting(self.words)
        self._is_quoted = bool(phrases.quoted_in(self.words))
        self.words = phrases.unquoted(strings.well_formed(self.words)).strip()

    def ids(self) -> list[str]:
        """Of all that match, in the list's order."""
        if self.words:
            return self._matching()[1]
        stores = search.stores_listed(self.workspace, self.criteria, self.everywhere)
        return [each for store in stores for each in memory_reader.ids(store, self._wanted)]

    def page(self, offset: int, limit: int) -> Page:
        workspace, criteria = self.workspace, self.criteria
        if not self.words:
            found = search.newest(workspace, criteria, limit, offset, everywhere=self.everywhere)
            total = search.count(workspace, criteria, everywhere=self.everywhere)
            return Page(total, [(memory, "") for memory in found])
        match, ids = self._matching()
        shown = ids[offset : offset + limit]
        loaded = {
            each.id: each for store in self._stores for each in memory_reader.with_ids(store, shown)
        }
        found = [loaded[each] for each in shown if each in loaded]
        cautions = memories.cautions(workspace, found)
        is_last = match == "words" and offset + limit >= len(ids) and len(ids) < _MOST_BY_MEANING
        related = [each for each in self._ranked() if each.id not in ids] if is_last else []
        return Page(len(ids), list(zip(found, cautions, strict=True)), match, related)

    @property
    def _stores(self) -> Sequence[Store]:
        return [self.workspace.global_store] if self.everywhere else self.workspace.stores

    def _matching(self) -> tuple[Match, list[str]]:
        """The strictest reading of the words that finds anything, since all of it may be acted on."""
        if named := by_id.memories_named(self._stores, self.words):
            return "id", [memory.id for memory in named]
        has_terms = tokenizer.words(self.words) and not by_id.is_whole_id(self.words)
        terms = list(Query(self.words, self._stores).word_of) if has_terms else []
        holding = self._wanted.containing(self.words)
        if found := self._holding(terms, every=True):
            exact = set(self._ids(holding) if " " in self.words else ())
            return "words", sorted(found, key=lambda each: each not in exact)
        if (found := self._ids(self._wanted if self._is_quoted else holding)) or not terms:
            return "letters", found
        # In a script without spaces, one term is a few letters, which prove nothing alone.
        whole_words = [term for term in terms if not tokenizer.gram_size(term[0])]
        found = [each.id for each in self._ranked()] + self._holding(whole_words, every=False)
        return "similar", list(dict.fromkeys(found))

    def _ids(self, wanted: memory_reader.Filter) -> list[str]:
        return [each for store in self._stores for each in memory_reader.ids(store, wanted)]

    def _holding(self, terms: Sequence[str], every: bool) -> list[str]:
        return [
            each
            for store in self._stores
            for each in matching.ids(store, terms, self._wanted, every=every)
        ]

    def _ranked(self) -> list[Memory]:
        """What every other interface finds."""
        meaning = search.meaning_for(self.workspace, None, self.meaning_source)
        corpus = Memories(self.workspace.project, self._stores, self._wanted)
        found = ranked_search(
            self.workspace, corpus, self.words, limit=_MOST_BY_MEANING, meaning=meaning
        )
        return [hit.item for hit in found.hits]
