"""Where in a text the words of a search stand."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import groupby

from somtum.core.text import phrases, tokenizer
from somtum.core.text.stemmer import stems

Span = tuple[int, int]


def _script(character: str) -> int | None:
    """The size of its script's grams, or None for a character that is part of no word."""
    is_in_word = character == "_" or unicodedata.category(character)[0] in "LNM"
    return tokenizer.gram_size(character) if is_in_word else None


def _runs(text: str) -> Iterator[tuple[int, str, int]]:
    """The start, text and gram size of each word, or each run of a script without spaces."""
    at = 0
    for size, characters in groupby(text, _script):
        run = "".join(characters)
        if size is not None:
            yield at, run, size
        at += len(run)


def _merged(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


class Highlighter:
    """It matches as search does: by stems, by the parts of identifiers, and by grams."""

    def __init__(self, query: str) -> None:
        query = phrases.unquoted(query)
        bare = tokenizer.without_particles(query)
        words = tokenizer.words(bare)
        self._stems = set(stems(words).values())
        self._grams = {word for word in words if tokenizer.gram_size(word[0])}
        self._unspaced = {run for _, run, size in _runs(bare) if size}
        typed = re.sub("['’]", "['’]", r"\s+".join(map(re.escape, query.split())))
        # What was typed counts too: the start of a word, or words that the index leaves out.
        start = r"\b" if query.isascii() and query.strip()[:1].isalnum() else ""
        self._typed = re.compile(start + typed, re.IGNORECASE) if typed else None

    def _in_unspaced(self, run: str, size: int) -> list[Span]:
        found = _merged(
            [
                (match.start(), match.start() + len(gram))
                for gram in self._grams
                for match in re.finditer(f"(?={re.escape(gram)})", run)
            ]
        )
        # In Thai, one gram alone is mostly part of another word.
        return [
            (start, end)
            for start, end in found
            if size < 3 or end - start > size or run[start:end] in self._unspaced
        ]

    def spans(self, text: str) -> list[Span]:
        found = [match.span() for match in self._typed.finditer(text)] if self._typed else []
        runs = list(_runs(text))
        stem_of = stems(
            {word for _, run, size in runs if not size for word in tokenizer.words(run)}
        )
        for at, run, size in runs:
            if size:
                found += [(at + start, at + end) for start, end in self._in_unspaced(run, size)]
            elif any(stem_of[word] in self._stems for word in tokenizer.words(run)):
                found.append((at, at + len(run)))
        return _merged([_whole_letters(text, *span) for span in found])


def _whole_letters(text: str, start: int, end: int) -> Span:
    """A letter is not parted from the marks above and below it."""
    while start > 0 and unicodedata.category(text[start])[0] == "M":
        start -= 1
    while end < len(text) and unicodedata.category(text[end])[0] == "M":
        end += 1
    return start, end
