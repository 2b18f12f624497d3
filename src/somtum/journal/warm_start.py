"""Writing a warm start from the conversation itself. It reads from the first turn each time."""

import math
import time
from collections import deque
from collections.abc import Callable, Iterable
from functools import reduce

from somtum.agents.protocol import Transcript
from somtum.capture import extractor
from somtum.core.records.redacted_turn import RedactedAsk, RedactedTurn, TurnGroup
from somtum.core.records.withheld import Withheld
from somtum.core.state import warm_start_files
from somtum.core.text import intent, language, pastes, strings, tokenizer
from somtum.journal import erased, open_work
from somtum.recall import context_block
from somtum.store.workspace import ProjectView
from somtum.turns import shell_commands
from somtum.turns.turn_reader import TurnReader
from somtum.turns.turn_redactor import TurnRedactor

# With the pinned rules beside it, this stays under the client's cap.
UNITS = 5_800
_TURNS_OF_WORK = 20
_ACKNOWLEDGEMENT, _RULE = 300, 600
_INTRODUCTION = "From this conversation, before it was compacted:"


def _rules_in(ask: RedactedAsk, turn: RedactedTurn) -> dict[str, bool]:
    """What the user laid down, verbatim, and whether it is meant to last."""
    if ask.is_rule:
        return {ask.text: True}
    if language.language_of(ask.text) not in intent.LANGUAGES:
        # Rules cannot be told from requests here. One that the agent only acknowledged comes first.
        was_noted = not turn.steps and len(turn.answer) < _ACKNOWLEDGEMENT
        lines = pastes.typed_lines(ask.text)
        return {each: was_noted for each in lines if each[-1:] not in "?？" and len(each) < _RULE}
    lasting = intent.directives(ask.text, lasting_only=True)
    if len(ask.text) < 400 and intent.is_only_directives(ask.text):
        return {ask.text: bool(lasting)}
    return {sentence: sentence in lasting for sentence in intent.directives(ask.text)}


def _section(heading: str, items: Iterable[str]) -> list[str]:
    lines = ["- " + context_block.indented(item).lstrip() for item in items if item]
    return [heading, *lines] if lines else []


def _fitting(rules: dict[str, bool], room: int) -> list[str]:
    """Lasting rules first, from the oldest; then corrections, from the newest. Whole ones only."""
    lasting = [rule for rule in rules if rules[rule]]
    kept = set()
    for rule in [*lasting, *(rule for rule in reversed(rules) if not rules[rule])]:
        if (needs := strings.units(context_block.indented(rule)) + 1) <= room:
            room -= needs
            kept.add(rule)
    lines = [rule for rule in rules if rule in kept]
    if left_out := len(rules) - len(kept):
        lines.append(f"({left_out} more did not fit.)")
    return lines


def _unresolved_error(turns: list[RedactedTurn]) -> str:
    steps = [step for turn in turns for step in turn.steps]
    fixed = [recovery.success for recovery in shell_commands.recoveries(steps)]
    for _, step in reversed(shell_commands.runs(steps)):
        if any(step is success for success in fixed):
            break
        if step.succeeded is False:
            return f"{shell_commands.shown(step.target)}: {strings.shorten(step.error, 240)}"
    return ""


def _work(turns: list[RedactedTurn], todos: list[str], allowed: Callable[[str], str]) -> list[str]:
    """`allowed` gives what may be said of a text."""
    asks = [
        rest
        for turn in turns
        for ask in turn.asks
        if tokenizer.has_topic(ask.text) and ask.text[0] != "/" and (rest := allowed(ask.text))
    ]
    task = next((ask for ask in reversed(asks) if not intent.is_only_directives(ask)), "")
    changed = strings.distinct(
        file for turn in reversed(turns) for file in extractor.changed_files(turn)
    )
    steps = [step for turn in turns for step in turn.steps]
    return [
        *_section("The current task:", [strings.shorten(task, 700)]),
        *_section("Open to-dos:", (strings.shorten(allowed(todo), 90) for todo in todos[:8])),
        *_section("Files being changed:", [strings.shorten(", ".join(changed[:12]), 400)]),
        *_section(
            "Commands that work:", [", ".join(filter(allowed, shell_commands.that_work(steps)))]
        ),
        *_section("The last unresolved error:", [allowed(_unresolved_error(turns))]),
    ]


def save(
    view: ProjectView, transcript: Transcript, conversation_key: str, timeout: float = math.inf
) -> bool:
    """False if reading took over `timeout` seconds, and nothing was saved."""
    deadline, store = time.monotonic() + timeout, view.ready_store()
    said_in: dict[str, dict[str, bool]] = {}
    todos: dict[str, bool] = {}
    recent: deque[RedactedTurn] = deque(maxlen=_TURNS_OF_WORK)
    withheld: list[Withheld] = []
    reader = TurnReader(transcript, TurnRedactor(view), store, with_copies=True)
    for group in erased.left_out_of(reader, store) if store else reader:
        if time.monotonic() > deadline:
            return False
        kept = tuple(
            turn for turn in group.turns if not (store and erased.is_forgotten(store, turn))
        )
        for each in kept:
            for ask in () if each.secondhand else each.asks:
                said_in.setdefault(each.asks[0].record, {}).update(_rules_in(ask, each))
        if kept:
            recent.append(TurnGroup(kept).whole)
            todos = open_work.todos_after(recent[-1], todos)
            withheld += filter(None, [group.withheld])

    def allowed(text: str) -> str:
        return reduce(lambda rest, each: each.out_of(rest), withheld, text)

    rewound = {asks[0].record for asks in transcript.rewound()} if transcript.saw_rewind else set()
    rules = {
        rest: lasts
        for name, said in said_in.items()
        if name not in rewound
        for rule, lasts in said.items()
        if (rest := allowed(rule))
    }
    work = _work(
        [turn for turn in recent if turn.asks[0].record not in rewound],
        [todo for todo, is_done in todos.items() if not is_done],
        allowed,
    )
    room = UNITS - strings.units(context_block.around(_INTRODUCTION, *work)) - 100
    lines = [
        *_section("The user's rules and corrections, in their words:", _fitting(rules, room)),
        *work,
    ]
    if lines:
        warm_start_files.save(
            view.project.id, conversation_key, context_block.around(_INTRODUCTION, *lines)
        )
    return True
