"""Reading Claude Code's transcripts into turns."""

import os
import re
from typing import Any

from somtum.agents.claude_code.hook_format import NOT_TYPED
from somtum.agents.fields import joined_text, object_at, objects_at, text_at
from somtum.agents.jsonl import Reader, Records, time_of
from somtum.core.turn import INJECTED_BLOCKS, Action, Ask, Step, Turn, bounded, without_blocks

_ACTIONS: dict[str, Action] = {
    **dict.fromkeys(("Read", "NotebookRead"), "read"),
    **dict.fromkeys(("Grep", "Glob", "LS"), "search"),
    **dict.fromkeys(("Edit", "MultiEdit", "Write", "NotebookEdit"), "edit"),
    **dict.fromkeys(("Bash", "PowerShell"), "command"),
    **dict.fromkeys(("WebFetch", "WebSearch"), "web"),
    **dict.fromkeys(("Task", "Agent"), "delegate"),
    **dict.fromkeys(("TodoWrite", "TaskCreate", "TaskUpdate", "TaskList", "ToolSearch"), "plan"),
}
_CLIENT_BLOCKS = tuple(
    (f"<{tag}>", f"</{tag}>")
    for tag in ("system-reminder", "ide_opened_file", "ide_selection", "user-prompt-submit-hook")
)
_BOOKKEEPING = ("summary", "file-history-snapshot")
_CLIENT_TEXT = (
    *NOT_TYPED,
    "Caveat: The messages below",
    "This session is being continued from",
)
_REFUSED = ("The user doesn't want to", "[Request interrupted", "Permission to use", "PreToolUse:")
_COUNTED = (
    "input_tokens",
    "output_tokens",
    "cache_creation_input_tokens",
    "cache_read_input_tokens",
)


def _tagged(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()


class ClaudeReader(Reader):
    agent = "claude-code"

    def __init__(self, path: str, context: dict[str, Any]) -> None:
        super().__init__(path, context)
        self._tasks: dict[str, tuple[str, str]] = {}
        self._waiting: dict[str, tuple[Step, dict[str, Any]]] = {}

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        kind = record.get("type")
        if kind in ("user", "assistant"):
            return isinstance(record.get("message"), dict)
        is_bare_message = (
            kind is None and record.get("role") in ("user", "assistant") and "content" in record
        )
        return is_bare_message or kind in _BOOKKEEPING or (bool(kind) and "sessionId" in record)

    def feed(self, record: dict[str, Any], offset: int) -> None:
        # The original Somtum also read bare messages: a role and content with no record around.
        message = object_at(record, "message") or record
        kind = record.get("type") or message.get("role")
        if kind == "attachment":
            self._typed_meanwhile(record)
        if kind not in ("user", "assistant"):
            return
        if not self.context.get("folder"):
            self.context["folder"] = text_at(record, "cwd")
        sidechain = bool(record.get("isSidechain"))
        # A subagent's own file is a conversation; its records in the parent's file are not.
        aside = sidechain and not self.context.setdefault("subagent", sidechain)
        self.context.setdefault("subagent", False)
        if kind == "user":
            self._user(record, message, offset, aside)
        elif self.turn and not record.get("isApiErrorMessage"):
            self._assistant(self.turn, record, message, aside)

    def _typed_meanwhile(self, record: dict[str, Any]) -> None:
        attachment = object_at(record, "attachment")
        if self.turn and attachment.get("type") == "queued_command":
            typed = joined_text(attachment, "prompt").strip()
            if typed and not typed.startswith(("<", "/")):
                self.turn.asks.append(self._ask(record, typed))

    def _ask(self, record: dict[str, Any], typed: str) -> Ask:
        typed = bounded(without_blocks(typed, *INJECTED_BLOCKS))
        name = text_at(record, "uuid") or text_at(record, "timestamp") + typed
        return Ask(name, time_of(record), typed)

    def _user(
        self, record: dict[str, Any], message: dict[str, Any], offset: int, aside: bool
    ) -> None:
        results = [block for block in objects_at(message, "content") if "tool_use_id" in block]
        for block in results:
            self._result(record, block)
        made_by_client = record.get("isMeta") or record.get("isCompactSummary")
        if results or aside or made_by_client or record.get("promptSource") == "system":
            return
        typed = without_blocks(joined_text(message, "content"), *_CLIENT_BLOCKS).strip()
        if typed.startswith("[Request interrupted"):
            if self.turn:
                self.turn.interrupted = True
        elif typed and not typed.startswith(_CLIENT_TEXT):
            self._open(record, typed, offset)
            if self.turn and any(
                block.get("type") != "text" for block in objects_at(message, "content")
            ):
                self.turn.has_attachments = True

    def _open(self, record: dict[str, Any], typed: str, offset: int) -> None:
        is_command = typed.startswith("<command-")
        if is_command:
            typed = _tagged(typed, "command-args") or "/" + _tagged(typed, "command-name").lstrip(
                "/"
            )
        branch = text_at(record, "gitBranch")
        self._waiting.clear()
        self.turn = Turn(
            asks=[self._ask(record, typed)],
            agent=self.agent,
            session_id=text_at(record, "sessionId")
            or os.path.basename(self.path).removesuffix(".jsonl"),
            offset=offset,
            folder=self.context["folder"],
            branch=branch if branch not in ("", "HEAD") else None,
            ended_at=time_of(record),
            secondhand=is_command or self.context["subagent"],
        )

    def _assistant(
        self, turn: Turn, record: dict[str, Any], message: dict[str, Any], aside: bool
    ) -> None:
        if message.get("model") == "<synthetic>":
            return
        turn.ended_at = time_of(record) or turn.ended_at
        turn.model = text_at(message, "model")
        usage = object_at(message, "usage")
        turn.usage[text_at(message, "id")] = sum(
            count for name in _COUNTED if type(count := usage.get(name)) is int
        )
        for block in objects_at(message, "content"):
            if block.get("type") == "text" and not aside:
                turn.say(without_blocks(text_at(block, "text"), *INJECTED_BLOCKS))
            elif block.get("type") in ("tool_use", "server_tool_use"):
                self._call(turn, block)

    def _call(self, turn: Turn, block: dict[str, Any]) -> None:
        name, given = text_at(block, "name"), object_at(block, "input")
        action = _ACTIONS.get(name, "other")
        keys = ("file_path", "notebook_path", "command", "path")
        target = next(filter(None, (text_at(given, key) for key in keys)), "")
        if name == "Glob" and text_at(given, "pattern").startswith(("/", "..", "~")):
            target = os.path.join(target, text_at(given, "pattern").partition("*")[0])
        if name == "TodoWrite":
            turn.todos = {
                text_at(todo, "content"): text_at(todo, "status")
                for todo in objects_at(given, "todos")
            }
        # Ticking off a to-do after the answer does not make the answer a passing remark.
        answer = turn.answer
        step = turn.add_step(Step(action, bounded(target)))
        if action == "plan" and len(answer) > 300:
            turn.answer = answer
        self._waiting[text_at(block, "id")] = (step, {**given, "tool": name})

    def _result(self, record: dict[str, Any], block: dict[str, Any]) -> None:
        step, given = self._waiting.pop(text_at(block, "tool_use_id"), (None, {}))
        if step is None or self.turn is None:
            return
        output, details = joined_text(block, "content"), object_at(record, "toolUseResult")
        failed = bool(block.get("is_error"))
        if failed and output.startswith(_REFUSED):
            if reason := output.partition("the user said:")[2].split("\n\nNote:")[0].strip():
                self.turn.asks.append(self._ask(record, reason))
            return
        step.succeeded = not failed
        if step.action == "command":
            step.note_output(output)
            if given.get("run_in_background") or details.get("interrupted"):
                step.succeeded = None
        elif step.action == "edit" and not failed:
            _note_edits(step, given, details)
        elif given["tool"] in ("TaskCreate", "TaskUpdate") and not failed:
            self.turn.todos = self._tasks_after(given, output)
        elif step.action == "delegate":
            self.turn.steps += self._subagent_steps(text_at(details, "agentId"))

    def _tasks_after(self, given: dict[str, Any], output: str) -> dict[str, str]:
        created = re.search(r"#(\w+)", output)
        number = str(given.get("taskId") or (created[1] if created else len(self._tasks) + 1))
        subject, status = self._tasks.get(number, ("", "pending"))
        self._tasks[number] = (
            text_at(given, "subject") or subject,
            text_at(given, "status") or status,
        )
        return dict(self._tasks.values())

    def _subagent_steps(self, agent_id: str) -> list[Step]:
        """What a subagent changed and ran is part of the turn that started it."""
        path = os.path.join(
            self.path.removesuffix(".jsonl"), "subagents", f"agent-{agent_id}.jsonl"
        )
        if not re.fullmatch(r"[\w-]+", agent_id) or not os.path.isfile(path):
            return []
        reader = ClaudeReader(path, {})
        with open(path, "rb") as stream:
            for record, offset in Records(stream):
                reader.feed(record, offset)
        steps = reader.turn.steps if reader.turn else []
        return [step for step in steps if step.action in ("edit", "command")]


def _note_edits(step: Step, given: dict[str, Any], details: dict[str, Any]) -> None:
    if given["tool"] == "Write":
        step.note_edit(text_at(details, "originalFile"), text_at(given, "content"))
    for edit in objects_at(given, "edits") or [given]:
        step.note_edit(text_at(edit, "old_string"), text_at(edit, "new_string"))
