"""Turning any text into the few weighted terms that are worth searching for."""

from __future__ import annotations

from math import log

from somtum.core.text import tokenizer
from somtum.core.text.stemmer import shared_start, stems
from somtum.core.text.stopwords import COMMON_WORDS, is_common_gram
from somtum.store.index import keywords

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from somtum.store.database import Store

_HEAD, _TAIL = 2_500, 500
_MOST_TERMS = 16
# A store counts as if it also held this many ordinary texts, so that a new one ranks sensibly.
_IMAGINED = 100
_RARE, _UNSPACED, _COMMON, _EVERYWHERE = 0.002, 0.01, 0.05, 0.5


def excerpt(text: str) -> str:
    """A long prompt says what it wants at its start or its end."""
    text = text.strip()
    return text if len(text) <= _HEAD + _TAIL else f"{text[:_HEAD]}\n{text[-_TAIL:]}"


def _usual_share(word: str) -> float:
    """The share of ordinary texts that hold a word."""
    if tokenizer.gram_size(word[0]):
        return _EVERYWHERE if is_common_gram(word) else _UNSPACED
    return _COMMON if word in COMMON_WORDS or (len(word) < 3 and word.isascii()) else _RARE


class Query:
    """The stores are searched as one body of text, so that their scores compare."""

    def __init__(self, text: str, stores: Sequence[Store], keywords_from: str = "") -> None:
        self.text = excerpt(text)
        text = excerpt(keywords_from or text)
        self._keywords = text
        bare = tokenizer.without_particles(text)
        words = tokenizer.words(bare) or tokenizer.words(text, function_words=True)
        grams = (
            []
            if text.isascii()
            else [size for word in words if (size := tokenizer.gram_size(word[0]))]
        )
        # The share of the words that are in a script without spaces, and how those were cut.
        self.unspaced, self.gram_size = len(grams) / max(len(words), 1), max(grams, default=0)
        self.is_latin = 2 * sum(word[0] < "\u0250" for word in words) > len(words)
        sizes = zip((0, 0, 0, 0), *map(keywords.size, stores), strict=True)
        self.memories, memory_terms, self.passages, passage_terms = map(sum, sizes)
        self.texts = self.memories + self.passages
        self.memory_length = max(memory_terms / max(self.memories, 1), 1)
        self.passage_length = max(passage_terms / max(self.passages, 1), 1)
        # The weight of a rare word that one memory holds: the unit that evidence is counted in.
        self.unit = self._rarity(1, _RARE)

        # A word shorter than its script's grams is found at the start of one.
        self.term_of = {
            word: stem + "*" if len(word) < tokenizer.gram_size(word[0]) else stem
            for word, stem in stems(words).items()
        }
        self.word_of = {term: word for word, term in self.term_of.items()}
        self.in_memories, self.in_passages = (
            dict.fromkeys(self.word_of, 0),
            dict.fromkeys(self.word_of, 0),
        )
        for store in stores:
            for term, memories, passages in keywords.counts(store, list(self.word_of)):
                self.in_memories[term] += memories
                self.in_passages[term] += passages
        self.held_by = {
            term: self.in_memories[term] + self.in_passages[term] for term in self.word_of
        }
        weights = self._weights(words, tokenizer.words(bare.partition("\n")[0]))
        strongest = sorted(weights, key=weights.__getitem__, reverse=True)
        most = _MOST_TERMS if self.is_latin else 2 * _MOST_TERMS
        # What a memory that said everything in the text would score.
        self.total = sum(weights[term] for term in strongest[:most])
        known = [term for term in strongest if self.held_by[term]][:most]
        self.weights = {term: weights[term] for term in known}
        self.prefixes = [term for term in known if term[-1] == "*"]
        self._starts = tuple({shared_start(term.rstrip("*")) for term in known})
        # Each piece of text that has been looked at, and the terms of those that hold any.
        self._seen: set[str] = set()
        self._terms_of: dict[str, set[str]] = {}

    @property
    def identifiers(self) -> set[str]:
        return tokenizer.identifiers(self._keywords)

    def _rarity(self, held_by: int, usual_share: float) -> float:
        holders = min(held_by, self.texts) + _IMAGINED * usual_share + 0.5
        return log(1 + (self.texts + _IMAGINED) / holders)

    def _weights(self, words: list[str], first_line: list[str]) -> dict[str, float]:
        times = dict.fromkeys(self.word_of, 0)
        for word in words:
            times[self.term_of[word]] += 1
        leading = {self.term_of.get(word) for word in first_line or words}
        return {
            term: (1 + log(times[term]) + 2 * (term in leading))
            / 3
            * self._rarity(self.held_by[term], _usual_share(word))
            for term, word in self.word_of.items()
        }

    def split_by_cost(self, held_by: dict[str, int], budget: int) -> tuple[list[str], list[str]]:
        """The rarest terms, which about `budget` texts hold between them, and the rest."""
        by_rarity = sorted(filter(held_by.__getitem__, self.weights), key=held_by.__getitem__)
        for taken, term in enumerate(by_rarity):
            budget -= held_by[term]
            if budget < 0 and taken:
                return by_rarity[:taken], by_rarity[taken:]
        return by_rarity, []

    def _term_for(self, stem: str) -> str | None:
        if stem in self.weights:
            return stem
        return next((term for term in self.prefixes if stem.startswith(term[:-1])), None)

    def terms_in(self, texts: Sequence[str]) -> list[set[str]]:
        """For each text, the query's terms that it holds."""
        pieces = [set(tokenizer.pieces(text)) for text in texts]
        new = set().union(*pieces) - self._seen
        self._seen |= new
        alike = tokenizer.words_starting(new, self._starts)
        stem_of = stems(word for _, word in alike)
        for piece, word in alike:
            if term := self._term_for(stem_of[word]):
                self._terms_of.setdefault(piece, set()).add(term)
        holders = set(self._terms_of)
        return [set().union(*map(self._terms_of.__getitem__, its & holders)) for its in pieces]
