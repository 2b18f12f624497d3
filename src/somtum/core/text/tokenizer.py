"""Cutting text into the words that are indexed and searched, in any script.

Identifiers count whole and by their parts. Scripts without spaces are cut into overlapping
runs of characters, which finds words as well as a segmenter and takes no time to load. Marks and
letter variants that people leave out when they type are folded away.
"""

import re
from collections.abc import Iterable
from itertools import chain, filterfalse

from somtum.core.text.stopwords import FILLER_WORDS, FUNCTION_WORDS, UNSPACED_FUNCTION_WORDS

_LONGEST = 60
_MOST_KEPT, _LONGEST_KEPT = 30_000, 24
_ASCII_SEPARATORS = {code: " " for code in range(128) if not chr(code).isalnum() and code != 95}
_BREAK = "\0"
# Often all that keeps English text off the fast path.
_TYPOGRAPHY = "—–’“”…→"
# Letters that Unicode does not take apart, each with what people type for it.
_VARIANTS = {
    **dict(zip("đĐðÐłŁøØħĦıəƏёЁѐѝ", "dDdDlLoOhHieEеЕеи", strict=True)),
    "æ": "ae",
    "Æ": "ae",
    "œ": "oe",
    "Œ": "oe",
    "þ": "th",
    "Þ": "th",
    **dict(zip("ךםןףץ", "כמנפצ", strict=True)),
    **dict(zip("ٱىیکةۀ", "اييكهه", strict=True)),
    # The soft hyphen, the Arabic tatweel, and joiners.
    **dict.fromkeys("\u00ad\u0640\u200d\u2060", ""),
}


def gram_size(character: str) -> int:
    """How many characters make a term in this character's script; 0 if it has spaces."""
    code = ord(character)
    if 0x0E00 <= code <= 0x0EFF or 0x1000 <= code <= 0x109F or 0x1780 <= code <= 0x17FF:
        return 3  # Thai, Lao, Burmese, Khmer
    if 0x3005 <= code <= 0x9FFF or 0xAC00 <= code <= 0xD7AF or 0x20000 <= code <= 0x323AF:
        return 2  # Chinese, Japanese, Korean
    return 0


def _has_optional_marks(code: int) -> bool:
    """Latin, Greek, Hebrew and Arabic. In Thai or Devanagari, another mark makes another word."""
    return (
        code < 0x400 or 0x590 <= code < 0x750 or 0x1DC0 <= code < 0x2000 or 0xFE00 <= code < 0xFE30
    )


class _Letters(dict[int, str]):
    """A table for `str.translate` that learns each character when it is first seen."""

    def __missing__(self, code: int) -> str:
        import unicodedata

        character = chr(code)
        category = unicodedata.category(character)
        if character in _VARIANTS:
            character = _VARIANTS[character]
        elif category[0] not in "LNM":
            character = " "
        elif category == "Nd":
            character = str(unicodedata.decimal(character))
        elif gram_size(character):
            # Doubled breaks cancel, which leaves one at each end of an unspaced run.
            character = _BREAK + character + _BREAK
        elif _has_optional_marks(code):
            letter = unicodedata.normalize("NFD", character)[0]
            character = "" if category[0] == "M" else _VARIANTS.get(letter, letter)
        self[code] = character
        return character


_LETTERS = _Letters({**_ASCII_SEPARATORS, 95: "_"})


def pieces(text: str) -> list[str]:
    """The runs of letters, each of which is then cut into words."""
    if not text.isascii():
        for mark in _TYPOGRAPHY:
            text = text.replace(mark, " ")
    if text.isascii():
        return text.translate(_ASCII_SEPARATORS).split()
    import unicodedata

    # Two Thai vowels are often typed as two characters each.
    text = unicodedata.normalize("NFKC", text).replace("\u0e4d\u0e32", "\u0e33").replace("เเ", "แ")
    return text.translate(_LETTERS).replace(_BREAK * 2, "").replace(_BREAK, " ").split()


def _parts(identifier: str) -> list[str]:
    if identifier.isascii():
        return re.findall(r"[A-Z]+(?![a-z])[0-9]*|[A-Z]?[a-z]+[0-9]*|[0-9]+", identifier)
    return identifier.split("_")


def _is_identifier(piece: str) -> bool:
    tail = piece[1:]
    return "_" in piece.strip("_") or not (tail == tail.lower() or piece.isupper())


def _is_one_word(piece: str) -> bool:
    """True of most pieces of English, which then need only lowering."""
    return piece.isascii() and piece[1:].islower() and "_" not in piece


def _cut(piece: str, ends: bool) -> tuple[str, ...]:
    if _is_one_word(piece):
        return (piece.lower(),) if len(piece) <= _LONGEST else ()
    if size := piece >= "\u0e00" and gram_size(piece[0]):
        # The index keeps all of a Korean word, since its last syllable may only look like a particle.
        if not ends and "\uac00" <= piece[0] <= "\ud7af":
            from somtum.core.text.affixes import without_particle

            piece = without_particle(piece) or piece
        starts = len(piece) if ends else max(len(piece) - size + 1, 1)
        return tuple(piece[at : at + size] for at in range(starts))
    if len(piece) > _LONGEST:
        return ()
    if "\u05d0" <= piece < "\u0700" and "_" not in piece:
        from somtum.core.text.affixes import without_clitics

        return (without_clitics(piece),)
    parts = _parts(piece) if _is_identifier(piece) else ()
    return tuple(word.casefold() for word in (piece.replace("_", ""), *parts) if word)


class _Cuts(dict[str, tuple[str, ...]]):
    """Each piece's words. Most pieces recur, and looking one up is far cheaper than cutting it."""

    def __init__(self, ends: bool) -> None:
        self.ends = ends

    def __missing__(self, piece: str) -> tuple[str, ...]:
        cut = _cut(piece, self.ends)
        if len(self) > _MOST_KEPT:
            self.clear()
        if len(piece) <= _LONGEST_KEPT:
            self[piece] = cut
        return cut


_CUTS = {ends: _Cuts(ends) for ends in (False, True)}


def words(text: str, *, ends: bool = False, function_words: bool = False) -> list[str]:
    """The text's words in order and in lower case.

    With `ends`, an unspaced run also gives its last, shorter grams. The index needs those to
    find a word that is shorter than a gram.
    """
    found = chain.from_iterable(map(_CUTS[ends].__getitem__, pieces(text)))
    return list(found if function_words else filterfalse(FUNCTION_WORDS.__contains__, found))


def words_starting(found: Iterable[str], starts: tuple[str, ...]) -> list[tuple[str, str]]:
    """Those indexed words of some pieces that begin with one of `starts`, each after its piece.

    It is much faster than filtering `words`, since few pieces need cutting.
    """
    return [
        (piece, word)
        for piece in found
        if piece.startswith(starts) or not (piece.islower() and piece.isalnum() and piece.isascii())
        for word in _CUTS[True][piece]
        if word.startswith(starts) and word not in FUNCTION_WORDS
    ]


def identifiers(text: str) -> set[str]:
    """The words that are spelt as names in code: camelCase, or with an underscore or a digit."""
    return {
        piece.replace("_", "").casefold()
        for piece in pieces(text)
        if len(piece) > 3
        and piece.isascii()
        and (_is_identifier(piece) or (not piece[0].isdigit() and not piece.isalpha()))
    }


def without_particles(text: str) -> str:
    if not text.isascii() and max(text) >= "\u0e00":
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
