"""Claude Code's hook payloads and replies."""

import json
import os
from typing import Any

from somtum.agents.fields import object_at, text_at
from somtum.agents.protocol import HookFormat
from somtum.core import home
from somtum.core.records.hook_event import COMPACTION, EXIT, TURN_END, Event, Reply

# A reply must name its event, and a payload of the original Somtum's may not.
_EVENTS = {
    "session_start": "SessionStart",
    "subagent_start": "SubagentStart",
    "pre_prompt": "UserPromptSubmit",
    "pre_read": "PreToolUse",
    "post_tool": "PostToolUseFailure",
    "post_session": "SessionEnd",
}
_ENDINGS = {"Stop": TURN_END, "PreCompact": COMPACTION}
# The client also sends its own notices as prompts.
NOT_TYPED = (
    "<task-notification",
    "<teammate-message",
    "<local-command-",
    "<bash-",
    "<cross-session-message",
    "<agent-message",
    "[SYSTEM NOTIFICATION",
)
# How our slash commands and MCP prompts begin.
OWN_COMMANDS = ("/somtum:", "/mcp__somtum__")


def _is_from_copilot(payload: dict[str, Any]) -> bool:
    """Copilot CLI runs a project's Claude Code hooks too.

    A Claude Code that Copilot started has its variable as well, but sends no time.
    """
    return "COPILOT_CLI" in os.environ and "timestamp" in payload


def _forked_from_answer_at(payload: dict[str, Any]) -> int:
    seconds = payload.get("seconds_since_last_response")
    is_known = payload.get("source") == "fork" and isinstance(seconds, int) and 0 <= seconds < 2**31
    return home.now() - 1000 * payload["seconds_since_last_response"] if is_known else 0


class ClaudeHookFormat(HookFormat):
    def parse(self, hook: str, payload: dict[str, Any]) -> Event:
        given, name = object_at(payload, "tool_input"), text_at(payload, "hook_event_name")
        prompt = (text_at(payload, "prompt") or text_at(payload, "user_prompt")).strip()
        return Event(
            native_name=name,
            session_id=text_at(payload, "session_id"),
            subagent_id=text_at(payload, "agent_id"),
            folder=text_at(payload, "cwd"),
            launch_folder=os.environ.get("CLAUDE_PROJECT_DIR", ""),
            transcript=text_at(payload, "transcript_path"),
            is_foreign="cursor_version" in payload or _is_from_copilot(payload),
            source=text_at(payload, "source") or "startup",
            answered_at=_forked_from_answer_at(payload),
            prompt="" if prompt.startswith((*NOT_TYPED, *OWN_COMMANDS)) else prompt,
            turn_id=text_at(payload, "prompt_id"),
            file=text_at(given, "file_path") or text_at(given, "notebook_path"),
            is_read=payload.get("tool_name") == "Read",
            is_partial_read=any(given.get(key) is not None for key in ("offset", "limit", "pages")),
            call_id=text_at(payload, "tool_use_id"),
            command=text_at(given, "command"),
            output=text_at(payload, "tool_response")
            or text_at(object_at(payload, "tool_response"), "stdout"),
            error=text_at(payload, "error"),
            # A resident hook gets every field as a string.
            interrupted=payload.get("is_interrupt") in (True, "true"),
            ending=_ENDINGS.get(name, EXIT),
            last_answer=text_at(payload, "last_assistant_message"),
            inline_transcript=text_at(payload, "transcript"),
        )

    def render(self, hook: str, event: Event, reply: Reply) -> str:
        specific: dict[str, Any] = {}
        output: dict[str, Any] = {}
        if reply.context:
            specific["additionalContext"] = reply.context
        if reply.denial:
            specific |= {"permissionDecision": "deny", "permissionDecisionReason": reply.denial}
        if reply.answer:
            output |= {"decision": "block", "reason": reply.answer}
        if specific:
            succeeded = hook == "post_tool" and event.native_name == "PostToolUse"
            name = event.native_name if succeeded else _EVENTS[hook]
            output["hookSpecificOutput"] = {"hookEventName": name, **specific}
        if reply.message:
            output["systemMessage"] = reply.message
        return json.dumps(output, separators=(",", ":")) if output else ""


HOOK_FORMAT = ClaudeHookFormat()
