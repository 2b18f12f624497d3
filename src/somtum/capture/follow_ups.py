"""What a turn shows about the one before it: the same error is back, or its edits were undone."""

from collections.abc import Sequence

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
    # A fix made under a rule has a memory of its own.
    fix_id: str = ""
    # Checksums of the paths that it changed, and of samples of the lines that it wrote and erased.
    files: list[int] = []
    lines: list[int] = []
    erased: list[int] = []

    @classmethod
    def of(cls, turn: RedactedTurn) -> "Trace":
        wrote, erased = _net_change(turn)
        return cls(
            id=turn.id,
            fix_id=turn.asks[0].memory_id("fix"),
            files=_sample({step.file for step in turn.changes}),
            lines=_sample(wrote),
            erased=_sample(erased),
        )


def _only_undoes(turn: RedactedTurn, files: Sequence[str], trace: Trace) -> bool:
    """It takes the earlier work out, and puts nothing in its place."""
    if not turn.changes:
        steps = turn.steps
        discarded = sum(any(attempts.discards(step, [file]) for step in steps) for file in files)
        # A turn that commits has kept the work, whatever else it tidied away.
        is_dropped = 2 * discarded > len(files) and not any(map(attempts.keeps_work, steps))
        return is_dropped or any(map(attempts.reverts_a_commit, steps))
    wrote, erased = _net_change(turn)
    is_taken_out = 2 * len(erased.intersection(trace.lines)) > len(trace.lines)
    return is_taken_out and _sample(wrote) == trace.erased


def _fails_again(turn: RedactedTurn, error: str) -> bool:
    before = error_lines.core_signature(error)
    again = error_lines.core_signature(causes.pasted_error(turn.asks[0].text))
    return len(before.split()) > 1 and before == again


def revised(turn: RedactedTurn, note: Note | None, earlier: Memory, trace: Trace) -> Note | None:
    """The note that overtakes the memory of the turn before, or None if that memory still stands."""
    before = memory_parts.among_words(earlier.body)
    if not (before and trace.files) or memory_parts.DEAD_END in earlier.tags:
        return None
    if _only_undoes(turn, earlier.files, trace):
        return dead_ends.of_earlier(turn, earlier, asked_was_a_rule=earlier.id == trace.fix_id)
    if not (note and _fails_again(turn, before.get("Error", ""))):
        return None
    claim = before.get("Cause") or prose.gist(before.get("Outcome", ""), 220)
    guesses = (before.get("Did not help"), claim, note.parts.get("Did not help"))
    # A pasted error rarely names its subject, so the note takes over the first request.
    note.parts |= {
        "Asked": before.get("Asked", ""),
        "Did not help": prose.joined(filter(None, guesses), 400),
        "Error": note.parts.get("Error") or before["Error"],
    }
    note.kind = "bugfix" if turn.changes else note.kind
    note.files = note.files or list(earlier.files)
    note.title = titles.choose(turn, with_ask=False) or earlier.title
    return note
