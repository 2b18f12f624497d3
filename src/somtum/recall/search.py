"""Explicit search, which finds what is outdated too and labels it."""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import islice
from typing import Any

from somtum.core.config.keys import STRATEGIES
from somtum.core.errors import InputError
from somtum.core.text import strings, tokenizer
from somtum.recall import by_id, monorepo
from somtum.recall.freshness import Freshness
from somtum.recall.passage_ranking import PassageRanking
from somtum.recall.query import Query
from somtum.recall.ranking import Hit, MemoryRanking
from somtum.store import memory_reader
from somtum.store.journal import passages
from somtum.store.journal.passages import PassageFilter
from somtum.store.memory_reader import Filter
from somtum.store.workspace import Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from somtum.recall.embedding.vector_index import Meaning

MOST_RESULTS = 1_000
# Unrelated texts seldom come closer than this.
_RELATED = 0.27
_WORD_LETTERS = 10
_MOST_SCANNED = 5_000
_FEWEST_PASSAGES = 25


@dataclass
class Results:
    hits: list[Hit]
    # The strategy that served the search, and the one that was asked for.
    strategy: str
    requested: str


class _Search:
    """What a search of memories and a search of passages share."""

    def __init__(
        self,
        workspace: Workspace,
        words: str,
        limit: int | None,
        strategy: str | None,
        meaning: Meaning | None,
    ) -> None:
        self.requested = strategy or workspace.settings.retrieval_strategy
        if self.requested not in STRATEGIES:
            raise InputError(
                f"{self.requested!r} is not a strategy. Choose from: {', '.join(STRATEGIES)}."
            )
        self.limit = min(workspace.settings.retrieval_k if limit is None else limit, MOST_RESULTS)
        if self.limit < 1:
            raise InputError("The number of results must be 1 or more.")
        self.strategy = (
            "bm25" if meaning is None else "hybrid" if self.requested == "index" else self.requested
        )
        self.query = query = Query(strings.well_formed(words), workspace.stores)
        self.meaning = None if self.strategy == "bm25" else meaning
        if meaning and self.strategy == "embeddings":
            self.meaning = meaning.in_any_language()
        self.options: dict[str, Any] = (
            {"meaning_share": 1.0} if self.strategy == "embeddings" else {}
        )
        self.is_one_thai_word = len(query.text) <= _WORD_LETTERS and all(
            tokenizer.gram_size(letter) == 3 for letter in query.text
        )
        # The index leaves out words such as "don't", so those are looked for in the text itself.
        self.phrase = "" if tokenizer.words(query.text) else " ".join(query.text.split())
        self.named = by_id.memories_named(workspace.stores, query.text)
        if self.named or by_id.is_whole_id(query.text):
            # An id has no meaning, and its pieces are no words.
            self.phrase = query.text

    def is_match(self, hit: Hit) -> bool:
        query, close = self.query, (hit.cosine or 0) >= _RELATED
        if self.strategy == "embeddings":
            return close
        if hit.matched and self.is_one_thai_word:
            # In Thai, a gram or two in common is only part of another word.
            return hit.covered > 0.5 * query.total or 2 * len(hit.matched) > len(query.word_of)
        return close or bool(hit.matched)

    def has_phrase(self, text: str) -> bool:
        """As whole words."""
        pattern = re.sub("['’]", "['’]", re.escape(self.phrase))
        start, end = (
            r"\b" if letter.isalnum() else "" for letter in (self.phrase[0], self.phrase[-1])
        )
        return bool(re.search(start + pattern + end, text, re.IGNORECASE))

    def results(self, hits: list[Hit]) -> Results:
        return Results(hits, self.strategy, self.requested)


def search(
    workspace: Workspace,
    words: str,
    *,
    limit: int | None = None,
    strategy: str | None = None,
    wanted: Filter | None = None,
    meaning: Meaning | None = None,
) -> Results:
    """Among the project's and the global memories."""
    how, wanted = _Search(workspace, words, limit, strategy, meaning), wanted or Filter("kept")
    if how.named:
        hits = [
            Hit(memory=each, score=1.0, matched=[how.phrase])
            for each in how.named
            if memory_reader.is_wanted(workspace.store_of(each), each, wanted)
        ]
    elif how.phrase:
        holding = wanted.containing(how.phrase)
        found = (
            each
            for store in workspace.stores
            for each in memory_reader.newest(store, holding, _MOST_SCANNED)
        )
        whole = (each for each in found if how.has_phrase(f"{each.title} {each.body}"))
        hits = [
            Hit(memory=each, score=1.0, matched=[how.phrase]) for each in islice(whole, how.limit)
        ]
    else:
        ranked = MemoryRanking(
            workspace.stores, how.query, wanted, 2 * how.limit + 10, how.meaning
        ).best(**how.options)
        hits = (
            monorepo.own_first(workspace.project, list(filter(how.is_match, ranked)))
            if how.query.word_of
            else []
        )
    hits = sorted(hits[: how.limit], key=lambda hit: not hit.memory.live)
    freshness = Freshness(workspace.project, timeout=5)
    for hit in hits:
        hit.label = freshness.of(hit.memory)[0]
    return how.results(hits)


def search_journal(
    workspace: Workspace,
    words: str,
    *,
    limit: int | None = None,
    strategy: str | None = None,
    wanted: PassageFilter | None = None,
    meaning: Meaning | None = None,
) -> Results:
    how, wanted = _Search(workspace, words, limit, strategy, meaning), wanted or PassageFilter()
    if how.phrase:
        found = passages.newest(workspace.store, wanted.containing(how.phrase), _MOST_SCANNED)
        hits = [
            Hit(passage=each, score=1.0, matched=[how.phrase])
            for each in found
            if how.has_phrase(each.text)
        ]
    else:
        ranked = PassageRanking(
            workspace.store, how.query, wanted, max(how.limit, _FEWEST_PASSAGES), how.meaning
        ).best(**how.options)
        hits = list(filter(how.is_match, ranked)) if how.query.word_of else []
    return how.results(hits[: how.limit])
