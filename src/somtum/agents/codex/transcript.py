"""Reading Codex's rollouts into turns."""

import json
import os
import re
from typing import Any

from somtum.agents.fields import joined_text, object_at, objects_at, text_at
from somtum.agents.jsonl import Reader, time_of
from somtum.core.turn import INJECTED_BLOCKS, Action, Ask, Step, Turn, bounded, without_blocks

_CLIENT_MADE = re.compile(
    r"# AGENTS\.md instructions|Another language model started|<([a-z_ ]+)\b[^>]*>.*</\1[^>]*>$",
    re.DOTALL,
)
_SHELLS = ("exec_command", "shell", "shell_command", "local_shell")
_ACTIONS: dict[str, Action] = {"update_plan": "plan", "write_stdin": "other", "web_search": "web"}
_EXIT_CODE = re.compile(
    r'(?:^Exit code: |^Process exited with code |"exit_code": ?)(-?\d+)', re.MULTILINE
)
_PATCHED_FILE = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (.+)$", re.MULTILINE)
# Newer clients wrap their calls in a script.
_SCRIPTED = re.compile(
    r'tools\.(exec_command|apply_patch)\((?:\{\s*"?cmd"?:\s*)?("(?:[^"\\]|\\.)*")'
)


def _decoded(value: object) -> Any:
    try:
        return json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        return None


def _command(given: dict[str, Any]) -> str:
    command = given.get("cmd") or given.get("command")
    if isinstance(command, list):
        words = list(map(str, command))
        return words[-1] if words[1:2] in (["-lc"], ["-c"]) else " ".join(words)
    return command if isinstance(command, str) else ""


def _edits(patch: str) -> list[Step]:
    parts, steps = _PATCHED_FILE.split(patch)[1:], []
    for file, change in zip(parts[::2], parts[1::2], strict=True):
        step = Step("edit", bounded(file))
        old, new = (
            "\n".join(line[1:] for line in change.split("\n") if line[:1] == sign) for sign in "-+"
        )
        step.note_edit(old, new)
        steps.append(step)
    return steps


def _steps(name: str, content: str) -> list[Step]:
    if name == "exec" and (calls := _SCRIPTED.findall(content)):
        return [step for inner, quoted in calls for step in _steps(inner, _decoded(quoted) or "")]
    if name in (*_SHELLS, "apply_patch") and "*** Begin Patch" in content:
        return _edits(content)
    return [
        Step("command", bounded(content)) if name in _SHELLS else Step(_ACTIONS.get(name, "other"))
    ]


class CodexReader(Reader):
    agent = "codex"

    def __init__(self, path: str, context: dict[str, Any]) -> None:
        super().__init__(path, context)
        self._waiting: dict[str, list[Step]] = {}

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        return "payload" in record and record.get("type") in (
            "session_meta",
            "response_item",
            "event_msg",
        )

    def feed(self, record: dict[str, Any], offset: int) -> None:
        payload = object_at(record, "payload")
        kind = text_at(payload, "type")
        if record.get("type") == "session_meta":
            self.context.setdefault("session", text_at(payload, "id"))
            self.context["folder"] = text_at(payload, "cwd")
            self.context["branch"] = text_at(object_at(payload, "git"), "branch")
            self.context["subagent"] = "subagent" in object_at(payload, "source")
        elif record.get("type") == "response_item" and payload.get("role") == "user":
            self._user(record, payload, offset)
        elif self.turn and record.get("type") == "response_item":
            self.turn.ended_at = time_of(record) or self.turn.ended_at
            self._agent(self.turn, kind, payload)
        elif self.turn and kind == "turn_aborted":
            self.turn.interrupted = True
        elif self.turn and kind == "token_count":
            used = object_at(object_at(payload, "info"), "last_token_usage").get("total_tokens")
            self.turn.usage[str(used)] = used if type(used) is int else 0

    def _user(self, record: dict[str, Any], payload: dict[str, Any], offset: int) -> None:
        typed = without_blocks(joined_text(payload, "content"), *INJECTED_BLOCKS).strip()
        typed = (
            bounded(typed.rpartition("## My request for Codex:")[2])
            if not _CLIENT_MADE.match(typed)
            else ""
        )
        if typed:
            self._waiting.clear()
            self.turn = Turn(
                asks=[Ask(text_at(record, "timestamp") + typed, time_of(record), typed)],
                agent=self.agent,
                session_id=self.context.get("session") or os.path.basename(self.path),
                offset=offset,
                folder=self.context.get("folder", ""),
                branch=self.context.get("branch") or None,
                ended_at=time_of(record),
                secondhand=bool(self.context.get("subagent")),
                has_attachments="<image" in typed,
            )

    def _agent(self, turn: Turn, kind: str, payload: dict[str, Any]) -> None:
        if payload.get("role") == "assistant":
            turn.say(
                without_blocks(
                    re.sub("</?proposed_plan>", "", joined_text(payload, "content")),
                    *INJECTED_BLOCKS,
                )
            )
        elif kind.endswith("_call"):
            given = _decoded(payload.get("arguments") or payload.get("action"))
            given = given if isinstance(given, dict) else {}
            name = text_at(payload, "name") or kind.removesuffix("_call")
            steps = _steps(
                name, text_at(payload, "input") or text_at(given, "input") or _command(given)
            )
            self._waiting[text_at(payload, "call_id")] = [turn.add_step(step) for step in steps]
            if name == "update_plan":
                turn.todos = {
                    text_at(item, "step"): text_at(item, "status")
                    for item in objects_at(given, "plan")
                }
            elif name == "write_stdin":
                # A long command's result comes with a later poll.
                self._waiting[text_at(payload, "call_id")] = self._waiting.get(
                    f"process {given.get('session_id')}", []
                )
        elif kind.endswith("_call_output"):
            self._result(
                self._waiting.pop(text_at(payload, "call_id"), []), joined_text(payload, "output")
            )

    def _result(self, steps: list[Step], output: str) -> None:
        if running := re.search(
            r"^Process running with session ID (\d+)", output[:500], re.MULTILINE
        ):
            self._waiting[f"process {running[1]}"] = steps
            return
        code = _EXIT_CODE.search(output[:500] + output[-200:])
        succeeded = (
            code[1] == "0" if code else output.startswith(("Success", "Script completed")) or None
        )
        wrapped = _decoded(output) if output.startswith('{"output"') else None
        shown = (
            text_at(wrapped, "output") if wrapped else output.partition("Output:\n")[2] or output
        )
        for step in steps:
            step.succeeded = succeeded
            step.note_output(shown if step.action == "command" else "")
