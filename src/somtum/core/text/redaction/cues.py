"""Finding which of the rules' cues a text holds. A rule is tried only on text that holds its cue."""

import re
from collections.abc import Iterable
from functools import cached_property
from itertools import chain

# Up to this many characters in all, searching for each cue is cheaper than compiling a pattern.
_SEARCHED_PLAINLY = 50_000
_MOST_KEPT, _LONGEST_KEPT = 50_000, 24


class _CuesByWord(dict[str, tuple[str, ...]]):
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


class CueFinder:
    def __init__(self, cues: Iterable[str]) -> None:
        self._cues = frozenset(cues)
        self._searched = 0

    @cached_property
    def _by_word(self) -> _CuesByWord:
        return _CuesByWord(self._cues)

    def cues_in(self, lower: str) -> set[str]:
        possible: Iterable[str] = self._cues
        if self._searched > _SEARCHED_PLAINLY:
            possible = set(chain.from_iterable(map(self._by_word.__getitem__, lower.split())))
        self._searched += len(lower)
        return set(filter(lower.__contains__, possible))
