"""Cutting text into the words that are indexed and searched, in any script.

Identifiers count whole and by their parts. Scripts without spaces are cut into overlapping
runs of characters, which finds words as well as a segmenter and takes no time to load.
"""

from __future__ import annotations

import re

from somtum.vocabulary import FILLER_WORDS, FUNCTION_WORDS, UNSPACED_FUNCTION_WORDS

_LONGEST = 60
_ASCII_SEPARATORS = {code: " " for code in range(128) if not chr(code).isalnum() and code != 95}
_BREAK = "\0"


def gram_size(character: str) -> int:
    """How many characters make a term in this character's script; 0 if it has spaces."""
    code = ord(character)
    if 0x0E00 <= code <= 0x0EFF or 0x1000 <= code <= 0x109F or 0x1780 <= code <= 0x17FF:
        return 3  # Thai, Lao, Burmese, Khmer
    if 0x3005 <= code <= 0x9FFF or 0xAC00 <= code <= 0xD7AF or 0x20000 <= code <= 0x323AF:
        return 2  # Chinese, Japanese, Korean
    return 0


class _Letters(dict[int, str]):
    """A table for `str.translate` that learns each character when it is first seen."""

    def __missing__(self, code: int) -> str:
        import unicodedata

        character = chr(code)
        if unicodedata.category(character)[0] not in "LNM":
            character = " "
        elif gram_size(character):
            # Doubled breaks cancel, which leaves one at each end of an unspaced run.
            character = _BREAK + character + _BREAK
        elif code < 0x250:
            character = unicodedata.normalize("NFD", character)[0]
        self[code] = character
        return character


_LETTERS = _Letters({**_ASCII_SEPARATORS, 95: "_"})


def _pieces(text: str) -> list[str]:
    if text.isascii():
        return text.translate(_ASCII_SEPARATORS).split()
    import unicodedata

    text = unicodedata.normalize("NFKC", text).replace("\u0e4d\u0e32", "\u0e33")
    return text.translate(_LETTERS).replace(_BREAK * 2, "").replace(_BREAK, " ").split()


def _parts(identifier: str) -> list[str]:
    if identifier.isascii():
        return re.findall(r"[A-Z]+(?![a-z])[0-9]*|[A-Z]?[a-z]+[0-9]*|[0-9]+", identifier)
    return identifier.split("_")


def _is_identifier(piece: str) -> bool:
    tail = piece[1:]
    return "_" in piece.strip("_") or not (tail == tail.lower() or piece.isupper())


def words(text: str, *, ends: bool = False, function_words: bool = False) -> list[str]:
    """The text's words in order and in lower case.

    With `ends`, an unspaced run also gives its last, shorter grams. The index needs those to
    find a word that is shorter than a gram.
    """
    found: list[str] = []
    for piece in _pieces(text):
        if size := piece >= "\u0e00" and gram_size(piece[0]):
            starts = len(piece) if ends else max(len(piece) - size + 1, 1)
            found += [piece[at : at + size] for at in range(starts)]
        elif len(piece) <= _LONGEST:
            found.append(piece.replace("_", "").casefold())
            if _is_identifier(piece):
                found += [part.casefold() for part in _parts(piece)]
    return [word for word in found if word and (function_words or word not in FUNCTION_WORDS)]


def identifiers(text: str) -> set[str]:
    """The words that are spelt as names in code: camelCase, snake_case, or with a digit."""
    return {
        piece.replace("_", "").casefold()
        for piece in _pieces(text)
        if len(piece) > 3
        and piece.isascii()
        and (_is_identifier(piece) or (piece[0].isalpha() and not piece.isalpha()))
    }


def without_particles(text: str) -> str:
    if not text.isascii():
        for word in UNSPACED_FUNCTION_WORDS:
            text = text.replace(word, " ")
    return text


def topic_words(text: str) -> list[str]:
    """The words that say what a text is about; none for "ok, go ahead and fix it"."""
    return [
        word
        for word in words(without_particles(text))
        if word not in FILLER_WORDS and len(word) > 1 and not (word.isdigit() and len(word) < 3)
    ]


def has_topic(text: str) -> bool:
    # A long text nearly always shows its topic at once, which spares cutting all of it twice.
    return bool(topic_words(text[:200].rpartition(" ")[0]) or topic_words(text))
