"""Which turns `capture.exclude` keeps out: those that reach such a path, and the talk about them."""

import re
from collections.abc import Iterator, Sequence

from somtum.core import globs
from somtum.core.records.turn import Turn
from somtum.core.text import intent
from somtum.core.text.stemmer import rare_terms, topic_terms
from somtum.turns.private_words import PrivateWords

# A path may follow `REV:`, `--input=` or a bracket, and may itself hold any of those signs.
_WORDS = (r"[^\s\"';|&<>]+", r"[^\s\"'`;|&<>=:,(){}\[\]@]+")


def _places(turn: Turn) -> Iterator[str]:
    yield turn.folder
    typed = list(turn.reached)
    for step in turn.steps:
        if step.action == "command":
            typed += [step.target, *re.findall(r"(?m)^([^\s:]+):", step.output)]
        else:
            yield step.target
    for ask in turn.asks:
        typed += re.findall(r"(?<!\S)@(\"[^\"]+\"|\S+?(?=[?,.!]*(?:#|\s|$)))", ask.text)
    for text in typed:
        yield text.strip('"')
        yield from (word for pattern in _WORDS for word in re.findall(pattern, text))


def _talk(turn: Turn) -> str:
    return " ".join(message.text for message in turn.messages if message.kind != "summary")


class Exclusions:
    """Follows one conversation. Once the agent has seen a file, it can quote it without opening it."""

    def __init__(self, patterns: list[str]) -> None:
        self._patterns = patterns
        self._words: set[str] = set()

    def reaches(self, turn: Turn) -> bool:
        places = set(_places(turn)) if self._patterns else ()
        return any(globs.matches(place, self._patterns) for place in places if place)

    def add(self, turn: Turn, private: PrivateWords) -> None:
        """Its names and numbers are also kept out of the later turns that are stored."""
        seen = " ".join([_talk(turn), *(step.output for step in turn.steps)])
        self._words |= rare_terms(" ".join([seen, *self._patterns]))
        for name in set(re.findall(r"\b(?:[A-Z][a-z]{2,}|[0-9]{4,})\b", seen)):
            # A word that also occurs in small letters only opened a sentence.
            if rare_terms(name) and (name.isdigit() or name.lower() not in seen):
                private.add(name, "")

    def is_about_them(self, turns: Sequence[Turn], comes_next: bool) -> bool:
        """Work that opens other files is about those."""
        steps = [step for turn in turns for step in turn.steps]
        if not self._words or any(step.action in ("read", "edit") for step in steps):
            return False
        ask = turns[0].asks[0].text
        has_no_subject = topic_terms(ask).isdisjoint(topic_terms(turns[0].answer))
        is_question = intent.is_question(ask)
        follows_up = intent.leans_on_conversation(ask) or (has_no_subject and is_question)
        return (comes_next and follows_up) or any(
            self._words & rare_terms(_talk(turn)) for turn in turns
        )
