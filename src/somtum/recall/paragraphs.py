"""Putting passages back together into the paragraphs that were said."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from somtum.core.project import id_of
from somtum.core.records.journal import LONGEST_PASSAGE, Passage
from somtum.core.text import tokenizer

# A longer one is a list or a log, and is taken in parts.
LONGEST = 1_200
_INTRODUCTION = 200
_PROMPTS, _SIGNS_IN_PROSE = ("$ ", "❯", "➜", "/"), 0.08
_LINK = r"\[([^\[\]\n]{1,120})\]\((?!http)[^()\s]{1,300}\)"
_FIRST_SENTENCE = r".*?(?:[.!?](?=\s)|[。！？]|$)"


class Paragraph:
    """`passages` are those that it was put together from. All are of one message."""

    def __init__(self, text: str, passages: list[Passage]) -> None:
        self.text, self.passages = text, passages
        # Its place in its thread, and how well it matches a prompt: from 0 to 1 for the thread's best.
        self.order, self.match = 0, 0.0

    @property
    def first(self) -> Passage:
        return self.passages[0]

    @property
    def key(self) -> str:
        """How a conversation remembers that it was told. A fork's copy has the same."""
        return f"said:{id_of(self.text)[:10]}"

    @cached_property
    def is_muted(self) -> bool:
        """It says nothing lasting, as "Done!" or "Staging is down right now" does."""
        is_muted = all(each.is_muted for each in self.passages)
        is_bare = len(self.text) < _INTRODUCTION and not any(map(str.isdigit, self.text))
        return is_muted or (is_bare and not tokenizer.has_topic(self.text))

    @property
    def is_prose(self) -> bool:
        """Not a log, a terminal's output or code."""
        lines = self.text.split("\n")
        signs = sum(
            each.isascii() and not (each.isalpha() or each in " \n.,'?") for each in self.text
        )
        is_output = (
            lines[0].lstrip().startswith(_PROMPTS) or "```" in self.text or "\n…" in self.text
        )
        return not is_output and (len(lines) == 1 or signs <= _SIGNS_IN_PROSE * len(self.text))

    @property
    def is_question(self) -> bool:
        return self.text.rstrip("*_) ").endswith(("?", "？"))


def _same_message(one: Passage, other: Passage) -> bool:
    return (one.turn.key, one.kind, one.step, one.created_at, one.place + 1) == (
        other.turn.key,
        other.kind,
        other.step,
        other.created_at,
        other.place,
    ) and one.speaker != "shell"


def _was_cut(before: Paragraph, start: str) -> bool:
    """The splitter cuts only a paragraph that is too long, and only where the next sentence has no room."""
    if start.startswith(("#", "```")) or before.text.endswith("```"):
        return False
    line = start.partition("\n")[0]
    is_listed = "\n" in start or "\n" in before.text
    sentence = line if is_listed else re.findall(_FIRST_SENTENCE, line)[0]
    return (
        len(before.text) + len(start) >= LONGEST_PASSAGE
        and len(before.passages[-1].text) + len(sentence) >= LONGEST_PASSAGE
    )


def _introduces(text: str) -> bool:
    """A heading, or the words before a list or a code block, mean nothing alone."""
    last = text.rpartition("\n")[2]
    is_bold = last.startswith("**") and last.endswith("**") and not last.endswith(".**")
    return last.rstrip("*").endswith((":", "：")) or (
        len(last) < _INTRODUCTION and (last.startswith("#") or is_bold)
    )


def _joined(passages: Iterable[Passage]) -> Iterator[Paragraph]:
    last: Paragraph | None = None
    for passage in passages:
        follows = bool(last and _same_message(last.passages[-1], passage))
        for at, text in enumerate(filter(str.strip, passage.text.split("\n\n"))):
            goes_on = last and (at or follows) and len(last.text) + len(text) < LONGEST
            if last and goes_on and (_introduces(last.text) or (not at and _was_cut(last, text))):
                last.text += f"\n{text}"
                last.passages += [] if last.passages[-1] is passage else [passage]
                continue
            if last:
                yield last
            last = Paragraph(text=text, passages=[passage])
    if last:
        yield last


def of(passages: Iterable[Passage]) -> list[Paragraph]:
    """In order. A link to a local file loses its target, which is long and says no more."""
    found = list(_joined(passages))
    for each in found:
        each.text = re.sub(_LINK, r"\1", each.text) if "](" in each.text else each.text
    return found
