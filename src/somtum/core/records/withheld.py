"""Telling what a derived text owes to passages that were erased or hidden, and making it again without.

A text is traced by its words and not by a stored list of sources, so this also holds for what
earlier versions stored.
"""

import re
from collections.abc import Iterable

from somtum.core.records import memory_parts
from somtum.core.records.memory import Memory, title_from
from somtum.core.text import tokenizer
from somtum.core.text.stopwords import is_common

# This many words in a row make a quotation. Each short run of a long one may be said elsewhere too.
_QUOTED_WORDS = (3, 5)
_MOSTLY = 0.6
# By themselves, these parts of a memory settle nothing.
_CONTEXT_PARTS = ("Asked", "Then", "Worked")
_USERS_PARTS = ("Asked", "Then")
_SENTENCE_END = r"(?<=[.!?。])\s+"


def _quotations(text: str) -> set[str]:
    words, topics = tokenizer.words(text, function_words=True), set(tokenizer.topic_words(text))
    runs = (
        words[at : at + size]
        for size in _QUOTED_WORDS
        for at in range(max(len(words) - size + 1, 1))
    )
    return {" ".join(run) for run in runs if not topics.isdisjoint(run)}


def _traces(text: str) -> set[str]:
    return _quotations(text) | {word for word in tokenizer.topic_words(text) if not is_common(word)}


class Withheld:
    """The rare words and the quotations by which some texts can be known in another."""

    def __init__(self, texts: Iterable[str] = (), traces: set[str] | None = None) -> None:
        self._traces = traces or set().union(*map(_traces, texts))

    def less(self, kept: Iterable[str]) -> "Withheld":
        """Without what these texts say as well."""
        said = set().union(*map(_traces, kept if self._traces else ()))
        return Withheld(traces=self._traces - said)

    def quotations_only(self) -> "Withheld":
        """For a text whose other sources are unknown, and so may have had any one word."""
        return Withheld(traces={each for each in self._traces if " " in each})

    def is_mostly_in(self, text: str) -> bool:
        return len(self._traces & _traces(text)) > _MOSTLY * len(self._traces)

    def is_in(self, text: str) -> bool:
        return bool(self._traces) and not self._traces.isdisjoint(_traces(text))

    def out_of(self, text: str) -> str:
        """The text less each sentence that holds any of it."""
        if not self.is_in(text):
            return text
        return " ".join(each for each in re.split(_SENTENCE_END, text) if not self.is_in(each))

    def remade(self, memory: Memory, from_user: "Withheld | None" = None) -> Memory | None:
        """The memory without it, or None if nothing of worth is left.

        `from_user` is for the parts that quote the user, which an echo by the agent does not excuse.
        """
        lines, points = [], []
        for line in memory.body.split("\n"):
            label, text = next(iter(memory_parts.parse(line).items()), ("", line))
            withheld = from_user if from_user and label in _USERS_PARTS else self
            if (rest := withheld.out_of(text)) or not text:
                lines.append(f"{label}: {rest}" if label else rest)
                points += [rest] if rest and label not in _CONTEXT_PARTS else []
        body, is_title_gone = "\n".join(lines), self.is_in(memory.title)
        if body == memory.body and not is_title_gone:
            return memory
        if not points:
            return None
        return memory.replace(
            title=title_from(points[0]) if is_title_gone else memory.title, body=body
        )
