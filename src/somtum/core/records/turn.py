"""A turn as an agent's reader builds it, before redaction: asks, and the steps that followed."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from somtum.core import anchors
from somtum.core.text.redaction import private_parts, without_private

Action = Literal["read", "search", "edit", "command", "web", "delegate", "plan", "other"]
MessageKind = Literal["prompt", "choice", "prose", "plan", "report", "summary", "command"]

# Stands for a prompt that is an image with no words.
IMAGE_ONLY = "[image]"
# A turn's author, where a program asked: one that runs the client, the client, or a subagent's parent.
SCRIPT, AUTOMATIC, AGENT = "a script", "an automatic prompt", "another agent"
_HEAD_KEPT, _TAIL_KEPT = 16_000, 4_000
_OUTPUT_KEPT = 3_000
_NAMES_FILES = r"(?i)glob|include|path|file|^uri$"
_LONGEST_FRAGMENT = 2_000
# A longer text is no source code, and a checksum of each of its lines would fill the memory.
_EDIT_READ = 2_000_000
# What Somtum and the original injected, which must never be captured again.
_INJECTED_BLOCKS = (
    ("<somtum-memory", "</somtum-memory>"),
    ("&lt;somtum-memory", "&lt;/somtum-memory&gt;"),
    ("[somtum memories", "[/somtum memories]"),
    ("[somtum warm-start", "[/somtum warm-start]"),
    ("[Somtum memory", "[/Somtum memory]"),
)


@dataclass(slots=True)
class Ask:
    """Something the user typed. `record` names it in every copy of the transcript."""

    record: str
    at: int
    text: str
    # What stood between `<private>` tags, in case the agent repeats it.
    private: list[str] = field(default_factory=list)
    # How much later than `at` it may have been, where the agent rounds its times down.
    uncertainty: int = 0

    @classmethod
    def of(cls, record: str, at: int, typed: str) -> "Ask":
        return cls(record, at, bounded(typed), private_parts(typed))


@dataclass(slots=True)
class Step:
    action: Action
    # A path, or a command line.
    target: str = ""
    # What the agent said that a command is for.
    purpose: str = ""
    # What the agent said just before.
    remark: str = ""
    # None until the result is seen, and when the user refused the call.
    succeeded: bool | None = None
    # The two ends of a command's output, or the start of a file that was read.
    # Only error lines are ever stored from it.
    output: str = ""
    wrote: set[int] = field(default_factory=set)
    erased: set[int] = field(default_factory=set)
    # Replacements, old and new, that may start or end in the middle of a line.
    fragments: list[tuple[str, str]] = field(default_factory=list)
    # The start of each text that `note_edit` saw replaced, and of its replacement. Never stored.
    changes: list[tuple[str, str]] = field(default_factory=list)

    def note_edit(self, old: str, new: str) -> None:
        """Both texts are whole lines."""
        self.changes.append((old[:_HEAD_KEPT], new[:_HEAD_KEPT]))
        before, after = anchors.of_text(old[:_EDIT_READ]), anchors.of_text(new[:_EDIT_READ])
        self.wrote = (self.wrote - before) | (after - before) | (self.wrote & after)
        self.erased |= before - after

    def note_replacement(self, old: str, new: str) -> None:
        if len(old) + len(new) > _LONGEST_FRAGMENT:
            self.note_edit(old, new)  # Its two ends count for little.
        elif old or new:
            self.fragments.append((old, new))


@dataclass(slots=True)
class Message:
    """One thing that was said. A turn's list only ever grows at its end."""

    kind: MessageKind
    text: str
    at: int
    # How many steps had begun; for a command, its own place among them.
    step: int
    # Reported by a hook before the client wrote it down, so its place in the list may change.
    provisional: bool = False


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
    messages: list[Message] = field(default_factory=list)
    # What the agent said after its last step.
    answer: str = ""
    ended_at: int = 0
    interrupted: bool = False
    # Asked by another agent or a slash command, so not in the user's own words.
    secondhand: bool = False
    # Who asked, if it was not the user: a teammate, a channel, `SCRIPT` or `AUTOMATIC`.
    author: str = ""
    # It only repeats what is said elsewhere: Somtum's own slash commands, or a client's reviewer.
    is_own_command: bool = False
    # The ask came with an image or a document.
    has_attachments: bool = False
    # Its client may have copied it from another conversation, under a new id.
    may_be_a_copy: bool = False
    # It is such a copy, and the transcript that it was copied from is still there.
    is_a_copy: bool = False
    # Texts that name files which it reached in ways that no step shows. Never stored.
    reached: list[str] = field(default_factory=list)
    # The user went back in the conversation just before it.
    follows_rewind: bool = False
    # The agent's to-do list, if the turn changed it: each item's status.
    todos: dict[str, str] | None = None
    # The client's title for the conversation, if it gave one during the turn.
    title: str = ""
    model: str = ""
    # What the API counted for each of the turn's requests.
    usage: dict[str, int] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.ended_at = self.ended_at or self.asks[0].at
        self.note("prompt", self.asks[0].text)

    @property
    def is_finished(self) -> bool:
        """The agent has stopped, so whatever wakes it now starts another turn."""
        return bool(self.answer) or self.interrupted

    def note(self, kind: MessageKind, text: str) -> None:
        if text := bounded(text):
            self.messages.append(Message(kind, text, self.ended_at, len(self.steps)))

    def note_input(self, given: Mapping[str, object]) -> None:
        """A tool's input may name files beside its main one, such as a search's glob."""
        for name, value in given.items():
            for each in value if isinstance(value, list) else [value]:
                if isinstance(each, str) and (
                    re.search(_NAMES_FILES, name) or (name == "pattern" and "/" in each)
                ):
                    self.reached.append(each[:_HEAD_KEPT])

    def add_ask(self, ask: Ask) -> None:
        """Something that the user typed while the agent worked."""
        self.asks.append(ask)
        self.note("prompt", ask.text)

    def note_choice(self, question: str, answer: str) -> None:
        """The user's answer to a question of the agent's."""
        if answer := bounded(answer):
            self.note("choice", f"{bounded(question)}\n→ {answer}")

    def say(self, text: str) -> None:
        if text := bounded(text):
            self.answer = bounded(f"{self.answer}\n\n{text}") if self.answer else text
            self.messages.append(Message("prose", text, self.ended_at, len(self.steps)))

    def add_step(self, step: Step) -> Step:
        step.remark = self.answer
        # Ticking off a to-do after the answer does not make the answer a passing remark.
        if step.action != "plan" or len(self.answer) <= 300:
            self.answer = ""
        self.steps.append(step)
        return step

    def finish_command(self, step: Step, succeeded: bool | None, output: str) -> None:
        output = without_private(output)
        if len(output) > 2 * _OUTPUT_KEPT:
            # Whole lines only: half a secret would not be recognised as one.
            head, tail = output[:_OUTPUT_KEPT], output[-_OUTPUT_KEPT:]
            output = head.rpartition("\n")[0] + "\n" + tail.partition("\n")[2]
        step.succeeded, step.output = succeeded, output
        place = next(at for at in reversed(range(len(self.steps))) if self.steps[at] is step)
        self.messages.append(Message("command", "", self.ended_at, place))


def bounded(text: str) -> str:
    """A text without injected or private parts, and with the middle of a very long one cut out."""
    text = without_private(without_injected(text)).strip()
    if len(text) <= _HEAD_KEPT + _TAIL_KEPT:
        return text
    # Whole words only: half a secret would not be recognised as one.
    head, tail = text[:_HEAD_KEPT].rsplit(None, 1)[0], text[-_TAIL_KEPT:].partition("\n")[2]
    # The cut may have taken the header by which a private key is known.
    if "-----END" in tail:
        tail = tail.rpartition("-----END")[2].partition("-----")[2]
    return f"{head}\n…\n{tail}"


def without_blocks(text: str, *pairs: tuple[str, str]) -> str:
    """Remove what lies between each pair of markers, in linear time."""
    for opening, closing in pairs:
        first, *rest = text.split(opening)
        text = first + "".join(part.partition(closing)[2] for part in rest)
    return text


def without_injected(text: str) -> str:
    return without_blocks(text, *_INJECTED_BLOCKS)
