"""Claude Code's tool calls and their results, as the steps of a turn."""

import os
import re
from collections.abc import Callable
from typing import Any

from somtum.agents import patches
from somtum.agents.fields import joined_text, list_at, object_at, objects_at, text_at
from somtum.core.records.turn import Action, Ask, Step, Turn, bounded

_ACTIONS: dict[str, Action] = {
    **dict.fromkeys(("Read", "NotebookRead"), "read"),
    **dict.fromkeys(("Grep", "Glob", "LS"), "search"),
    **dict.fromkeys(("Edit", "MultiEdit", "Write", "NotebookEdit"), "edit"),
    **dict.fromkeys(("Bash", "PowerShell"), "command"),
    **dict.fromkeys(("WebFetch", "WebSearch"), "web"),
    **dict.fromkeys(("Task", "Agent"), "delegate"),
    **dict.fromkeys(("TodoWrite", "TaskCreate", "TaskUpdate", "TaskList", "ToolSearch"), "plan"),
}
_REFUSED = ("The user doesn't want to", "[Request interrupted", "Permission to use", "PreToolUse:")
_READ_KEPT = 20_000
_PLAN_TOOLS = ("ExitPlanMode", "exit_plan_mode")


class ToolCalls:
    """`add_subagent` adds to a turn what the subagent with an id did."""

    def __init__(self, tasks: dict[str, Any], add_subagent: Callable[[Turn, str], None]) -> None:
        # The status of each task by number. It is kept in the cursor, so it holds no subjects.
        self._statuses, self._add_subagent = tasks, add_subagent
        self._subjects: dict[str, str] = {}
        self._waiting: dict[str, tuple[Step, str, dict[str, Any]]] = {}

    def forget_waiting(self) -> None:
        self._waiting.clear()

    def call(self, turn: Turn, block: dict[str, Any]) -> None:
        name, given = text_at(block, "name"), object_at(block, "input")
        keys = ("file_path", "notebook_path", "command", "path")
        target = next(filter(None, (text_at(given, key) for key in keys)), "")
        if name == "Glob" and text_at(given, "pattern").startswith(("/", "..", "~")):
            target = os.path.join(target, text_at(given, "pattern").partition("*")[0])
        turn.note_input(given)
        step = turn.add_step(Step(_ACTIONS.get(name, "other"), bounded(target)))
        if step.action == "command":
            step.purpose = bounded(text_at(given, "description"))
        elif name == "TodoWrite":
            turn.todos = {
                text_at(todo, "content"): text_at(todo, "status")
                for todo in objects_at(given, "todos")
            }
        elif name in _PLAN_TOOLS:
            turn.note("plan", text_at(given, "plan"))
        self._waiting[text_at(block, "id")] = (step, name, given)

    def result(
        self, turn: Turn, block: dict[str, Any], details: dict[str, Any], record: Ask
    ) -> None:
        """`record` gives the name and time for anything that the user typed in reply."""
        if not (waiting := self._waiting.pop(text_at(block, "tool_use_id"), None)):
            return
        step, _, given = waiting
        output, failed = joined_text(block, "content"), bool(block.get("is_error"))
        if failed and output.startswith(_REFUSED):
            reason = output.partition("the user said:")[2].split("\n\nNote:")[0].strip()
            # A hook's error is not the user's words, whatever it claims.
            if reason and not output.startswith("PreToolUse:"):
                turn.add_ask(Ask.of(record.record, record.at, reason))
        elif step.action == "command":
            is_unfinished = given.get("run_in_background") or details.get("interrupted")
            turn.finish_command(step, None if is_unfinished else not failed, output)
        else:
            step.succeeded = not failed
            if not failed:
                self._succeeded(turn, waiting, output, details, record)

    def _succeeded(
        self,
        turn: Turn,
        waiting: tuple[Step, str, dict[str, Any]],
        output: str,
        details: dict[str, Any],
        record: Ask,
    ) -> None:
        step, name, given = waiting
        if step.action == "edit":
            _note_edits(step, name, given, details)
        elif step.action == "read":
            step.output = output[:_READ_KEPT]
        elif name == "Grep":
            turn.reached += re.findall(r"(?m)^([^\n:]{1,300}):", output)
        elif name in ("TaskCreate", "TaskUpdate"):
            self._update_task(turn, given, output)
        elif name == "AskUserQuestion":
            _note_choices(turn, given, output, details, record)
        elif name in _PLAN_TOOLS and not text_at(given, "plan"):
            turn.note("plan", text_at(details, "plan"))
        elif step.action == "delegate":
            self._add_subagent(turn, text_at(details, "agentId"))
            if details.get("status", "completed") == "completed":
                turn.note(
                    "report", joined_text(details, "content") or output.partition("\nagentId: ")[0]
                )

    def _update_task(self, turn: Turn, given: dict[str, Any], output: str) -> None:
        created = re.search(r"#(\w+)", output)
        number = str(given.get("taskId") or (created[1] if created else len(self._statuses) + 1))
        self._statuses[number] = text_at(given, "status") or self._statuses.get(number, "pending")
        if subject := text_at(given, "subject"):
            self._subjects[number] = subject
        # A task from before the cursor is known by its number alone.
        turn.todos = {
            f"#{each} {self._subjects.get(each, '')}".strip(): status
            for each, status in self._statuses.items()
        }


def _note_edits(step: Step, name: str, given: dict[str, Any], details: dict[str, Any]) -> None:
    if hunks := objects_at(details, "structuredPatch"):
        patches.note_diff(step, [str(line) for hunk in hunks for line in list_at(hunk, "lines")])
    elif name == "Write":
        step.note_edit(text_at(details, "originalFile"), text_at(given, "content"))
    else:
        for edit in objects_at(given, "edits") or [given]:
            step.note_replacement(text_at(edit, "old_string"), text_at(edit, "new_string"))


def _note_choices(
    turn: Turn, given: dict[str, Any], output: str, details: dict[str, Any], record: Ask
) -> None:
    answers = object_at(details, "answers") or dict(
        re.findall(r'"([^"]+)"="(.*?)"(?=, "|\.|$)', output)
    )
    offered = {
        text_at(option, "label")
        for question in objects_at(given, "questions")
        for option in objects_at(question, "options")
    }
    for number, question in enumerate(answers):
        answer = text_at(answers, question)
        turn.note_choice(question, answer)
        if answer and not offered.issuperset(answer.split(", ")) and answer not in offered:
            turn.asks.append(Ask.of(f"{record.record} {number}", record.at, answer))
