"""A turn once it is redacted and its paths are relative: the only form that features see."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, reduce

from somtum.core.ids import derived_id
from somtum.core.records.turn import Action, Ask
from somtum.core.records.withheld import Withheld

# What tells the memories of one ask apart: its work, a rule within it, and a fix made under a rule.
_MEMORY_PARTS = ("", "rule", "fix")


@dataclass(frozen=True, slots=True)
class RedactedAsk:
    record: str
    at: int
    text: str
    # Known to be a rule from the agent's reply, whatever its own wording.
    is_rule: bool = False

    def memory_id(self, part: str = "") -> str:
        """`part` tells two memories from one ask apart."""
        return derived_id(self.at, self.record + part)


def memory_ids(asks: Iterable[Ask | RedactedAsk]) -> list[str]:
    """Every id that a memory of these asks can have. A turn's own id is among them."""
    return [derived_id(ask.at, ask.record + part) for ask in asks for part in _MEMORY_PARTS]


@dataclass(frozen=True, slots=True)
class RedactedStep:
    action: Action
    # A command line, or a path from the project's root. "." is the root, and "" lies outside it.
    target: str = ""
    # What the agent said just before.
    remark: str = ""
    # None where no result was seen, or the user refused the call.
    succeeded: bool | None = None
    # The line that best names a command's failure. No output is kept but error lines.
    error: str = ""
    # Checksums of the lines that an edit added and removed.
    wrote: frozenset[int] = frozenset()
    erased: frozenset[int] = frozenset()
    # Those of `wrote` that may be of part of a line, and so may never show in the file.
    uncertain: frozenset[int] = frozenset()
    # A checksum of an edited file's path, which tells apart those outside the project too.
    file: int = 0
    # Checksums of each text that an edit replaced, and of its replacement.
    swaps: frozenset[tuple[int, int]] = frozenset()
    # The edits that a command made.
    edits: tuple["RedactedStep", ...] = ()

    @property
    def is_change(self) -> bool:
        """An edit that was made, within the project or outside it."""
        return self.action == "edit" and bool(self.succeeded)


@dataclass(frozen=True, slots=True)
class RedactedMessage:
    """`kind` is a `MessageKind`, or "commit" or "error" for what a command gave."""

    kind: str
    text: str
    at: int
    step: int
    # Its place among the turn's messages, or None if that is not settled yet.
    number: int | None


@dataclass(frozen=True, slots=True)
class RedactedTurn:
    """The fields are those of `Turn`."""

    asks: tuple[RedactedAsk, ...]
    agent: str
    session_id: str
    offset: int
    # From the project's root; None at the root itself.
    folder: str | None
    branch: str | None
    steps: tuple[RedactedStep, ...]
    messages: tuple[RedactedMessage, ...]
    answer: str
    ended_at: int
    interrupted: bool
    secondhand: bool
    has_attachments: bool
    todos: Mapping[str, str] | None
    title: str
    model: str
    usage: Mapping[str, int]
    # The user marked a part of it `<private>`.
    has_private: bool
    follows_rewind: bool = False
    may_be_a_copy: bool = False
    author: str = ""
    # In a group: the last answer before any change was made, and what the user said to it.
    proposal: str = ""
    reply: str = ""

    @property
    def changes(self) -> list[RedactedStep]:
        return [step for step in self.steps if step.is_change]

    @property
    def file_edits(self) -> list[RedactedStep]:
        """Those that were made within the project, by a tool or through the shell."""
        made = (each for step in self.steps for each in (step, *step.edits))
        return [step for step in made if step.is_change and step.target]

    def said(self, kind: str) -> list[str]:
        return [message.text for message in self.messages if message.kind == kind]

    @property
    def id(self) -> str:
        return self.asks[0].memory_id()

    def done(self, action: Action) -> list[RedactedStep]:
        """The steps of one kind that succeeded, within the project."""
        return [
            step for step in self.steps if step.action == action and step.succeeded and step.target
        ]


def _joined(earlier: RedactedTurn, turn: RedactedTurn) -> RedactedTurn:
    answer, steps = earlier.answer, turn.steps
    # "Commit that" after the work, or "ok" after an answer, must not displace what was found.
    acts = any(step.action != "plan" for step in steps)
    if turn.changes or not earlier.answer or (acts and not earlier.changes):
        if steps:
            steps = (replace(steps[0], remark=f"{answer}\n{steps[0].remark}".strip()), *steps[1:])
        answer = turn.answer
    if earlier.answer and not (earlier.changes or earlier.proposal):
        earlier = replace(earlier, proposal=earlier.answer, reply=turn.asks[0].text)
    return replace(
        earlier,
        title=turn.title or earlier.title,
        asks=earlier.asks + turn.asks,
        steps=earlier.steps + steps,
        messages=earlier.messages + turn.messages,
        answer=answer,
        usage={**earlier.usage, **turn.usage},
        ended_at=turn.ended_at,
        interrupted=turn.interrupted,
        branch=turn.branch,
        todos=earlier.todos if turn.todos is None else turn.todos,
    )


@dataclass(frozen=True)
class TurnGroup:
    """The turns that carry on one piece of work, such as a proposal and "yes, do it"."""

    turns: tuple[RedactedTurn, ...]
    # Turns just before it were left out, because of a pause or an exclusion.
    follows_gap: bool = False
    # What nothing made from it may say, since passages were purged, forgotten or corrected.
    withheld: Withheld | None = None
    purged_texts: frozenset[str] = frozenset()

    def memory_ids(self) -> list[str]:
        """Every id that a memory of this group can have, whichever version captured it."""
        return memory_ids(ask for turn in self.turns for ask in turn.asks)

    @cached_property
    def whole(self) -> RedactedTurn:
        """The group as one turn."""
        return reduce(_joined, self.turns)
