"""A conversation as every agent's transcript is read: turns, made of asks and steps."""

from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from somtum.core import anchors
from somtum.core.text.redaction import without_private

Action = Literal["read", "search", "edit", "command", "web", "delegate", "plan", "other"]

_PROSE_KEPT = 20_000
_OUTPUT_KEPT = 3_000


@dataclass(slots=True)
class Ask:
    """Something the user typed. `record` names it in every copy of the transcript."""

    record: str
    at: int
    text: str
    # Known to be a rule from the agent's reply, whatever its own wording.
    is_rule: bool = False


@dataclass(slots=True)
class Step:
    action: Action
    # A path, or a command line.
    target: str = ""
    # What the agent said just before.
    remark: str = ""
    # None until the result is seen, and when the user refused the call.
    succeeded: bool | None = None
    # The two ends of a command's output. Only an error line is ever stored from it.
    output: str = ""
    wrote: set[int] = field(default_factory=set)
    erased: set[int] = field(default_factory=set)

    def note_edit(self, old: str, new: str) -> None:
        before, after = (anchors.checksums(side.encode("utf-8", "replace")) for side in (old, new))
        self.wrote = (self.wrote - before) | (after - before) | (self.wrote & after)
        self.erased |= before - after

    def note_output(self, output: str) -> None:
        output = without_private(output)
        if len(output) > 2 * _OUTPUT_KEPT:
            # Whole lines only: half a secret would not be recognised as one.
            head, tail = output[:_OUTPUT_KEPT], output[-_OUTPUT_KEPT:]
            output = head.rpartition("\n")[0] + "\n" + tail.partition("\n")[2]
        self.output = output


@dataclass(slots=True)
class Turn:
    asks: list[Ask]
    agent: str
    session_id: str
    # Where the turn starts in its file.
    offset: int
    # The folder that the conversation started in.
    folder: str = ""
    branch: str | None = None
    steps: list[Step] = field(default_factory=list)
    # What the agent said after its last step.
    answer: str = ""
    ended_at: int = 0
    interrupted: bool = False
    # Asked by another agent or a slash command, so not in the user's own words.
    secondhand: bool = False
    # The ask came with an image or a document.
    has_attachments: bool = False
    todos: dict[str, str] | None = None
    model: str = ""
    # What the API counted for each of the turn's requests.
    usage: dict[str, int] = field(default_factory=dict)

    def say(self, text: str) -> None:
        self.answer = prose(f"{self.answer}\n\n{text}")

    def take(self, step: Step) -> Step:
        step.remark, self.answer = self.answer[:2000], ""
        self.steps.append(step)
        return step

    def done(self, action: Action) -> list[Step]:
        return [step for step in self.steps if step.action == action and step.succeeded]


class Reader(Protocol):
    """Builds turns from one agent's records."""

    # What must be kept to resume in the middle of the file.
    context: dict[str, Any]
    turn: Turn | None

    def feed(self, record: dict[str, Any], offset: int) -> None:
        """Add a record to `turn`, or replace `turn` with the one that it opens."""


def prose(text: str) -> str:
    """Private passages go before the cut, which could lose a closing tag."""
    text = without_private(text).strip()
    return text if len(text) <= _PROSE_KEPT else text[:_PROSE_KEPT].rsplit(None, 1)[0]


def without_blocks(text: str, *pairs: tuple[str, str]) -> str:
    """Remove what lies between each pair of markers, in linear time."""
    for opening, closing in pairs:
        if opening in text:
            first, *rest = text.split(opening)
            text = first + "".join(part.partition(closing)[2] for part in rest)
    return text


OUR_FRAMES = (
    ("<somtum-memory", "</somtum-memory>"),
    ("[somtum memories", "[/somtum memories]"),
    ("[somtum warm-start", "[/somtum warm-start]"),
    ("[Somtum memory", "[/Somtum memory]"),
)
