"""Explicit search, for every interface. It finds what is outdated too, and labels it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Generic, Literal, Protocol, TypeVar

from somtum.core.config.keys import STRATEGIES
from somtum.core.errors import InputError
from somtum.core.records.journal import LONGEST_PASSAGE, Passage, Thread
from somtum.core.records.memory import Memory
from somtum.core.text import phrases, strings, tokenizer
from somtum.recall import by_id, monorepo
from somtum.recall.nearness import Nearness
from somtum.recall.query import Query
from somtum.recall.ranking import Hit, rank
from somtum.store.workspace import Workspace

Item = TypeVar("Item", bound=Memory | Passage | Thread, covariant=True)
# How the words matched: as an id, letter for letter, or by ranking.
Match = Literal["id", "letters", "similar"]

MOST_RESULTS = 1_000
# Unrelated texts seldom come closer than this.
_RELATED = 0.27
_WORD_LETTERS, _SHORTEST_PART = 10, 3


class Searchable(Protocol[Item]):
    meaning_share: float

    def hits(self, query: Query, limit: int, meaning: Nearness | None) -> Sequence[Hit[Item]]: ...

    def named(self, text: str) -> Sequence[Item]:
        """Those that have the text as their id."""

    def holding(self, letters: str) -> Iterable[tuple[Item, str]]:
        """The latest that hold those letters, each with its text."""


@dataclass
class Results(Generic[Item]):
    hits: list[Hit[Item]]
    match: Match
    # The strategy that served the search, and the one that was asked for.
    strategy: str
    requested: str


def _is_match(query: Query, hit: Hit[Item], by_meaning_alone: bool) -> bool:
    is_close = (hit.cosine or 0) >= _RELATED
    is_one_thai_word = len(query.text) <= _WORD_LETTERS and all(
        tokenizer.gram_size(letter) == 3 for letter in query.text
    )
    if hit.matched and is_one_thai_word and not by_meaning_alone:
        # In Thai, a gram or two in common is only part of another word.
        return hit.covered > 0.5 * query.total or 2 * len(hit.matched) > len(query.word_of)
    return is_close or (bool(hit.matched) and not by_meaning_alone)


def _with_phrase(corpus: Searchable[Item], phrase: str) -> Iterable[Item]:
    return (item for item, text in corpus.holding(phrase) if phrases.is_in(phrase, text))


def _by_letters(corpus: Searchable[Item], query: Query) -> Iterable[Item]:
    """For what is in no index: words such as "don't", an id in a text, or a word that is half typed."""
    phrase = " ".join(query.text.split())
    if tokenizer.words(phrase):
        is_a_part = len(phrase) >= _SHORTEST_PART and " " not in phrase
        return (item for item, _ in corpus.holding(phrase)) if is_a_part else ()
    return _with_phrase(corpus, phrase) if phrase else ()


def _exact_first(
    corpus: Searchable[Item], query: Query, hits: list[Hit[Item]], limit: int
) -> list[Hit[Item]]:
    """What has the words just as they were typed scores as well as the best, and comes before it."""
    phrase = " ".join(query.text.split())
    if " " not in phrase or len(phrase) > LONGEST_PASSAGE:
        return hits
    exact = {each.id: each for each in islice(_with_phrase(corpus, phrase), 10 * limit)}
    rest = [hit for hit in hits if hit.id not in exact]
    first = [hit for hit in hits if exact.pop(hit.id, None)]
    first += [Hit(item=each, matched=[phrase]) for each in exact.values()]
    return [*(hit.replace(score=hits[0].score) for hit in first), *rest]


def search(
    workspace: Workspace,
    corpus: Searchable[Item],
    words: str,
    *,
    limit: int | None = None,
    strategy: str | None = None,
    meaning: Nearness | None = None,
) -> Results[Item]:
    """The words as an id; or else the best matches for them; or else the latest with their letters.

    Where the words have quotes, `corpus` must be narrowed to those phrases: see `RowFilter.quoting`.
    """
    requested = strategy or workspace.settings.retrieval_strategy
    if requested not in STRATEGIES:
        raise InputError(f"{requested!r} is not a strategy. Choose from: {', '.join(STRATEGIES)}.")
    if (limit := min(workspace.settings.retrieval_k if limit is None else limit, MOST_RESULTS)) < 1:
        raise InputError("The number of results must be 1 or more.")
    served = "bm25" if meaning is None else "hybrid" if requested == "index" else requested
    query = Query(phrases.unquoted(strings.well_formed(words)), workspace.stores)
    alone, is_quoted = served == "embeddings", bool(phrases.quoted_in(words))

    def unranked(found: Iterable[Item], match: Match) -> Results[Item]:
        hits = [Hit(item=each, score=1.0, matched=[query.text]) for each in islice(found, limit)]
        return Results(hits, match, served, requested)

    if named := corpus.named(query.text):
        return unranked(named, "id")
    # An id has no meaning, and its pieces are no words.
    if tokenizer.words(query.text) and not by_id.is_whole_id(query.text):
        model = (
            None
            if served == "bm25"
            else meaning.in_any_language()
            if meaning and alone
            else meaning
        )
        ranked = rank(corpus, query, 2 * limit + 10, model, alone)
        if hits := [hit for hit in ranked if _is_match(query, hit, alone)]:
            hits = monorepo.own_first(workspace.project, hits)
            hits = hits if alone else _exact_first(corpus, query, hits, limit)
            return Results(hits[:limit], "similar", served, requested)
    if is_quoted:
        return unranked((item for item, _ in corpus.holding("")), "letters")
    return unranked(_by_letters(corpus, query), "letters")
