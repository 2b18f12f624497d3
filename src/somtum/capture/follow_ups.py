"""What a turn shows about the one before it: the same error is back, or its edits were undone."""

from dataclasses import dataclass

from somtum.capture import causes, dead_ends, titles
from somtum.capture.note import Note
from somtum.core.light_dataclass import Record
from somtum.core.records import memory_parts
from somtum.core.records.memory import Memory
from somtum.core.records.redacted_turn import RedactedTurn
from somtum.core.text import error_lines, prose
from somtum.turns import attempts

_LINES_KEPT = 64


def _sample(checksums: set[int]) -> list[int]:
    return sorted(checksums)[:_LINES_KEPT]


def _net_change(turn: RedactedTurn) -> tuple[set[int], set[int]]:
    """The lines that the turn added in the end, and those that it removed."""
    wrote = {line for step in turn.changes for line in step.wrote}
    erased = {line for step in turn.changes for line in step.erased}
    return wrote - erased, erased - wrote


class Trace(Record):
    """What the next turn has to know of a turn. It is saved with the cursor, so it holds no text."""

    id: str = ""
    # Checksums of the paths that it changed, and of samples of the lines that it wrote and erased.
    files: list[int] = []
    lines: list[int] = []
    erased: list[int] = []

    @classmethod
    def of(cls, turn: RedactedTurn) -> "Trace":
        wrote, erased = _net_change(turn)
        files = {step.file for step in turn.changes}
        return cls(id=turn.id, files=_sample(files), lines=_sample(wrote), erased=_sample(erased))


@dataclass
class FollowUp:
    """A turn, with the memory and the trace of the turn before it."""

    turn: RedactedTurn
    earlier: Memory
    trace: Trace

    def __post_init__(self) -> None:
        self._before = memory_parts.parse(self.earlier.body)

    def revised(self, note: Note | None) -> Note | None:
        """The note that takes the earlier memory's place, or None if that memory still stands."""
        if not (self._before and self.trace.files) or memory_parts.DEAD_END in self.earlier.tags:
            return None
        if self._only_undoes():
            return dead_ends.of_earlier(self.turn, self.earlier)
        return self._second_try(note) if note and self._fails_again() else None

    def _only_undoes(self) -> bool:
        """It takes the earlier work out, and puts nothing in its place."""
        if not self.turn.changes:
            steps, files = self.turn.steps, self.earlier.files
            discarded = sum(
                any(attempts.discards(step, [file]) for step in steps) for file in files
            )
            # A turn that commits has kept the work, whatever else it tidied away.
            is_dropped = 2 * discarded > len(files) and not any(map(attempts.keeps_work, steps))
            return is_dropped or any(map(attempts.reverts_a_commit, steps))
        wrote, erased = _net_change(self.turn)
        is_taken_out = 2 * len(erased.intersection(self.trace.lines)) > len(self.trace.lines)
        return is_taken_out and _sample(wrote) == self.trace.erased

    def _fails_again(self) -> bool:
        before = error_lines.signature(error_lines.core(self._before.get("Error", "")))
        again = error_lines.signature(error_lines.core(causes.pasted_error(self.turn.asks[0].text)))
        return len(before.split()) > 1 and before == again

    def _second_try(self, note: Note) -> Note:
        """A pasted error rarely names its subject, so the note takes over the first request."""
        before, asked = self._before, self._before.get("Asked", "")
        claim = before.get("Cause") or prose.gist(before.get("Outcome", ""), 220)
        guesses = (
            before.get("Did not help"),
            claim,
            note.parts.get("Did not help"),
        )
        note.parts |= {
            "Asked": asked,
            "Did not help": prose.joined(filter(None, guesses), 400),
            "Error": note.parts.get("Error") or before["Error"],
        }
        note.kind = "bugfix" if self.turn.changes else note.kind
        note.files = note.files or list(self.earlier.files)
        note.title = titles.choose(self.turn, with_ask=False) or self.earlier.title
        return note
