"""A turn as an agent's reader builds it, before redaction: asks, and the steps that followed."""

from dataclasses import dataclass, field
from typing import Literal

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
    # Where the turn starts in its transcript.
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
        self.answer = bounded(f"{self.answer}\n\n{text}")

    def add_step(self, step: Step) -> Step:
        step.remark, self.answer = self.answer[:2000], ""
        self.steps.append(step)
        return step


def bounded(text: str) -> str:
    """Cut a text to a size that is worth keeping. Private parts go first: the cut could lose their end."""
    text = without_private(text).strip()
    return text if len(text) <= _PROSE_KEPT else text[:_PROSE_KEPT].rsplit(None, 1)[0]


def without_blocks(text: str, *pairs: tuple[str, str]) -> str:
    """Remove what lies between each pair of markers, in linear time."""
    for opening, closing in pairs:
        if opening in text:
            first, *rest = text.split(opening)
            text = first + "".join(part.partition(closing)[2] for part in rest)
    return text


# What Somtum and the original injected, which must never be captured again.
INJECTED_BLOCKS = (
    ("<somtum-memory", "</somtum-memory>"),
    ("[somtum memories", "[/somtum memories]"),
    ("[somtum warm-start", "[/somtum warm-start]"),
    ("[Somtum memory", "[/Somtum memory]"),
)
