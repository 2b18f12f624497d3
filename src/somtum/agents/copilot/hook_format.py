"""Copilot CLI's hook payloads and replies."""

import json
import os
from typing import Any

from somtum.agents.copilot import paths, tool_fields
from somtum.agents.fields import object_at, text_at
from somtum.agents.protocol import HookFormat
from somtum.core.records.hook_event import COMPACTION, EXIT, TURN_END, Event, Reply

# The client also sends its own notices as prompts.
_NOT_TYPED = ("<system_notification", "<system_reminder", "<skill-context")


class _CopilotEvent(Event):
    # The prompt as the model will get it, with what the client and other hooks have added.
    transformed: str = ""


def _ending(payload: dict[str, Any]) -> str:
    """A payload does not name its event, so its fields must tell."""
    if "stopReason" in payload:
        return TURN_END
    return COMPACTION if "trigger" in payload else EXIT


class CopilotHookFormat(HookFormat):
    def parse(self, hook: str, payload: dict[str, Any]) -> Event:
        given = tool_fields.arguments(payload.get("toolArgs"))
        patched = tool_fields.patch_in(given).partition("*** Update File: ")[2].partition("\n")[0]
        result = text_at(object_at(payload, "toolResult"), "textResultForLlm")
        output, succeeded = tool_fields.split_status(result)
        # Inside a subagent, `sessionId` is the subagent's own.
        session_id = text_at(payload, "parentAgentId") or text_at(payload, "sessionId")
        subagent_id = text_at(payload, "agentId") if "parentAgentId" in payload else ""
        if hook == "subagent_start":
            subagent_id = subagent_id or f"{payload.get('agentName')} {payload.get('timestamp')}"
        prompt = text_at(payload, "prompt").strip()
        # With a project's and a user's install, both hooks get the event with the same time.
        moment = str(payload.get("timestamp") or "")
        transformed = payload.get("transformedPrompt")
        return _CopilotEvent(
            session_id=session_id,
            subagent_id=subagent_id,
            # VS Code loads the same file, but ignores its matchers and reads other replies.
            is_foreign="hookEventName" in payload or "hook_event_name" in payload,
            folder=text_at(payload, "cwd"),
            launch_folder=os.environ.get("COPILOT_PROJECT_DIR", ""),
            transcript=text_at(payload, "transcriptPath") or paths.transcript(session_id),
            prompt="" if subagent_id or prompt.startswith(_NOT_TYPED) else prompt,
            turn_id=moment,
            # What a start hook adds is dropped at a compaction, and no start follows one.
            # After a command the client cuts context at 10 KiB, which is too little for a start.
            carries_start=not subagent_id and hook != "post_tool",
            can_answer=False,
            transformed=transformed if isinstance(transformed, str) else "",
            file=text_at(given, "path") or patched.strip(),
            is_read=payload.get("toolName") == "view",
            is_partial_read=given.get("view_range") is not None,
            call_id=moment,
            command=text_at(given, "command"),
            output=output,
            error=output if succeeded is False else "",
            ending=_ending(payload),
        )

    def render(self, hook: str, event: Event, reply: Reply) -> str:
        output: dict[str, Any] = {}
        if reply.context and isinstance(event, _CopilotEvent) and event.transformed:
            output["modifiedTransformedPrompt"] = f"{event.transformed}\n\n{reply.context}"
        elif reply.context:
            output["additionalContext"] = reply.context
        if reply.denial:
            output |= {"permissionDecision": "deny", "permissionDecisionReason": reply.denial}
        # The user is shown a line of progress, which stands apart from the reply.
        shown = {"type": "progress", "message": reply.message} if reply.message else {}
        lines = [shown, output] if shown else [output] if output else []
        return "\n".join(json.dumps(line, separators=(",", ":")) for line in lines)


HOOK_FORMAT = CopilotHookFormat()
