"""Reading Copilot CLI's event logs into turns."""

import os
import re
from typing import Any, NamedTuple

from somtum.agents import patches
from somtum.agents.copilot import tool_fields
from somtum.agents.fields import list_at, object_at, text_at, total_at
from somtum.agents.jsonl import Reader, time_of
from somtum.core.records.turn import AUTOMATIC, IMAGE_ONLY, Action, Ask, Step, Turn, bounded

_ACTIONS: dict[str, Action] = {
    "view": "read",
    **dict.fromkeys(("grep", "rg", "glob"), "search"),
    **dict.fromkeys(tool_fields.EDITORS, "edit"),
    **dict.fromkeys(tool_fields.SHELLS, "command"),
    **dict.fromkeys(("web_fetch", "web_search"), "web"),
    **dict.fromkeys(("task", "read_agent"), "delegate"),
    # The agent keeps its to-do list with `sql`.
    **dict.fromkeys(("report_intent", "update_todo", "sql", "exit_plan_mode"), "plan"),
}
# What any hook adds to a result, ours or the user's.
_HOOK_CONTEXT = re.compile(r'\n*Tool "[^"\n]*" succeeded\. Additional guidance from ')
_SHELL_ID = re.compile(r"<[^<>\n]*shellId: ([^\s>]+)")
_REFUSALS = ("rejected", "denied")
_FEEDBACK = "The user rejected this tool call. User feedback: "
_SELECTED, _RESPONDED = "User selected:", "User responded:"


class _Call(NamedTuple):
    name: str
    given: dict[str, Any]
    steps: list[Step]


def _steps(name: str, given: dict[str, Any]) -> list[Step]:
    if name == "apply_patch":
        return patches.edits(tool_fields.patch_in(given))
    # A search takes one folder or several.
    target = text_at(given, "path") or text_at(given, "command") or text_at(given, "paths")
    targets = [str(each) for each in list_at(given, "paths")] or [target]
    steps = [Step(_ACTIONS.get(name, "other"), bounded(each)) for each in targets]
    if name in tool_fields.SHELLS:
        steps[0].purpose = bounded(text_at(given, "description"))
    elif name == "create":
        steps[0].note_edit("", text_at(given, "file_text"))
    elif name == "edit":
        steps[0].note_replacement(text_at(given, "old_str"), text_at(given, "new_str"))
    return steps


def _is_typed(data: dict[str, Any]) -> bool:
    """Skills, notices, schedules and autopilot also speak as the user, and say so."""
    return text_at(data, "source") in ("", "user") and not data.get("isAutopilotContinuation")


class CopilotReader(Reader):
    agent = "copilot"

    def __init__(self, path: str, context: dict[str, Any]) -> None:
        super().__init__(path, context)
        self._waiting: dict[str, _Call] = {}
        # Commands that have not ended, by their shell's id.
        self._running: dict[str, Step] = {}

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        is_event = isinstance(record.get("data"), dict)
        return is_event and record.get("type") in ("session.start", "user.message")

    def feed(self, record: dict[str, Any], offset: int) -> None:
        kind, data = text_at(record, "type"), object_at(record, "data")
        if record.get("agentId") or data.get("parentToolCallId"):
            self._subagent(kind, data, record)
        elif kind in ("session.start", "session.resume"):
            self.context.setdefault("session", text_at(data, "sessionId"))
            self.context["version"] = text_at(data, "copilotVersion")
            self._move(object_at(data, "context"))
        elif kind == "session.context_changed":
            self._move(data)
        elif kind == "user.message":
            # Autopilot goes on with the same request, and a skill's text belongs to its turn.
            wakes = not data.get("isAutopilotContinuation") and self.turn and self.turn.is_finished
            if _is_typed(data) or wakes:
                self._user(record, data, offset)
        elif self.turn:
            if kind.startswith(("assistant.message", "tool.execution")):
                self.turn.ended_at = time_of(record) or self.turn.ended_at
            self._agent(self.turn, kind, data, record)

    def _move(self, place: dict[str, Any]) -> None:
        if folder := text_at(place, "cwd"):
            self.context.setdefault("folder", folder)
            self.context["branch"] = text_at(place, "branch")

    def _user(self, record: dict[str, Any], data: dict[str, Any], offset: int) -> None:
        has_attachments = bool(data.get("attachments"))
        without_text = IMAGE_ONLY if has_attachments else ""
        if not (typed := text_at(data, "content").strip() or without_text):
            return
        if not (is_typed := _is_typed(data)):
            typed = re.sub(r"</?(?:system_|skill-)[^<>]*>", "", typed).strip()
        ask = Ask.of(text_at(record, "timestamp") + bounded(typed), time_of(record), typed)
        if self.turn and is_typed and data.get("delivery") == "steering":
            self.turn.add_ask(ask)
            return
        self._waiting.clear()
        self._running.clear()
        self.turn = Turn(
            asks=[ask],
            agent=self.agent,
            session_id=self.context.get("session") or os.path.basename(os.path.dirname(self.path)),
            offset=offset,
            folder=self.context.get("folder", ""),
            branch=self.context.get("branch") or None,
            has_attachments=has_attachments,
            secondhand=not is_typed,
            author="" if is_typed else AUTOMATIC,
        )

    def _agent(self, turn: Turn, kind: str, data: dict[str, Any], record: dict[str, Any]) -> None:
        if kind == "assistant.message":
            turn.say(text_at(data, "content"))
            turn.model = text_at(data, "model") or turn.model
        elif kind == "tool.execution_start":
            self._start(turn, data)
        elif kind == "tool.execution_complete":
            self._complete(turn, data, record)
        elif kind == "session.task_complete":
            turn.say(text_at(data, "summary"))
        elif kind == "session.compaction_complete":
            turn.note("summary", text_at(data, "summaryContent"))
        elif kind == "session.usage_record":
            usage = object_at(data, "usage")
            turn.usage[text_at(record, "id")] = total_at(usage, "inputTokens", "outputTokens")
        elif kind == "abort":
            turn.interrupted = True

    def _subagent(self, kind: str, data: dict[str, Any], record: dict[str, Any]) -> None:
        """What a subagent changed and ran counts for the turn. Its words come as its report."""
        if self.turn and kind.startswith("tool.execution"):
            # One that works in the background may go on after the agent has answered.
            answer = self.turn.answer
            self._agent(self.turn, kind, data, record)
            self.turn.answer = answer

    def _start(self, turn: Turn, data: dict[str, Any]) -> None:
        name, given = text_at(data, "toolName"), tool_fields.arguments(data.get("arguments"))
        turn.note_input(given)
        if name == "exit_plan_mode":
            turn.note("plan", text_at(given, "summary"))
        is_step = name not in ("task_complete", *tool_fields.SHELL_READERS)
        steps = [turn.add_step(step) for step in _steps(name, given)] if is_step else []
        self._waiting[text_at(data, "toolCallId")] = _Call(name, given, steps)

    def _complete(self, turn: Turn, data: dict[str, Any], record: dict[str, Any]) -> None:
        if not (call := self._waiting.pop(text_at(data, "toolCallId"), None)):
            return
        error = object_at(data, "error")
        output = _HOOK_CONTEXT.split(text_at(object_at(data, "result"), "content"), maxsplit=1)[0]
        typed = ""
        if text_at(error, "code") in _REFUSALS:
            if text_at(error, "message").startswith(_FEEDBACK):
                typed = text_at(error, "message").removeprefix(_FEEDBACK)
                turn.note("prompt", typed)
        elif call.name in (*tool_fields.SHELLS, *tool_fields.SHELL_READERS):
            self._command(turn, call, data, output)
        else:
            for step in call.steps:
                step.succeeded = data.get("success") is True
            if call.name == "ask_user" and output.startswith((_SELECTED, _RESPONDED)):
                question = text_at(call.given, "question") or text_at(call.given, "message")
                turn.note_choice(question, output.partition(":")[2])
                typed = output.partition(_RESPONDED)[2] if "question" in call.given else ""
            elif _ACTIONS.get(call.name) == "delegate" and call.given.get("mode") != "background":
                turn.note("report", output)
        if typed.strip():
            turn.asks.append(Ask.of(text_at(data, "toolCallId"), time_of(record), typed))

    def _command(self, turn: Turn, call: _Call, data: dict[str, Any], result: str) -> None:
        shell = text_at(call.given, "shellId")
        if not (step := call.steps[0] if call.steps else self._running.pop(shell, None)):
            return
        output, succeeded = tool_fields.split_status(result)
        if type(code := object_at(data, "shellExecution").get("exitCode")) is int:
            succeeded = code == 0
        if succeeded is None and (shells := _SHELL_ID.findall(result[-1000:])):
            self._running[shells[-1]] = step
        else:
            turn.finish_command(step, succeeded, output)
