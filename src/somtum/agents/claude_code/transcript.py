"""Reading Claude Code's transcripts into turns."""

import os
import re
from typing import Any

from somtum.agents.claude_code import prompts
from somtum.agents.claude_code.hook_format import NOT_TYPED
from somtum.agents.claude_code.prompts import Prompt, tagged
from somtum.agents.claude_code.record_tree import RecordTree
from somtum.agents.claude_code.tools import ToolCalls
from somtum.agents.fields import joined_text, object_at, objects_at, text_at, tokens_in
from somtum.agents.jsonl import Reader, time_of
from somtum.core.records.turn import AGENT, IMAGE_ONLY, Ask, Turn, bounded, without_blocks
from somtum.core.text.redaction import private_parts

_CLIENT_BLOCKS = tuple(
    (f"<{tag}>", f"</{tag}>")
    for tag in ("system-reminder", "ide_opened_file", "ide_selection", "user-prompt-submit-hook")
)
_BOOKKEEPING = ("summary", "file-history-snapshot")
_NO_MESSAGE = ("/", "<command-", "<channel ", "[Request interrupted", "Tool loaded.")
# Later versions write an attachment for each message that they pass on.
_ATTACHES_QUEUED_FROM = [2, 1, 100]
_SUMMARY_START = "This session is being continued from"
# What the client adds after a compaction's summary.
_SUMMARY_END = re.compile(
    r"\n(?:If you need specific details|(?:Please c|C)ontinue the conversation)"
)


class ClaudeReader(Reader):
    agent = "claude-code"

    def __init__(self, path: str, context: dict[str, Any]) -> None:
        super().__init__(path, context)
        context["tasks"] = object_at(context, "tasks")
        self._tools = ToolCalls(context["tasks"], self._add_subagent)
        self._tree = RecordTree()
        self._title = ""
        # What the user typed while the agent worked, and the client has not passed on yet.
        self._queued: list[str] = []
        # Titles in the older form, by the record that ends what they describe.
        self._summaries: dict[str, str] = {}

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        kind = record.get("type")
        if kind in ("user", "assistant"):
            return isinstance(record.get("message"), dict)
        is_bare_message = (
            kind is None and record.get("role") in ("user", "assistant") and "content" in record
        )
        return is_bare_message or kind in _BOOKKEEPING or (bool(kind) and "sessionId" in record)

    def rewound(self) -> list[list[Ask]]:
        return self._tree.abandoned()

    def feed(self, record: dict[str, Any], offset: int) -> None:
        # The original Somtum also read bare messages: a role and content with no record around.
        message = object_at(record, "message") or record
        kind, before = record.get("type") or message.get("role"), self.turn
        if kind in ("user", "assistant"):
            self._converse(record, message, offset, is_user=kind == "user")
        elif kind == "attachment":
            self._attachment(record)
        elif kind == "queue-operation":
            self._queue(record)
        elif kind in ("ai-title", "custom-title"):
            self._title = text_at(record, "customTitle") or text_at(record, "aiTitle")
        elif kind == "summary":
            self._summaries[text_at(record, "leafUuid")] = text_at(record, "summary")
        if isinstance(name := record.get("uuid"), str) and not record.get("isSidechain"):
            self._title = self._summaries.pop(name, self._title)
            opened = self.turn if self.turn is not before else None
            self.saw_rewind |= self._tree.add(name, record, opened)
        if self._title and self.turn:
            self.turn.title = bounded(self._title)

    def _converse(
        self, record: dict[str, Any], message: dict[str, Any], offset: int, is_user: bool
    ) -> None:
        if not self.context.get("folder"):
            self.context["folder"] = text_at(record, "cwd")
        self.context["version"] = text_at(record, "version")
        sidechain = bool(record.get("isSidechain"))
        # A subagent's own file is a conversation; its records in the parent's file are not.
        aside = sidechain and not self.context.setdefault("subagent", sidechain)
        self.context.setdefault("subagent", False)
        if is_user:
            self._user(record, message, offset, aside)
        elif self.turn and not record.get("isApiErrorMessage"):
            self._assistant(self.turn, record, message, aside)

    def _attachment(self, record: dict[str, Any]) -> None:
        attachment = object_at(record, "attachment")
        if self.turn and attachment.get("type") in ("file", "directory"):
            self.turn.note_input(attachment)
        elif self.turn and attachment.get("type") == "queued_command":
            typed = joined_text(attachment, "prompt").strip()
            if typed.startswith(NOT_TYPED) or prompts.is_from_a_channel(typed):
                self._notice(self.turn, typed)
            elif not attachment.get("isMeta"):
                self._interject(record, typed)

    def _queue(self, record: dict[str, Any]) -> None:
        """Older versions record a message that arrives in the middle of a turn in no other way."""
        operation = record.get("operation")
        if operation == "enqueue":
            self._queued.append(text_at(record, "content"))
        elif operation == "popAll":
            self._queued.clear()
        elif self._queued:
            typed = self._queued.pop(0)
            if operation == "remove" and _version(self.context) < _ATTACHES_QUEUED_FROM:
                self._interject(record, typed)

    def _interject(self, record: dict[str, Any], text: str) -> None:
        """Something that the user typed while the agent worked."""
        typed = prompts.with_pastes_quoted(without_blocks(text, *_CLIENT_BLOCKS))
        if self.turn and typed and not typed.startswith((*NOT_TYPED, *_NO_MESSAGE)):
            ask = _ask(record, typed)
            if all(each.text != ask.text for each in self.turn.asks[1:]):
                self.turn.add_ask(ask)

    def _notice(self, turn: Turn, text: str) -> None:
        """A subagent that worked in the background reports in a notice."""
        if text.startswith("<teammate-message") or prompts.is_from_a_channel(text):
            report = prompts.without_envelope(text)
            turn.note("report", "" if report.startswith("{") else report)
        elif "<task-notification" in text[:1_000] and (report := tagged(text, "result")):
            self._add_subagent(turn, tagged(text, "task-id"))
            turn.note("report", report)

    def _user(
        self, record: dict[str, Any], message: dict[str, Any], offset: int, aside: bool
    ) -> None:
        blocks, turn = objects_at(message, "content"), self.turn
        if results := [block for block in blocks if "tool_use_id" in block]:
            reply = Ask(text_at(record, "uuid"), time_of(record), "")
            for block in results:
                if turn:
                    self._tools.result(turn, block, object_at(record, "toolUseResult"), reply)
            # The user may add a remark when allowing a tool.
            if not (aside or record.get("isMeta")):
                remarks = (text_at(each, "text") for each in blocks if each.get("type") == "text")
                self._interject(record, "\n".join(remarks))
        elif not aside:
            self._user_text(record, message, offset)

    def _user_text(self, record: dict[str, Any], message: dict[str, Any], offset: int) -> None:
        blocks, turn = objects_at(message, "content"), self.turn
        typed = without_blocks(joined_text(message, "content"), *_CLIENT_BLOCKS).strip()
        has_attachments = any(block.get("type") in ("image", "document") for block in blocks)
        if record.get("isCompactSummary") or typed.startswith(_SUMMARY_START):
            self._compacted(record, typed, offset)
        elif typed.startswith("[Request interrupted"):
            if turn:
                turn.interrupted = True
        elif prompts.is_automatic(record, typed) and not prompts.is_from_a_channel(typed):
            self._wake(record, typed, offset)
        elif (typed or has_attachments) and not prompts.is_local(typed):
            prompt = prompts.of(record, typed or IMAGE_ONLY)
            self._open(record, prompt, offset).has_attachments = has_attachments

    def _wake(self, record: dict[str, Any], text: str, offset: int) -> None:
        """What the agent says next must not displace an answer that it has given."""
        if not text or prompts.is_local(text):
            return
        turn = self.turn
        is_report = text.startswith("<teammate-message") or bool(tagged(text, "result"))
        was_awaited = is_report and turn and any(step.action == "delegate" for step in turn.steps)
        is_scheduled = record.get("turnOrigin") == "scheduled"
        if is_scheduled or (turn and turn.is_finished and not was_awaited):
            opening = "Another agent reported." if text.startswith("<teammate-") else text
            turn = self._open(record, prompts.of({**record, "isMeta": True}, opening), offset)
        if turn:
            self._notice(turn, text)

    def _compacted(self, record: dict[str, Any], text: str, offset: int) -> None:
        # In older versions, a continued conversation starts a new file with its summary.
        turn = self.turn or self._open(record, Prompt("", secondhand=True), offset)
        summary = text.partition("\n")[2] if text.startswith(_SUMMARY_START) else text
        turn.note("summary", _SUMMARY_END.split(summary or text)[0])

    def _open(self, record: dict[str, Any], prompt: Prompt, offset: int) -> Turn:
        self._tools.forget_waiting()
        self.turn = Turn(
            asks=[_ask(record, prompt.text)],
            agent=self.agent,
            session_id=text_at(record, "sessionId")
            or os.path.basename(self.path).removesuffix(".jsonl"),
            offset=offset,
            folder=self.context["folder"],
            branch=_branch(record),
            secondhand=prompt.secondhand or self.context["subagent"],
            author=AGENT if self.context["subagent"] else prompt.author,
            is_own_command=prompt.is_own_command,
        )
        self.turn.asks[0].private += private_parts(prompt.plan)
        self.turn.note("plan", prompt.plan)
        return self.turn

    def _assistant(
        self, turn: Turn, record: dict[str, Any], message: dict[str, Any], aside: bool
    ) -> None:
        if message.get("model") == "<synthetic>":
            return
        turn.ended_at = time_of(record) or turn.ended_at
        turn.model = text_at(message, "model")
        # The agent may switch the branch, or enter a worktree, in the middle of a turn.
        turn.branch = turn.branch if aside else _branch(record) or turn.branch
        turn.usage[text_at(message, "id")] = tokens_in(object_at(message, "usage"))
        for block in objects_at(message, "content"):
            if block.get("type") == "text" and not aside:
                turn.say(text_at(block, "text"))
            elif block.get("type") in ("tool_use", "server_tool_use"):
                self._tools.call(turn, block)

    def _add_subagent(self, turn: Turn, agent_id: str) -> None:
        """What a subagent changed and ran is part of the turn that started it."""
        path = os.path.join(
            self.path.removesuffix(".jsonl"), "subagents", f"agent-{agent_id}.jsonl"
        )
        if not re.fullmatch(r"[\w-]+", agent_id) or not os.path.isfile(path):
            return
        if its := ClaudeReader.of_whole(path).turn:
            turn.steps += [step for step in its.steps if step.action in ("edit", "command")]
            turn.reached += [*its.reached, *(step.target for step in its.steps)]


def _version(context: dict[str, Any]) -> list[int]:
    return [int(each) for each in re.findall(r"\d{1,9}", text_at(context, "version"))]


def _branch(record: dict[str, Any]) -> str | None:
    branch = text_at(record, "gitBranch")
    return None if branch in ("", "HEAD") else branch


def _ask(record: dict[str, Any], typed: str) -> Ask:
    name = text_at(record, "uuid") or text_at(record, "timestamp") + bounded(typed)
    return Ask.of(name, time_of(record), typed)
