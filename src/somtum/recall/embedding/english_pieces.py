"""Cutting text into the default model's pieces, as BERT's WordPiece does.

The `tokenizers` library keeps 8 MB in each process, and this 0.4 MB. They give the same ids, except
for some rare marks that Unicode added after the library's tables were made.
"""

import json
import re
import string
import unicodedata
from array import array
from bisect import bisect_left
from collections.abc import Iterator
from itertools import islice

_LONGEST_WORD = 100
_CONTINUATION = "##"
_SPECIAL = re.compile(r"(\[(?:PAD|UNK|CLS|SEP|MASK)\])")
# Chinese characters, each of which is a word.
_IDEOGRAPH = re.compile(
    "[\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0002a6df\U0002a700-\U0002b81f"
    "\U0002b920-\U0002ceaf\U0002f800-\U0002fa1f]"
)


def _plain(character: str) -> str:
    """In lower case, without accents, and between spaces if it is a word by itself."""
    if character in "\t\n\r":
        return " "
    if character == "\ufffd" or unicodedata.category(character) in ("Cc", "Cf", "Co"):
        return ""
    parts = []
    for part in unicodedata.normalize("NFD", character):
        category = unicodedata.category(part)
        if part in string.punctuation or category.startswith("P") or _IDEOGRAPH.match(part):
            parts.append(f" {part} ")
        elif category != "Mn":
            parts.append(part.lower())
    return "".join(parts)


_PLAIN_ASCII = {code: _plain(chr(code)) for code in range(128)}


def _words(text: str) -> list[str]:
    others = {} if text.isascii() else {ord(c): _plain(c) for c in set(text) if not c.isascii()}
    return text.translate(_PLAIN_ASCII | others).split()


def _hash(piece: str) -> int:
    # As strings, "a0" and "ち" are held as the same two bytes, and so have one hash.
    return hash(piece.encode())


class EnglishPieces:
    def __init__(self, tokenizer_path: str) -> None:
        with open(tokenizer_path, "rb") as file:
            vocabulary: dict[str, int] = json.load(file)["model"]["vocab"]
        # Sorted hashes take a tenth of the dictionary's room.
        pieces = sorted(vocabulary, key=_hash)
        self._hashes = array("q", map(_hash, pieces))
        self._ids = array("i", map(vocabulary.__getitem__, pieces))
        self._longest = max(map(len, pieces))
        self._start, self._end = vocabulary["[CLS]"], vocabulary["[SEP]"]
        self._unknown = vocabulary["[UNK]"]

    def _id_of(self, piece: str) -> int | None:
        sought = _hash(piece)
        at = bisect_left(self._hashes, sought, 0, len(self._hashes) - 1)
        return self._ids[at] if self._hashes[at] == sought else None

    def _cut(self, word: str) -> list[int]:
        """Each piece is the longest that fits. A word that cannot be spelled is unknown as a whole."""
        if len(word) > _LONGEST_WORD:
            return [self._unknown]
        ids, mark = [], ""
        while word:
            for length in range(min(len(word), self._longest), 0, -1):
                if (found := self._id_of(mark + word[:length])) is not None:
                    break
            else:
                return [self._unknown]
            ids.append(found)
            word, mark = word[length:], _CONTINUATION
        return ids

    def _all_ids(self, text: str) -> Iterator[int]:
        for part in _SPECIAL.split(text):
            for word in [part] if _SPECIAL.fullmatch(part) else _words(part):
                yield from self._cut(word)

    def ids(self, text: str, most: int) -> list[int]:
        return [self._start, *islice(self._all_ids(text), most - 2), self._end]
