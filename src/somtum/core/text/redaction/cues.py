"""A quick way to tell which of the rules' cues a text may hold, for a process that redacts much."""

import re
from collections.abc import Iterable
from itertools import chain

_MOST_KEPT, _LONGEST_KEPT = 50_000, 24


class CuesByWord(dict[str, tuple[str, ...]]):
    """The cues that each word may be a part of. Most words recur, and most give none."""

    def __init__(self, cues: Iterable[str]) -> None:
        self._longest_parts = {cue: max(cue.split(), key=len) for cue in cues}
        self._any_part = re.compile("|".join(map(re.escape, self._longest_parts.values())))

    def __missing__(self, word: str) -> tuple[str, ...]:
        parts = self._longest_parts.items() if self._any_part.search(word) else ()
        cues = tuple([cue for cue, part in parts if part in word])
        if len(self) > _MOST_KEPT:
            self.clear()
        if len(word) <= _LONGEST_KEPT:
            self[word] = cues
        return cues

    def possible_in(self, lower: str) -> set[str]:
        return set(chain.from_iterable(map(self.__getitem__, lower.split())))
