"""OpenCode's tool calls, as the steps of a turn. A part holds a call together with its result."""

import re
from typing import Any

from somtum.agents import patches
from somtum.agents.fields import list_at, object_at, objects_at, text_at
from somtum.core.records.turn import Action, Ask, Step, Turn, bounded, without_injected

_ACTIONS: dict[str, Action] = {
    "read": "read",
    "task": "delegate",
    **dict.fromkeys(("bash", "shell"), "command"),
    **dict.fromkeys(("grep", "glob", "list"), "search"),
    **dict.fromkeys(("edit", "multiedit", "write"), "edit"),
    **dict.fromkeys(("webfetch", "websearch", "codesearch"), "web"),
    **dict.fromkeys(("todowrite", "todoread"), "plan"),
}
_NOT_RUN = ("The user rejected", "The user has specified a rule", "Tool execution aborted")
_FEEDBACK = re.compile(r"The user rejected [^:\n]* with the following feedback: (.+)", re.DOTALL)


def subagent_of(part: dict[str, Any]) -> str:
    """The id of the conversation that a call started, if any."""
    details = object_at(part, "state", "metadata")
    return text_at(details, "sessionId") if part.get("tool") == "task" else ""


def add_call(turn: Turn, part: dict[str, Any]) -> None:
    name, state = text_at(part, "tool"), object_at(part, "state")
    given, error = object_at(state, "input"), text_at(state, "error")
    is_done = state.get("status") == "completed"
    succeeded = is_done or (False if error and not error.startswith(_NOT_RUN) else None)
    turn.note_input(given)
    for step in _steps(name, given):
        turn.add_step(step).succeeded = succeeded
        if step.action == "command" and succeeded is not None:
            _finish_command(turn, step, state)
        elif step.action == "edit" and is_done and "filePath" in given:
            _note_edits(step, given)
    if feedback := _FEEDBACK.match(error):
        turn.add_ask(Ask.of(text_at(part, "callID"), turn.ended_at, feedback[1]))
    elif is_done and name == "todowrite":
        todos = objects_at(given, "todos")
        turn.todos = {text_at(todo, "content"): text_at(todo, "status") for todo in todos}
    elif is_done and name == "question":
        _note_choices(turn, text_at(part, "callID"), state)
    elif is_done and name == "task":
        output = text_at(state, "output")
        turn.note("report", output.split("<task_result>", 1)[-1].partition("</task_result>")[0])


def _steps(name: str, given: dict[str, Any]) -> list[Step]:
    if patch := text_at(given, "patchText"):
        return patches.edits(patch)
    action = _ACTIONS.get(name, "other")
    if action == "command":
        purpose = bounded(text_at(given, "description"))
        return [Step(action, bounded(text_at(given, "command")), purpose)]
    return [Step(action, bounded(text_at(given, "filePath") or text_at(given, "path")))]


def _finish_command(turn: Turn, step: Step, state: dict[str, Any]) -> None:
    status = object_at(state, "metadata").get("exit")
    if error := text_at(state, "error"):
        turn.finish_command(step, False, error)
    else:
        # What we recalled at an error was appended to the output, and quotes errors itself.
        output = without_injected(text_at(state, "output"))
        turn.finish_command(step, status == 0 if type(status) is int else None, output)


def _note_edits(step: Step, given: dict[str, Any]) -> None:
    if "content" in given:
        step.note_edit("", text_at(given, "content"))
    for edit in objects_at(given, "edits") or [given]:
        step.note_replacement(text_at(edit, "oldString"), text_at(edit, "newString"))


def _note_choices(turn: Turn, call: str, state: dict[str, Any]) -> None:
    questions = objects_at(object_at(state, "input"), "questions")
    answers = list_at(object_at(state, "metadata"), "answers")
    for question, chosen in zip(questions, answers, strict=False):
        offered = {text_at(option, "label") for option in objects_at(question, "options")}
        picks = (
            [each for each in chosen if isinstance(each, str)] if isinstance(chosen, list) else []
        )
        turn.note_choice(text_at(question, "question"), ", ".join(picks))
        for typed in picks:
            if typed not in offered:
                turn.asks.append(Ask.of(f"{call} {len(turn.asks)}", turn.ended_at, typed))
