"""Queueing captured turns for distillation."""

from somtum.capture import shell_commands
from somtum.core.redacted_turn import RedactedTurn, TurnGroup
from somtum.store import distill_queue, memory_reader
from somtum.store.database import Store

_MOST_STEPS = 40


def _account(turn: RedactedTurn) -> str:
    """The turn in brief. What the agent said between steps matters only after a failure."""
    steps, has_failed = [], False
    for step in turn.steps:
        is_run = step.action == "command" and not shell_commands.is_routine(step.target)
        has_failed = has_failed or (is_run and step.succeeded is False)
        if step.remark and has_failed:
            steps.append(f"Agent: {step.remark[:400]}")
        if step.action == "edit" and step.succeeded and step.target:
            steps.append(f"Edited {step.target}")
        elif is_run:
            failure = f", which failed: {step.error}" if step.succeeded is False else ""
            steps.append(f"Ran {shell_commands.shown(step.target)}{failure}")
    steps = list(dict.fromkeys(steps))
    if len(steps) > _MOST_STEPS:
        steps[_MOST_STEPS // 2 : -_MOST_STEPS // 2] = ["…"]
    asks = [f"Developer: {ask.text}" for ask in turn.asks[:10]]
    return "\n".join([*asks, *steps, f"Agent: {turn.answer}"])


class QueueWriter:
    """It runs after the memories are stored, since a queued turn is known by its memory."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._pending: list[RedactedTurn] = []

    def add(self, group: TurnGroup) -> None:
        if not group.withheld:
            self._pending.append(group.whole)

    def flush(self) -> None:
        for turn in self._pending:
            for part in ("", "fix"):
                memory = memory_reader.get(self._store, turn.asks[0].memory_id(part))
                # A rule stays in the user's own words.
                if memory and memory.kind != "decision":
                    distill_queue.add(self._store, memory.id, memory.extent, _account(turn))
        self._pending.clear()
