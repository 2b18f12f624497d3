"""What is worth keeping from one turn, in words that stand on their own."""

import re
from dataclasses import dataclass, field

from somtum.capture import shell_commands, titles
from somtum.core.redacted_turn import RedactedAsk, RedactedTurn
from somtum.core.text import error_lines, intent, prose, strings, tokenizer

_CAUSE = re.compile(
    r"(?i)\b(?:because|caused?|due to|the (?:issue|problem|bug|reason|culprit) (?:is|was)|turns out"
    r"|was missing|is missing|off by|stray|typo)\b|เพราะ|สาเหตุ|因为|原因"
)
_GAVE_UP = re.compile(
    r"(?i)\bI (?:could ?n[o'’]t|was(?: not|n['’]t) able to|was unable to) (?:fix|start|get|run|resolve|make)\b"
)
# Work that the agent set going is still running. What a program waits for may well be the answer.
_STILL_WAITING = re.compile(
    r"(?i)(?:[^.!]{0,100}\b(?:dispatched|launched|spawned|kicked off)\b[^.!]{0,100}[.!]\s+(?:now |still )?"
    r"|i(?:['’]m| am) (?:now |still )?)waiting (?:for|on) (?!you)[^.\n]{1,120}\.*\s*"
)
_FILES_KEPT = 20
_RULE_CHARACTERS = 1500


@dataclass
class Note:
    """`ask` is the record that the memory's id derives from; `part` tells two from one ask apart."""

    ask: RedactedAsk
    kind: str
    title: str
    body: str
    files: list[str] = field(default_factory=list)
    part: str = ""


def _body(**parts: str) -> str:
    return "\n".join(f"{label}: {content}" for label, content in parts.items() if content)


def changed_files(turn: RedactedTurn, most: int = _FILES_KEPT) -> list[str]:
    return strings.distinct(step.target for step in turn.done("edit"))[:most]


def _files_discussed(turn: RedactedTurn) -> list[str]:
    read = strings.distinct(step.target for step in turn.done("read"))
    talk = turn.asks[0].text + turn.answer
    named = [file for file in read if file.rpartition("/")[2] in talk]
    return (named or (read if len(read) <= 3 else []))[:5]


def _asked(turn: RedactedTurn) -> dict[str, str]:
    later = [
        ask.text
        for ask in turn.asks[1:]
        if tokenizer.topic_words(ask.text) and not intent.is_assent(ask.text)
    ]
    return {
        "Asked": prose.joined(prose.requests(turn.asks[0].text), 320),
        "Then": prose.joined((each for ask in later for each in prose.requests(ask)), 280),
    }


def _cause(recovery: shell_commands.Recovery, answer: str, outcome: str) -> str:
    """The agent's explanation, unless the outcome already gives it."""
    before_edits = [step.remark for step in recovery.between if step.action == "edit"]
    remarks = [step.remark for step in (*recovery.between, recovery.success)]
    explained = (
        each
        for said in (*remarks, answer)
        for each in prose.statements(said)
        if _CAUSE.search(each)
    )
    # In a short fix, what the agent says just before its edit is the diagnosis.
    diagnosis = before_edits[0] if before_edits and len(recovery.between) <= 6 else ""
    cause = next(explained, None) or prose.gist(diagnosis, 280)
    is_news = set(tokenizer.topic_words(cause)) - set(tokenizer.topic_words(outcome))
    return strings.shorten(cause, 280).rstrip(":") if len(is_news) > 1 else ""


def _work(turn: RedactedTurn) -> Note | None:
    ask, changed = turn.asks[0], changed_files(turn)
    recoveries = [] if _GAVE_UP.search(turn.answer[:300]) else shell_commands.recoveries(turn.steps)
    fix = next((each for each in recoveries if each.by_editing), None)
    detour = next((each for each in recoveries if not each.by_editing), None)
    outcome = prose.gist(turn.answer, 600)
    if not changed and not detour:
        return _talk(turn, outcome)
    parts = _asked(turn)
    recovery = fix or detour
    if recovery:
        parts["Failed"] = "" if fix else shell_commands.shown(recovery.failure.target)
        parts["Error"] = strings.shorten(recovery.failure.error, 240)
        parts["Cause"] = _cause(recovery, turn.answer, outcome)
    elif prose.is_pasted_output(ask.text):
        parts["Error"] = strings.shorten(error_lines.error_line(ask.text), 240)
    if detour and not fix:
        parts["Worked"] = shell_commands.shown(detour.success.target)
    parts["Outcome"] = outcome if turn.answer else "Left unfinished."
    if fix or not detour:
        parts["Worked"] = ", ".join(shell_commands.that_work(turn.steps))
    kind = "bugfix" if fix else "other" if changed else "command"
    title = titles.choose(ask.text, turn.answer, favour_ask=0)
    if detour and kind == "command":
        worked, failed = (
            shell_commands.bare(step.target) for step in (detour.success, detour.failure)
        )
        plain = f"Run {worked}, not {failed}"
        title = plain if len(plain) <= 80 and "\n" not in plain else title or plain
    title = title or parts.get("Error") or f"Changed {', '.join(changed[:3])}"
    return Note(ask, kind, strings.shorten(title, 80), _body(**parts), changed)


def _talk(turn: RedactedTurn, outcome: str) -> Note | None:
    """A turn that changed no file: an answer, a job done in the shell, or chatter."""
    if turn.steps and _STILL_WAITING.fullmatch(turn.answer):
        return None
    ask = turn.asks[0]
    asked, told = set(tokenizer.topic_words(ask.text)), set(tokenizer.topic_words(outcome))
    worked = ", ".join(shell_commands.that_work(turn.steps))
    question = intent.is_question(ask.text)
    if question:
        settled = len(asked) >= 1 and len(tokenizer.words(outcome)) >= 1 and len(asked | told) >= 3
    elif turn.steps:
        # A bare command, such as "ls", only has its output repeated.
        settled = (
            len(told) >= 1 and len(asked | told) >= 3 and not shell_commands.is_routine(ask.text)
        )
    else:
        settled = len(asked) >= 2 and len(told - asked) >= 5 and not intent.is_pleasantry(ask.text)
    title = titles.choose(ask.text, turn.answer, favour_ask=2 if question else 0)
    if not settled or not title:
        return None
    label = "Answer" if question else "Outcome"
    body = _body(**_asked(turn), **{label: outcome}, Worked=worked)
    return Note(ask, "learning" if question else "other", title, body, _files_discussed(turn))


def rule_in(ask: RedactedAsk) -> Note | None:
    whole = ask.is_rule or (
        intent.is_only_directives(ask.text) and len(ask.text) <= _RULE_CHARACTERS
    )
    said = intent.directives(ask.text, lasting_only=not whole) or [ask.text] * ask.is_rule
    title = next((titles.of_rule(each) for each in said if tokenizer.words(each)), "")
    if not title:
        return None
    words = (
        strings.printable(ask.text) if whole else strings.shorten("\n".join(said), _RULE_CHARACTERS)
    )
    return Note(ask, "decision", title, words, part="" if whole else "rule")


def of(turn: RedactedTurn, in_focus: list[str]) -> list[Note]:
    """At most one note on the work, and one for each ask that laid down a rule.

    `in_focus` holds the files that the conversation was last about, and is kept up to date.
    """
    rules = [] if turn.secondhand else [rule for ask in turn.asks if (rule := rule_in(ask))]
    work = _work(turn)
    if work and work.files:
        in_focus[:] = work.files[:2]
    elif work and in_focus and not turn.steps and intent.leans_on_conversation(work.ask.text):
        work.files, work.title = list(in_focus), titles.about(work.title, in_focus[0])
    elif work:
        in_focus.clear()
    opening = next((rule for rule in rules if rule.ask is turn.asks[0]), None)
    if opening and not opening.part:
        opening.files = changed_files(turn)
        if work and work.kind == "bugfix":
            work.part = "fix"
        elif work:
            if turn.done("edit") or shell_commands.runs(turn.steps):
                opening.body += "\n" + work.body.partition("\n")[2]
            work = None
    elif opening and not turn.steps and not intent.is_question(opening.ask.text):
        work = None  # The agent only acknowledged it.
    return [*filter(None, [work]), *rules]


def gives_memory(turn: RedactedTurn) -> bool:
    return bool(of(turn, []))
