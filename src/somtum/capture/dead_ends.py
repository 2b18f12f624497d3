"""An approach that was tried, and whose edits were taken back."""

from somtum.capture import causes, titles
from somtum.capture.note import Note
from somtum.capture.repeats import is_negated
from somtum.core.records import memory_parts
from somtum.core.records.memory import Memory
from somtum.core.records.redacted_turn import RedactedTurn
from somtum.core.text import prose, strings
from somtum.turns import attempts, shell_commands

_PART_UNITS = 360


def _how_it_failed(texts: list[str]) -> str:
    said = [sentence for text in texts for sentence in prose.statements(text)]
    telling = (
        each
        for each in said
        if causes.reports_trouble(each) or attempts.explains(each) or is_negated(each)
    )
    return prose.joined(telling, _PART_UNITS)


def _note(turn: RedactedTurn, tried: str, failed: str, error: str, files: list[str]) -> Note:
    outcome = (each for each in prose.statements(turn.answer) if each not in failed)
    parts = {
        "Tried": tried,
        "Failed": failed,
        "Error": strings.shorten(error, 240),
        "Outcome": f"Undone. {prose.joined(outcome, _PART_UNITS)}",
    }
    title = titles.of_dead_end(tried)
    return Note(turn.asks[0], "learning", title, parts, files, tags=[memory_parts.DEAD_END])


def _last_error(turn: RedactedTurn) -> str:
    runs = shell_commands.runs(turn.steps)
    return next((step.error for _, step in reversed(runs) if step.error), "")


def within(turn: RedactedTurn, asked: str, files: list[str]) -> Note | None:
    """A turn that made changes, found that they do not work, and kept none of them."""
    if not turn.changes or attempts.standing_edits(turn.steps):
        return None
    remarks = [step.remark for step in turn.steps[-4:]]
    failed, error = _how_it_failed([turn.answer]) or _how_it_failed(remarks), _last_error(turn)
    # Debugging code is taken out again too, but by hand.
    is_discarded = any(attempts.discards(step, files) for step in turn.steps)
    return _note(turn, asked, failed, error, files) if is_discarded or (error and failed) else None


def of_earlier(turn: RedactedTurn, earlier: Memory, asked_was_a_rule: bool) -> Note:
    before = memory_parts.among_words(earlier.body)
    reports = [before.get("Cause", ""), before.get("Outcome", ""), turn.asks[0].text, turn.answer]
    error = _last_error(turn) or before.get("Error", "")
    tried = earlier.title if asked_was_a_rule else before.get("Asked") or earlier.title
    if not memory_parts.parse(earlier.body):
        tried = f"The changes for the rule: {earlier.title}"
    return _note(turn, tried, _how_it_failed(reports), error, list(earlier.files))
