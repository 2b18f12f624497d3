"""An approach that was tried and given up."""

import re

from somtum.capture import attempts, causes, shell_commands, titles
from somtum.capture.note import Note
from somtum.core import memory_parts
from somtum.core.memory import Memory
from somtum.core.redacted_turn import RedactedTurn
from somtum.core.text import intent, prose, strings

_ABANDONS = re.compile(
    r"(?i)\b(?:abandon\w*|g[ai]v(?:e|ing) up|dead end|not worth (?:it|pursuing)|not viable"
    r"|(?:scrap|drop|ditch|forget|shelve)\w* (?:about )?(?:it|that|this|the (?:\S+ )?(?:idea"
    r"|experiment|approach|attempt|branch))"
    r"\b(?! (?:column|table|line|file|field|test|import|index)))"
    r"|ล้มเลิก|ไม่เอาแล้ว|เลิก(?:ทำ|เถอะ|เลย)|ยกเลิก|ช่างมัน|ทิ้ง(?:ไป|เลย)|放弃|算了"
)
_GOES_BACK = re.compile(
    r"(?i)\b(?:revert\w*|roll(?:ed|ing)? (?:it |that )?back|undo|undid|back(?:ed)? (?:it "
    r"|that )?out|never ?mind"
    r"|forget|drop|(?:stay|stick)\w* (?:on|with)|(?:go|going|went|switch\w*) back|back (?:on"
    r"|to))\b|ย้อนกลับ|กลับไป"
)
_FAILS = re.compile(
    r"(?i)\b(?:fail\w*|br(?:eaks?|oke\w*)|crash\w*|slower|worse|hangs?|resets?|drops|rejects?|incompatible"
    r"|unsupported|cannot|can['’]t|only (?:speaks|supports)|(?:does|did|do|wo) ?n[o'’]t)\b"
    r"|ไม่(?:ได้|รองรับ|ผ่าน)|พัง|ช้า"
)
_LEAVES_BRANCH = re.compile(r"\bgit (?:checkout|switch) (?:main|master|develop|trunk|-)(?:\s|;|$)")
_REDOES = re.compile(r"(?i)\b(?:instead|redo|and (?:use|do|make|try|write))\b|แทน")
_PART_UNITS = 360


def _leaves_branch(turn: RedactedTurn) -> bool:
    commands = [step.target for step in turn.done("command")]
    keeps_work = re.search(r"\bgit (?:merge|rebase|cherry-pick)|\bgh pr ", " ".join(commands))
    return not keeps_work and any(map(_LEAVES_BRANCH.search, commands))


def _says(pattern: re.Pattern[str], text: str) -> bool:
    """As a statement: an offer, a condition or a denial gives nothing up."""
    return any(
        (found := pattern.search(sentence))
        and not sentence.endswith("?")
        and not re.search(
            r"(?i)\b(?:if|can|could|unless)\b|(?:not|n['’]t|never) $", sentence[: found.start()]
        )
        for sentence in prose.sentences(prose.lines(text[:1000]))
    )


def _how_it_failed(texts: list[str]) -> str:
    said = [sentence for text in texts for sentence in prose.statements(text)]
    telling = (each for each in said if _FAILS.search(each) or attempts.explains(each))
    return prose.joined(telling, _PART_UNITS)


def _note(turn: RedactedTurn, tried: str, failed: str, error: str, files: list[str]) -> Note:
    outcome = (each for each in prose.statements(turn.answer) if each not in failed)
    parts = {
        "Tried": tried,
        "Failed": failed,
        "Error": strings.shorten(error, 240),
        "Outcome": f"Given up. {prose.joined(outcome, _PART_UNITS)}",
    }
    title = titles.of_dead_end(tried)
    return Note(turn.asks[0], "learning", title, parts, files, tags=[memory_parts.DEAD_END])


def _last_error(turn: RedactedTurn) -> str:
    runs = shell_commands.runs(turn.steps)
    return next((step.error for _, step in reversed(runs) if step.error), "")


def within(turn: RedactedTurn, asked: str, files: list[str]) -> Note | None:
    """A turn that made changes, found that they do not work, and kept none of them."""
    if not turn.changes:
        return None
    closing = "\n".join([turn.answer, *(ask.text for ask in turn.asks[1:])])
    failed = _how_it_failed([turn.answer]) or _how_it_failed(
        [step.remark for step in turn.steps[-4:]]
    )
    error, says_so = _last_error(turn), _says(_ABANDONS, closing)
    is_undone = not attempts.standing_edits(turn.steps)
    is_left = _leaves_branch(turn) or (bool(error) and not causes.recovery_in(turn))
    if (is_undone or _leaves_branch(turn)) and (failed or error) and _says(_GOES_BACK, closing):
        return _note(turn, asked, failed, error, files)
    if (says_so and (is_undone or is_left)) or (is_undone and error and failed):
        return _note(turn, asked, failed, error, files)
    return None


def gives_up_earlier(turn: RedactedTurn, undoes_it: bool) -> bool:
    """The turn drops the work of the one before, and puts nothing in its place."""
    ask = turn.asks[0].text
    if turn.changes and (not undoes_it or _REDOES.search(ask)):
        return False
    said = f"{ask}\n{turn.answer}"
    if undoes_it or _leaves_branch(turn):
        return _says(_ABANDONS, said) or (
            _says(_GOES_BACK, said) and (undoes_it or bool(_FAILS.search(said)))
        )
    return len(ask) < 200 and _says(_ABANDONS, ask) and not intent.is_question(ask)


def of_earlier(turn: RedactedTurn, earlier: Memory) -> Note:
    before = memory_parts.parse(earlier.body)
    reports = [before.get("Cause", ""), before.get("Outcome", ""), turn.asks[0].text, turn.answer]
    error = _last_error(turn) or before.get("Error", "")
    tried = before.get("Asked") or earlier.title
    return _note(turn, tried, _how_it_failed(reports), error, list(earlier.files))
