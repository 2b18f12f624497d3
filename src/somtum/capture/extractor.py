"""What is worth keeping from one turn, in words that stand on their own."""

from datetime import date

from somtum.capture import causes, dead_ends, titles
from somtum.capture.note import Note
from somtum.core.records.memory_parts import TRANSIENT, UNTESTED
from somtum.core.records.redacted_turn import RedactedAsk, RedactedTurn
from somtum.core.records.turn import SCRIPT
from somtum.core.text import intent, looking_back, pastes, periods, prose, strings, tokenizer
from somtum.core.text.stemmer import rare_terms, topic_terms
from somtum.turns import proposals, shell_commands

_FILES_KEPT = 20
_RULE_CHARACTERS, _ACKNOWLEDGEMENT = 1500, 300


def changed_files(turn: RedactedTurn) -> list[str]:
    return strings.distinct(step.target for step in turn.done("edit"))[:_FILES_KEPT]


def _files_discussed(turn: RedactedTurn) -> list[str]:
    read = strings.distinct(step.target for step in turn.done("read"))
    talk = turn.asks[0].text + turn.answer
    named = [file for file in read if file.rpartition("/")[2] in talk]
    return (named or (read if len(read) <= 3 else []))[:5]


def _lasting(sentences: tuple[str, ...]) -> list[str]:
    return [each for each in sentences if not intent.is_transient(each)] or list(sentences)


def _asked(turn: RedactedTurn) -> dict[str, str]:
    first, *later = (ask.text for ask in turn.asks)
    if any(intent.has_pasted_rule(line, first) for line in first.split("\n")[:40]):
        first = "\n".join(pastes.typed_lines(first))
    proposed = proposals.recommendation(turn.proposal)
    # A proposal is never quoted without its reply, which may have picked something else.
    later = [
        ask
        for ask in later
        if (proposed and ask == turn.reply) or (rare_terms(ask) and not intent.is_assent(ask))
    ]
    return {
        "Asked": prose.joined(_lasting(prose.requests(first)), 320),
        "Proposed": proposed,
        "Then": strings.shorten(" ".join(" ".join(pastes.typed_lines(ask)) for ask in later), 280),
    }


def _outcome(turn: RedactedTurn) -> str:
    is_plan_done = turn.changes and not turn.interrupted
    report = turn.answer or "".join(turn.said("plan")[-1:] if is_plan_done else [])
    gist = prose.gist(report, 600)
    said = tuple(prose.sentences([gist]))
    return gist if len(lasting := _lasting(said)) == len(said) else " ".join(lasting)


def _if_news(text: str, known: str) -> str:
    words = topic_terms(text)
    return text if len(words - topic_terms(known)) > 0.4 * len(words) else ""


def _commit(turn: RedactedTurn, outcome: str) -> str:
    """The last commit's message, where it adds to the outcome."""
    subject, _, body = "".join(turn.said("commit")[-1:]).partition("\n")
    return _if_news(prose.gist(prose.unwrapped(body) or subject, 360), outcome)


def _work(turn: RedactedTurn, opens_conversation: bool) -> Note | None:
    ask, changed, parts = turn.asks[0], changed_files(turn), _asked(turn)
    if dead_end := dead_ends.within(turn, parts["Asked"], changed):
        return dead_end
    recovery, outcome = causes.recovery_in(turn), _outcome(turn)
    title = titles.choose(turn, opens_conversation)
    if not (turn.changes or recovery) or (turn.proposal and not turn.changes):
        return _talk(turn, parts, title, outcome)
    detour = recovery if recovery and not recovery.by_editing else None
    failing = None if recovery else causes.left_failing(turn)
    error = recovery.failure.error if recovery else causes.pasted_error(ask.text)
    parts["Decided"] = proposals.answers_to_questions(turn)
    if detour:
        parts["Failed"] = shell_commands.shown(detour.failure.target)
    elif failing:
        parts["Failed"] = f"{shell_commands.shown(failing.target)}, after the last change"
    parts["Error"] = strings.shorten(failing.error if failing else error, 240)
    parts["Cause"] = causes.cause(turn, recovery, outcome)
    parts["Did not help"] = causes.ruled_out(turn)
    if not (parts["Cause"] or parts.get("Proposed")):
        parts["Answer"] = _if_news(prose.gist(turn.proposal, 280), outcome)
    commit = _commit(turn, outcome)
    parts["Outcome"] = outcome if outcome or turn.answer or commit else "Left unfinished."
    parts["Commit"] = commit
    parts["Worked"] = ", ".join(shell_commands.that_work(turn.steps))
    is_fix = (recovery or error or parts["Cause"]) and not (detour or failing)
    kind = "bugfix" if is_fix else "other"
    if detour:
        parts["Worked"] = shell_commands.shown(detour.success.target)
        if not turn.changes:
            kind, title = "command", titles.of_detour(detour) or title
    title = title or error or f"Changed {', '.join(changed[:3]) or 'a file'}"
    if kind == "other" and (parts["Decided"] or parts.get("Proposed")):
        kind = "decision"
    was_to_fix = kind == "bugfix" or causes.reports_trouble(ask.text)
    tags = [UNTESTED] if was_to_fix and not shell_commands.runs(turn.steps) else []
    return Note(ask, kind, strings.shorten(title, 80), parts, changed, tags=tags)


def _is_passing(turn: RedactedTurn) -> bool:
    """The point of the turn was how things stood at that moment."""
    ask, opening = turn.asks[0].text, next(prose.statements(turn.answer), "")
    if not intent.is_question(ask) and any(map(intent.is_transient, prose.requests(ask)[:1])):
        return True
    is_brief_report = len(turn.answer) < 200 and intent.is_transient(turn.answer)
    return is_brief_report or intent.is_transient(opening)


def _only_looks_back(turn: RedactedTurn) -> bool:
    """The timeline answered it, so the answer only retells what is stored."""
    ask = turn.asks[0].text
    asks_back = looking_back.asks_for_open_work(ask) or periods.asked_about(ask, date.today())
    return bool(asks_back) and len(prose.requests(ask)) == 1 and not turn.done("read")


def _talk(turn: RedactedTurn, parts: dict[str, str], title: str, outcome: str) -> Note | None:
    """A turn that changed no file: an answer, a job done in the shell, or chatter."""
    if _only_looks_back(turn):
        return None
    ask = turn.asks[0]
    if is_passing := _is_passing(turn):
        outcome = prose.gist(turn.answer, 600)
    commit = _commit(turn, outcome)
    asked, told = set(tokenizer.topic_words(ask.text)), set(tokenizer.topic_words(outcome + commit))
    question = intent.is_question(ask.text)
    if question or is_passing:
        settled = len(tokenizer.words(outcome)) >= 1 and len(asked | told) >= 3
    elif turn.steps:
        # A bare command, such as "ls", only has its output repeated, and "Done" adds nothing.
        is_news = len(topic_terms(outcome + commit) - topic_terms(ask.text)) >= 1
        settled = is_news and len(asked | told) >= 3 and not shell_commands.is_routine(ask.text)
    else:
        settled = len(asked) >= 2 and len(told - asked) >= 5
    if not settled or not title:
        return None
    parts["Answer" if question else "Outcome"] = outcome
    parts["Commit"] = commit
    parts["Worked"] = ", ".join(shell_commands.that_work(turn.steps))
    kind = "learning" if question else "other"
    tags = [TRANSIENT] if is_passing else []
    return Note(ask, kind, title, parts, _files_discussed(turn), tags=tags)


def rule_in(ask: RedactedAsk) -> Note | None:
    whole = ask.is_rule or (
        intent.lays_down_a_rule(ask.text)
        and intent.is_only_directives(ask.text)
        and len(ask.text) <= _RULE_CHARACTERS
    )
    lasting = intent.directives(ask.text, lasting_only=True)
    said = (intent.directives(ask.text) or [ask.text]) if whole else lasting
    # In "That's wrong. Never use floats.", the rule is the title.
    title = next((titles.of_rule(each) for each in lasting or said if tokenizer.words(each)), "")
    if not title:
        return None
    typed = strings.printable(ask.text)
    if not whole or " ".join(pastes.typed_lines(ask.text)).split() != typed.split():
        typed = strings.shorten("\n".join(said), _RULE_CHARACTERS)
    is_passing = not lasting and any(map(intent.is_transient, prose.requests(ask.text)))
    part = "" if whole else "rule"
    tags = [TRANSIENT] if is_passing else []
    return Note(ask, "decision", title, words=typed, part=part, tags=tags)


def _name_subject(work: Note, turn: RedactedTurn, in_focus: list[str]) -> None:
    """A follow-up such as "What are its risks?" is about what was discussed before it."""
    if work.files:
        in_focus[:] = work.files[:2]
    elif turn.steps or not intent.leans_on_conversation(work.ask.text):
        in_focus.clear()
    elif in_focus:
        work.files = list(in_focus)
        work.title = titles.about(work.title, in_focus[0].rpartition("/")[2])


def of(
    turn: RedactedTurn, in_focus: list[str], opens_conversation: bool
) -> tuple[Note | None, list[Note]]:
    """The note on the work, if there is one, and a note for each ask that laid down a rule.

    `in_focus` holds the files that the conversation was last about, and is kept up to date.
    """
    is_a_persons = not turn.secondhand and turn.author != SCRIPT
    rules = [rule for ask in turn.asks if is_a_persons and (rule := rule_in(ask))]
    if work := _work(turn, opens_conversation):
        _name_subject(work, turn, in_focus)
    return work, rules


def combined(turn: RedactedTurn, work: Note | None, rules: list[Note]) -> list[Note]:
    """An ask that is only a rule gives one memory, which also says what was done about it."""
    opening = next((rule for rule in rules if rule.ask is turn.asks[0]), None)
    if opening and not opening.part:
        opening.files = changed_files(turn)
        if work and work.kind == "bugfix":
            work.part = "fix"
        elif work:
            if not turn.asks[0].is_rule:
                opening.parts = {**work.parts, "Asked": ""}
            # "That's wrong" is no title.
            if len(tokenizer.topic_words(opening.title)) < 2:
                opening.title = work.title
            work = None
    elif (
        opening
        and not turn.steps
        and len(turn.answer) < _ACKNOWLEDGEMENT
        and not intent.is_question(opening.ask.text)
    ):
        work = None  # The agent only acknowledged it.
    return [*filter(None, [work]), *rules]
