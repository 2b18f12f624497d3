"""Gemini CLI's tool calls as steps of a turn."""

import os
from typing import Any

from somtum.agents import patches
from somtum.agents.fields import object_at, objects_at, text_at
from somtum.agents.gemini import texts
from somtum.core import json_lines
from somtum.core.records.turn import Action, Ask, Step, Turn, bounded

_ACTIONS: dict[str, Action] = {
    "read_file": "read",
    "read_many_files": "search",
    "glob": "search",
    "grep_search": "search",
    "list_directory": "search",
    "replace": "edit",
    "write_file": "edit",
    "run_shell_command": "command",
    "google_web_search": "web",
    "web_fetch": "web",
    "invoke_agent": "delegate",
    "write_todos": "plan",
    "update_topic": "plan",
    "enter_plan_mode": "plan",
    "exit_plan_mode": "plan",
}
_TARGETS = {"read": "file_path", "edit": "file_path", "search": "dir_path", "command": "command"}


class ToolCalls:
    """One turn's calls. The client writes a call again each time that any call beside it changes."""

    def __init__(self, turn: Turn) -> None:
        self._turn = turn
        self._steps: dict[str, Step] = {}
        self._finished: set[str] = set()

    def feed(self, call: dict[str, Any]) -> None:
        key, status = text_at(call, "id"), call.get("status")
        if key not in self._steps:
            self._turn.note_input(object_at(call, "args"))
            self._steps[key] = self._turn.add_step(_step(call))
        if key not in self._finished and status in ("success", "error", "cancelled"):
            self._finished.add(key)
            if status != "cancelled":
                self._finish(self._steps[key], call, succeeded=status == "success")

    def _finish(self, step: Step, call: dict[str, Any], succeeded: bool) -> None:
        turn, name, given = self._turn, call.get("name"), object_at(call, "args")
        if step.action == "command":
            turn.finish_command(step, *texts.command_result(_result(call)))
            return
        step.succeeded = succeeded
        if not succeeded:
            return
        if step.action == "edit":
            _note_edit(step, given, object_at(call, "resultDisplay"))
        elif step.action == "delegate":
            report = texts.without_hook_context(_result(call))
            turn.note("report", report.partition("\nResult:\n")[2] or report)
        elif name == "write_file":
            turn.note("plan", text_at(given, "content"))
        elif name == "write_todos":
            turn.todos = {
                text_at(item, "description"): text_at(item, "status").replace(
                    "cancelled", "deleted"
                )
                for item in objects_at(given, "todos")
            }
        elif name == "ask_user":
            _note_choices(turn, call)


def _step(call: dict[str, Any]) -> Step:
    given, action = object_at(call, "args"), _ACTIONS.get(text_at(call, "name"), "other")
    target = bounded(text_at(given, _TARGETS.get(action, "")))
    if action == "edit" and _is_plan(
        text_at(object_at(call, "resultDisplay"), "filePath") or target
    ):
        return Step("plan")
    purpose = text_at(given, "description") if action == "command" else ""
    return Step(action, target, purpose=bounded(purpose))


def _is_plan(file: str) -> bool:
    """Plan mode keeps its plans among the client's own files."""
    folder = os.path.dirname(file.replace("\\", "/"))
    return "/.gemini/tmp/" in folder and folder.endswith("/plans")


def _result(call: dict[str, Any]) -> str:
    parts = objects_at(call, "result")
    responses = (object_at(part, "functionResponse", "response") for part in parts)
    return "\n".join(text_at(each, "output") or text_at(each, "error") for each in responses)


def _note_edit(step: Step, given: dict[str, Any], shown: dict[str, Any]) -> None:
    # The diff is what really changed: the user may have amended the model's edit.
    if hunks := text_at(shown, "fileDiff").partition("\n@@")[2]:
        patches.note_diff(step, hunks.split("\n")[1:])
    elif "content" in given:
        step.note_edit(text_at(shown, "originalContent"), text_at(given, "content"))
    else:
        step.note_replacement(text_at(given, "old_string"), text_at(given, "new_string"))


def _note_choices(turn: Turn, call: dict[str, Any]) -> None:
    answers = object_at(json_lines.object_in(texts.without_hook_context(_result(call))), "answers")
    for number, question in enumerate(objects_at(object_at(call, "args"), "questions")):
        answer = text_at(answers, str(number))
        turn.note_choice(text_at(question, "question"), answer)
        offered = {text_at(each, "label") for each in objects_at(question, "options")}
        offered |= {"Yes", "No"}
        if answer and answer not in offered and not offered.issuperset(answer.split(", ")):
            turn.asks.append(Ask.of(f"{text_at(call, 'id')} {number}", turn.ended_at, answer))
