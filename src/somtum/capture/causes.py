"""What went wrong in a turn: the error, its true cause, and the causes that were ruled out."""

import re
from collections.abc import Iterable, Iterator

from somtum.core.records.redacted_turn import RedactedStep, RedactedTurn
from somtum.core.text import error_lines, pastes, prose, strings, tokenizer
from somtum.turns import attempts, shell_commands
from somtum.turns.shell_commands import Recovery

_TROUBLE = re.compile(
    r"(?i)\b(?:fix|bug|fail\w*|broken?|crash\w*|flaky|hangs?|error|times? out|regression"
    r"|not working|slower|worse|red)\b"
    r"|พัง|บั๊ก|ไม่ผ่าน|แก้|报错|失败"
)
_DENIAL = re.compile(
    r"(?i)\b(?:not|never|was ?n['’]t|is ?n['’]t) (?:it\b|because|caused|due|to blame|the (?:real |root )?"
    r"(?:cause|problem|issue|culprit))|ไม่ใช่(?:สาเหตุ|เพราะ)"
)
_SHORT_TURN = 20
_SHORT_FIX = 6
_CAUSE_UNITS = 280


def recovery_in(turn: RedactedTurn) -> Recovery | None:
    """The failure that the turn was about, if it was overcome.

    In long work the agent breaks and mends many things, which nobody will meet again.
    """
    first_edit = next((at for at, step in enumerate(turn.steps) if step.is_change), len(turn.steps))
    found = [
        each
        for each in shell_commands.recoveries(turn.steps)
        if each.start < first_edit
        or (len(turn.steps) <= _SHORT_TURN and each.by_editing and _was_puzzling(turn))
        or (not each.by_editing and "command not found" in each.failure.error)
    ]
    return next((each for each in found if each.by_editing), next(iter(found), None))


def reports_trouble(ask: str) -> bool:
    return bool(_TROUBLE.search(ask))


def _was_puzzling(turn: RedactedTurn) -> bool:
    remarks = (step.remark for step in turn.steps)
    return reports_trouble(turn.asks[0].text) or any(map(attempts.explains, remarks))


def pasted_error(ask: str) -> str:
    if "\n" not in ask:
        return ""
    output = (line for line in ask.split("\n") if not pastes.is_typed(line) or "rror" in line)
    return strings.shorten(error_lines.first_error("\n".join(output)), 240)


def explanations(texts: Iterable[str]) -> Iterator[str]:
    return (
        sentence
        for text in texts
        for sentence in prose.statements(text)
        if attempts.explains(sentence) and not _DENIAL.search(sentence)
    )


def _diagnosis(remark: str) -> str:
    said = (each for each in prose.statements(remark) if not attempts.reports_no_change(each))
    return next(explanations([remark]), None) or prose.joined(said, _CAUSE_UNITS)


def ruled_out(turn: RedactedTurn) -> str:
    """A guess whose edit did not help. Debugging code that was taken out again is no guess."""
    if len(turn.steps) > 2 * _SHORT_TURN:
        return ""  # Long work meets many failures, and a guess may be about any of them.
    overtaken = [turn.steps[at] for at in sorted(attempts.overtaken_steps(turn))]
    guesses = list(explanations(step.remark for step in overtaken)) or [
        _diagnosis(turn.steps[at].remark)
        for at in sorted(attempts.refuted_steps(turn))
        if turn.steps[at].is_change
    ]
    return prose.joined(filter(None, guesses), _CAUSE_UNITS)


def _names_the_cause(sentence: str) -> bool:
    names = (" cause", "the issue", "the problem", "the bug", "เหตุ")
    return any(name in sentence.lower() for name in names)


def _stated_cause(turn: RedactedTurn, has_wrong_guesses: bool) -> str:
    """With no run to confirm a guess, only what was said of the finished work counts."""
    if not reports_trouble(" ".join([*(ask.text for ask in turn.asks), turn.answer[:80]])):
        return ""
    said = [turn.answer, *turn.said("commit"), *turn.said("plan"), turn.proposal]
    if len(turn.steps) <= _SHORT_TURN and not has_wrong_guesses:
        said += [step.remark for step in reversed(turn.steps) if step.is_change]
    # In a long text, a mere "because" is as likely to be about something else.
    named = (each for each in explanations(map(prose.unwrapped, said)) if _names_the_cause(each))
    return next(named, "") or next(explanations(each for each in said if len(each) < 500), "")


def _end_of_error(turn: RedactedTurn, recovery: Recovery) -> int:
    """The run at which the first error was gone. What is said after it is about the next one."""
    failure, end = recovery.failure, recovery.start + len(recovery.between) + 1
    for at, run in shell_commands.runs(turn.steps[:end]):
        is_same_job = shell_commands.job_of(run.target) == shell_commands.job_of(failure.target)
        is_new_error = error_lines.signature(run.error) != error_lines.signature(failure.error)
        was_edited = any(step.is_change for step in turn.steps[recovery.start : at])
        if was_edited and is_same_job and is_new_error:
            return at
    return end


def left_failing(turn: RedactedTurn) -> RedactedStep | None:
    """The run after the last edit, if it was the turn's last and it failed."""
    for at, run in shell_commands.runs(turn.steps)[-1:]:
        if run.error and not any(step.is_change for step in turn.steps[at:]):
            return run
    return None


def cause(turn: RedactedTurn, recovery: Recovery | None, outcome: str) -> str:
    """The explanation that stood at the end, unless the outcome already gives it."""
    overtaken = attempts.overtaken_steps(turn)
    if recovery:
        span = range(recovery.start + 1, _end_of_error(turn, recovery) + 1)
        standing = [turn.steps[at] for at in span if at not in overtaken]
        before_edits = [step.remark for step in standing if step.is_change and step.remark]
        said = [*reversed(before_edits), *(step.remark for step in reversed(standing)), turn.answer]
        found = next(explanations(said), "")
        if not found and before_edits and len(standing) <= _SHORT_FIX:
            found = _diagnosis(before_edits[-1])
    else:
        found = _stated_cause(turn, bool(overtaken))
    is_news = set(tokenizer.topic_words(found)) - set(tokenizer.topic_words(outcome))
    is_needed = len(is_news) > 1 or bool(overtaken)
    return strings.shorten(found, _CAUSE_UNITS).rstrip(":") if is_needed else ""
