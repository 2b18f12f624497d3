"""Writing a warm start from the conversation itself. It reads from the first turn each time."""

import math
import time
from collections import deque
from collections.abc import Callable, Iterable

from somtum.agents.transcripts import Transcript
from somtum.capture import extractor, shell_commands, turn_groups
from somtum.capture.turn_context import Setting
from somtum.core.ids import derived_id
from somtum.core.text import error_lines, intent, strings, tokenizer
from somtum.core.turn import Ask, Turn
from somtum.journal import warm_start_files
from somtum.recall import context_block
from somtum.store import memory_reader, memory_writer
from somtum.store.workspace import Workspace

# With the pinned rules beside it, this stays under the client's cap.
UNITS = 5_800
_TURNS_OF_WORK = 20
_INTRODUCTION = "From this conversation, before it was compacted:"


def _was_withdrawn(workspace: Workspace) -> Callable[[Ask], bool]:
    """Whether the user has forgotten or purged the memory of an ask."""
    store = workspace.connected(workspace.project.id)

    def test(ask: Ask) -> bool:
        ids = [derived_id(ask.at, ask.record + part) for part in ("", "rule")]
        return (
            store is not None
            and store.is_current
            and any(
                memory_writer.is_purged(store, each)
                or ((memory := memory_reader.get(store, each)) and memory.deleted_at)
                for each in ids
            )
        )

    return test


def _rules_in(ask: Ask, redact: Callable[[str], str]) -> dict[str, bool]:
    """What the user laid down, verbatim, and whether it is meant to last."""
    if ask.is_rule:
        return {redact(ask.text): True}
    if not intent.directives(ask.text):
        return {}
    typed = redact(ask.text)
    lasting = intent.directives(typed, lasting_only=True)
    if len(typed) < 400 and intent.is_only_directives(typed):
        return {typed: bool(lasting)}
    return {sentence: sentence in lasting for sentence in intent.directives(typed)}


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
    left_out = [f"({len(rules) - len(kept)} more did not fit.)"] * (len(kept) < len(rules))
    return [rule for rule in rules if rule in kept] + left_out


def _unresolved_error(turns: list[Turn]) -> str:
    steps = [step for turn in turns for step in turn.steps]
    mended = [recovery.success for recovery in shell_commands.recoveries(steps)]
    for _, step in reversed(shell_commands.runs(steps)):
        if any(step is success for success in mended):
            break
        if shell_commands.failed(step):
            return f"{shell_commands.shown(step.target)}: {strings.shorten(error_lines.error_line(step.output), 240)}"
    return ""


def _work(turns: list[Turn], todos: list[str]) -> list[str]:
    asks = [
        ask.text
        for turn in turns
        for ask in turn.asks
        if tokenizer.has_topic(ask.text) and ask.text[0] != "/"
    ]
    task = next((ask for ask in reversed(asks) if not intent.is_only_directives(ask)), "")
    changed = strings.distinct(
        file for turn in reversed(turns) for file in extractor.changed_files(turn)
    )
    steps = [step for turn in turns for step in turn.steps]
    return [
        *_section("The current task:", [strings.shorten(task, 700)]),
        *_section("Open to-dos:", (strings.shorten(todo, 90) for todo in todos[:8])),
        *_section("Files being changed:", [strings.shorten(", ".join(changed[:12]), 400)]),
        *_section("Commands that work:", [", ".join(shell_commands.that_work(steps))]),
        *_section("The last unresolved error:", [_unresolved_error(turns)]),
    ]


def save(workspace: Workspace, path: str, window_key: str, patience: float = math.inf) -> bool:
    """False if reading took over `patience` seconds, and nothing was saved."""
    deadline = time.monotonic() + patience
    setting, withdrawn = Setting(workspace), _was_withdrawn(workspace)
    rules: dict[str, bool] = {}
    todos: dict[str, str] = {}
    recent: deque[Turn] = deque(maxlen=_TURNS_OF_WORK)
    with open(path, "rb") as stream:
        for turn in turn_groups.joined(Transcript(stream)):
            if time.monotonic() > deadline:
                return False
            if setting.is_off_the_record(turn):
                continue
            for ask in [] if turn.secondhand else turn.asks:
                if (said := _rules_in(ask, workspace.redact)) and not withdrawn(ask):
                    rules |= said
            todos = todos if turn.todos is None else turn.todos
            recent.append(turn)
    turns = [turn for turn in recent if not withdrawn(turn.asks[0])]
    for turn in turns:
        setting.localise(turn)
    work = _work(
        turns,
        [
            workspace.redact(todo)
            for todo, status in todos.items()
            if status not in ("completed", "deleted")
        ],
    )
    room = UNITS - strings.units(context_block.around(_INTRODUCTION, *work)) - 100
    lines = [
        *_section("The user's rules and corrections, in their words:", _fitting(rules, room)),
        *work,
    ]
    if lines:
        warm_start_files.save(
            workspace.project, window_key, context_block.around(_INTRODUCTION, *lines)
        )
    return True
