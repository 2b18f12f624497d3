"""Reading Codex's tool calls into steps."""

import re
from typing import Any

from somtum.agents import patches
from somtum.agents.codex.messages import decoded
from somtum.agents.codex.position import Position
from somtum.agents.fields import joined_text, list_at, object_at, objects_at, text_at
from somtum.core import json_lines
from somtum.core.records.turn import Action, Ask, Step, Turn, bounded

_TYPED_ANSWER = "user_note: "
_SHELLS = ("exec_command", "shell", "shell_command", "local_shell")
_ACTIONS: dict[str, Action] = {
    "update_plan": "plan",
    "write_stdin": "other",
    "web_search": "web",
    "spawn_agent": "delegate",
    "wait_agent": "delegate",
}
_EXIT_CODE = re.compile(
    r'(?:^Exit code: |^Process exited with code |"exit_code": ?)(-?\d+)', re.MULTILINE
)
# Newer clients wrap their calls in a script.
_SCRIPTED = re.compile(
    r'tools\.(exec_command|apply_patch)\((?:\{\s*"?cmd"?:\s*)?("(?:[^"\\]|\\.)*")'
)
_SCRIPTED_FOLDER = re.compile(r'\bworkdir"?:\s*"([^"]*)"')


def _command(given: dict[str, Any]) -> str:
    command = given.get("cmd") or given.get("command")
    if isinstance(command, list):
        words = list(map(str, command))
        return words[-1] if words[1:2] in (["-lc"], ["-c"]) else " ".join(words)
    return command if isinstance(command, str) else ""


def _steps(name: str, content: str) -> list[Step]:
    if name == "exec" and (calls := _SCRIPTED.findall(content)):
        return [step for inner, quoted in calls for step in _steps(inner, decoded(quoted) or "")]
    if name in (*_SHELLS, "apply_patch") and "*** Begin Patch" in content:
        return patches.edits(content)
    return [
        Step("command", bounded(content)) if name in _SHELLS else Step(_ACTIONS.get(name, "other"))
    ]


class Calls:
    """The calls of one turn that await their results."""

    def __init__(self, position: Position) -> None:
        self._position = position
        self._waiting: dict[str, list[Step]] = {}
        self._questions: dict[str, dict[str, str]] = {}
        # Where each step runs, by its identity.
        self._folders: dict[int, str] = {}

    def finish(self, turn: Turn, payload: dict[str, Any]) -> None:
        call = text_at(payload, "call_id")
        if call in self._questions:
            _note_choices(turn, self._questions.pop(call), call, decoded(payload.get("output")))
        else:
            self._result(turn, self._waiting.pop(call, []), joined_text(payload, "output"))

    def start(self, turn: Turn, name: str, payload: dict[str, Any]) -> None:
        call = text_at(payload, "call_id")
        given = decoded(payload.get("arguments") or payload.get("action"))
        given = given if isinstance(given, dict) else {}
        steps = _steps(
            name, text_at(payload, "input") or text_at(given, "input") or _command(given)
        )
        turn.note_input(given)
        if name == "exec":
            # A script may build its patch or its command in any way.
            turn.reached.append(text_at(payload, "input").replace("\\n", " "))
        self._waiting[call] = [turn.add_step(step) for step in steps]
        scripted = _SCRIPTED_FOLDER.search(text_at(payload, "input"))
        folder = text_at(given, "workdir") or (scripted[1] if scripted else "")
        self._folders.update({id(step): folder for step in steps})
        if name == "update_plan":
            turn.todos = {
                text_at(item, "step"): text_at(item, "status") for item in objects_at(given, "plan")
            }
        elif name == "request_user_input":
            asked = objects_at(given, "questions")
            self._questions[call] = {
                text_at(each, "id"): text_at(each, "question") for each in asked
            }
        elif name == "write_stdin":
            # A long command's result comes with a later poll.
            self._waiting[call] = self._waiting.pop(f"process {given.get('session_id')}", [])

    def _result(self, turn: Turn, steps: list[Step], output: str) -> None:
        if running := re.search(
            r"^Process running with session ID (\d+)", output[:500], re.MULTILINE
        ):
            self._waiting[f"process {running[1]}"] = steps
            return
        code = _EXIT_CODE.search(output[:500] + output[-200:])
        succeeded = (
            code[1] == "0" if code else output.startswith(("Success", "Script completed")) or None
        )
        wrapped = json_lines.object_in(output) if output.startswith('{"output"') else {}
        shown = (
            text_at(wrapped, "output") if wrapped else output.partition("Output:\n")[2] or output
        )
        for step in steps:
            if step.action == "command":
                turn.finish_command(step, succeeded, shown)
                folder = self._folders.pop(id(step), "")
                self._position.follow_command(step.target, folder, bool(succeeded), step.output)
            else:
                step.succeeded = succeeded
            if step.action == "delegate":
                note_reports(turn, decoded(output))


def note_reports(turn: Turn, reply: object) -> None:
    """A subagent's last message stands in its status, alone or among those of several."""
    status = object_at(reply, "status") if isinstance(reply, dict) else {}
    for each in (status, *(object_at(status, name) for name in status)):
        turn.note("report", text_at(each, "completed"))


def _note_choices(turn: Turn, questions: dict[str, str], call: str, reply: object) -> None:
    answers = object_at(reply, "answers") if isinstance(reply, dict) else {}
    for name, question in questions.items():
        for answer in map(str, list_at(object_at(answers, name), "answers")):
            turn.note_choice(question, text := answer.removeprefix(_TYPED_ANSWER))
            if answer.startswith(_TYPED_ANSWER):
                turn.asks.append(Ask.of(call + name, turn.ended_at, text))
