"""Keeping the distinctive words of a `<private>` part out of the rest of its conversation."""

import re
from itertools import pairwise

from somtum.core.text import tokenizer
from somtum.core.text.redaction import MARK
from somtum.core.text.redaction.values import words_of
from somtum.core.text.stopwords import is_common

_SHORTEST = 3
# Thai, Lao, Burmese, Khmer, Japanese, Chinese and Korean, whose words have no spaces or take endings.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff\uac00-\ud7af"
_WORD = rf"[^\W_{_UNSPACED}]+"
_NUMBER = r"[0-9]+(?:[,. -][0-9]+)+"


def _digits(number: str) -> str:
    return re.sub("[^0-9]", "", number)


def _runs(text: str) -> list[tuple[int, str]]:
    """Each run of letters that is about as long as a word, with its place, in an unspaced script."""
    return [
        (found.start() + at, found[0][at : at + size])
        for found in re.finditer(f"[{_UNSPACED}]{{2,}}", text)
        for size in [min(4 if found[0] < "\u3040" else 2, len(found[0]))]
        for at in range(len(found[0]) - size + 1)
    ]


def _is_distinctive(word: str, opens_text: bool) -> bool:
    is_name = not opens_text and word[0].isupper()
    is_rare = not is_common(word.lower())
    return len(word) >= _SHORTEST and tokenizer.has_topic(word) and (is_name or is_rare)


class PrivateWords:
    def __init__(self) -> None:
        self._phrases: list[str] = []
        self._words: set[str] = set()

    def add(self, private: str, said_openly: str) -> None:
        """A word that the same prompt also says openly is no secret."""
        words = re.findall(_WORD, private)
        found = {word for at, word in enumerate(words) if _is_distinctive(word, at == 0)}
        found |= {one + other for one, other in pairwise(words) if {one, other} & found}
        found |= {
            each for each in map(_digits, re.findall(_NUMBER, private)) if len(each) > _SHORTEST
        }
        found |= {run for _, run in _runs(private)}
        is_open = {
            *re.findall(_WORD, said_openly.casefold()),
            *(run for _, run in _runs(said_openly)),
        }
        self._words |= set(map(str.casefold, found)) - is_open
        self._phrases += [private] * (len(private) > _SHORTEST)

    def _masked(self, found: re.Match[str]) -> str:
        # A name in code is made of words too: `acme` and `Holdings` in acmeHoldings2.
        parts = (found[0], *words_of(found[0]))
        is_private = not self._words.isdisjoint(map(str.casefold, parts))
        return MARK if is_private and found[0] not in MARK else found[0]

    def phrases_out_of(self, text: str) -> str:
        for phrase in self._phrases:
            text = text.replace(phrase, MARK)
        return text

    def out_of(self, text: str) -> str:
        if not self._words:
            return text
        hidden = {
            at + step for at, run in _runs(text) if run in self._words for step in range(len(run))
        }
        if hidden:
            letters = (
                each if at not in hidden else MARK * (at - 1 not in hidden)
                for at, each in enumerate(text)
            )
            text = "".join(letters)
        text = re.sub(
            _NUMBER, lambda found: MARK if _digits(found[0]) in self._words else found[0], text
        )
        return re.sub(_WORD, self._masked, text)
