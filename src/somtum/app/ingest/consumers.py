"""What else follows from a captured turn, for those who turned it on."""

from somtum.capture import shell_commands
from somtum.core.memory import Memory
from somtum.core.text import error_lines
from somtum.core.turn import Turn
from somtum.recall.file_summaries import outlines
from somtum.store import distill_queue
from somtum.store.workspace import Workspace

_STEPS_TOLD = 40


def _account(turn: Turn) -> str:
    """The turn, already redacted, without file contents or any output but error lines."""
    steps = []
    for step in turn.steps:
        if step.remark:
            steps.append(f"Agent: {step.remark[:400]}")
        if step.action == "edit" and step.succeeded:
            steps.append(f"Edited {step.target}")
        elif step.action == "command" and step.target:
            failure = (
                f", which failed: {error_lines.error_line(step.output)}"
                if shell_commands.failed(step)
                else ""
            )
            steps.append(f"Ran {shell_commands.shown(step.target)}{failure}")
    steps = list(dict.fromkeys(steps))
    if len(steps) > _STEPS_TOLD:
        steps[_STEPS_TOLD // 2 : -_STEPS_TOLD // 2] = ["…"]
    asks = [f"Developer: {ask.text}" for ask in turn.asks[:10]]
    return "\n".join([*asks, *steps, f"Agent: {turn.answer}"])


def follow(workspace: Workspace, turn: Turn, captured: list[Memory]) -> None:
    settings = workspace.settings
    # A rule stays in the user's own words.
    work = next((memory for memory in captured if memory.kind != "decision"), None)
    if work and settings["extraction.backend"] != "none":
        distill_queue.add(workspace.store, work.id, work.extent, _account(turn))
    if settings["file_gating.enabled"]:
        outlines.summarise(
            workspace, {step.target for step in turn.done("read") + turn.done("edit")}
        )
