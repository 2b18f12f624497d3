"""Turning any text into the few weighted terms that are worth searching for."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import log

from somtum.core.text import tokenizer
from somtum.core.text.stemmer import shared_start, stems
from somtum.core.text.stopwords import COMMON_WORDS, is_common, is_common_gram
from somtum.store import metadata
from somtum.store.database import Store
from somtum.store.index import keywords

_HEAD, _TAIL = 2_500, 500
_MOST_TERMS, _SHORTEST_QUOTATION = 16, 30
# A store counts as if it also held this many ordinary texts, so that a new one ranks sensibly.
_IMAGINED = 100
_RARE, _UNSPACED, _COMMON, _EVERYWHERE = 0.002, 0.01, 0.05, 0.5
_FILE_ENDINGS = frozenset(
    """c cc cfg cpp cs css go h html ini java js json jsx kt md php py rb rs scss sh sql swift toml
    ts tsx txt vue xml yaml yml""".split()
)


def excerpt(text: str) -> str:
    """A long prompt says what it wants at its start or its end."""
    text = text.strip()
    return text if len(text) <= _HEAD + _TAIL else f"{text[:_HEAD]}\n{text[-_TAIL:]}"


def _last_name(word: str) -> str:
    """Half of a project shares a file's folders and ending, or a link's site, so only its name counts."""
    if "://" in word:
        return word.partition("?")[0].partition("#")[0].rstrip("/.,;:)>").rpartition("/")[2]
    path, dot, ending = word.rstrip(".,;:!?`'\")").partition(":")[0].rpartition(".")
    return path.replace("\\", "/").rpartition("/")[2] if dot and ending in _FILE_ENDINGS else word


def without_paths(prompt: str) -> str:
    return "\n".join(" ".join(map(_last_name, line.split())) for line in prompt.split("\n"))


def _usual_share(word: str) -> float:
    """The share of ordinary texts that hold a word."""
    if tokenizer.gram_size(word[0]):
        return _EVERYWHERE if is_common_gram(word) else _UNSPACED
    return _COMMON if word in COMMON_WORDS or (len(word) < 3 and word.isascii()) else _RARE


class Query:
    """The stores are searched as one body of text, so that their scores compare."""

    def __init__(self, text: str, stores: Sequence[Store], keywords_from: str = "") -> None:
        self.text = excerpt(text)
        # All of a prompt, of which `text` may be a part.
        self.prompt = ""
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
        sizes = zip((0, 0, 0), *map(keywords.size, stores), strict=True)
        self.memories, memory_terms, self.passages = map(sum, sizes)
        self.commit_passages = min(sum(map(metadata.COMMIT_PASSAGES.get, stores)), self.passages)
        self.talk_passages = self.passages - self.commit_passages
        self.texts = self.memories + self.passages
        self.memory_length = max(memory_terms / max(self.memories, 1), 1)
        # The weight of a rare word that one memory holds: the unit that evidence is counted in.
        self.unit = self._rarity(1, _RARE)

        # A word shorter than its script's grams is found at the start of one.
        self.term_of = {
            word: stem + "*" if len(word) < tokenizer.gram_size(word[0]) else stem
            for word, stem in stems(words).items()
        }
        # "The 502s" are about a 502.
        self.term_of |= {
            word: word[:3] + "*" for word in words if word[3:] == "s" and word[:3].isdigit()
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
        self.times = dict.fromkeys(self.word_of, 0)
        for word in words:
            self.times[self.term_of[word]] += 1
        weights = self._weights(words, tokenizer.words(bare.partition("\n")[0]))
        strongest = sorted(weights, key=weights.__getitem__, reverse=True)
        most = _MOST_TERMS if self.is_latin else 2 * _MOST_TERMS
        # What a memory that said everything in the text would score.
        self.strongest = {term: weights[term] for term in strongest[:most]}
        self.total = sum(self.strongest.values())
        known = [term for term in strongest if self.held_by[term]][:most]
        self.weights = {term: weights[term] for term in known}
        self.asked = self._asked(bare) if grams else self.total
        self.prefixes = [term for term in known if term[-1] == "*"]
        self._starts = tuple({shared_start(term.rstrip("*")) for term in known})
        # Each piece of text that has been looked at, and the terms of those that hold any.
        self._seen: set[str] = set()
        self._terms_of: dict[str, set[str]] = {}

    @property
    def identifiers(self) -> set[str]:
        return tokenizer.identifiers(self._keywords)

    @property
    def names_a_subject(self) -> bool:
        """False for "can you review the changes in this branch?"."""
        return any(map(self.is_specific, self.word_of))

    def quotes(self, paragraph: str) -> bool:
        """Whether the prompt holds all of it. Of a code block only the start was kept."""
        lines = [line.strip() for line in paragraph.split("\n") if line.strip("`… ")]
        return len(paragraph) > _SHORTEST_QUOTATION and all(line in self.prompt for line in lines)

    def is_specific(self, term: str) -> bool:
        word = self.word_of[term]
        return not (is_common(word) or len(word) < 2 or (word.isdigit() and len(word) < 3))

    def weight_of(self, terms: Iterable[str]) -> float:
        return sum(map(self.weights.__getitem__, terms))

    def words_of(self, terms: Iterable[str]) -> list[str]:
        return list(map(self.word_of.__getitem__, terms))

    def _rarity(self, held_by: int, usual_share: float) -> float:
        holders = min(held_by, self.texts) + _IMAGINED * usual_share + 0.5
        return log(1 + (self.texts + _IMAGINED) / holders)

    def _weights(self, words: list[str], first_line: list[str]) -> dict[str, float]:
        leading = {self.term_of.get(word) for word in first_line or words}
        return {
            term: (1 + log(self.times[term]) + 2 * (term in leading))
            / 3
            * self._rarity(self.held_by[term], _usual_share(word))
            for term, word in self.word_of.items()
        }

    def _asked(self, text: str) -> float:
        """The total, less the grams that only span two words or hold a Korean word's ending.

        No text could have those, and in a short prompt they would outweigh the rest.
        """
        unknown = 0.0
        for piece in tokenizer.pieces(text):
            if size := tokenizer.gram_size(piece[0]):
                held = [
                    self.held_by.get(self.term_of.get(gram, ""), 0)
                    for gram in tokenizer.words(piece)
                ]
                covered = {
                    at + step for at, holders in enumerate(held) if holders for step in range(size)
                }
                is_a_word = "\uac00" <= piece[0] <= "\ud7af"
                unknown += (
                    (len(piece) > 1 and not covered)
                    if is_a_word
                    else (len(piece) - len(covered)) / 2
                )
        kept = (
            weight for term, weight in self.strongest.items() if not tokenizer.gram_size(term[0])
        )
        known = (weight for term, weight in self.weights.items() if tokenizer.gram_size(term[0]))
        return min(sum(kept) + sum(known) + unknown * self._rarity(0, _UNSPACED), self.total)

    def _profile(self) -> dict[str, float]:
        weights = {
            term: (1 + log(self.times[term])) * self._rarity(self.held_by[term], _usual_share(word))
            for term, word in self.word_of.items()
        }
        length = sum(each * each for each in weights.values()) ** 0.5
        return {term: weight / length for term, weight in weights.items()}

    def likeness(self, other: Query) -> float:
        """The cosine of the two texts' words, all of them, each weighed by its rarity."""
        theirs = other._profile()
        return sum(weight * theirs.get(term, 0) for term, weight in self._profile().items())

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
