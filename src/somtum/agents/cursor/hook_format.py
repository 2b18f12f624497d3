"""Cursor's hook payloads and replies."""

import json
import os
import re
from typing import Any

from somtum.agents.fields import object_at, text_at
from somtum.agents.protocol import HookFormat
from somtum.core import json_lines
from somtum.core.records.hook_event import COMPACTION, EXIT, TURN_END, Event, Reply

_ENDINGS = {"stop": TURN_END, "preCompact": COMPACTION}


def _workspace(payload: dict[str, Any]) -> str:
    """A user's hooks run in `~/.cursor`, so the current folder says nothing."""
    roots = payload.get("workspace_roots")
    first = roots[0] if isinstance(roots, list) and roots and isinstance(roots[0], str) else ""
    # On Windows a root is written as in a URL: /c:/work.
    return re.sub(r"^/(?=[A-Za-z]:)", "", os.environ.get("CURSOR_PROJECT_DIR") or first)


def _command_result(payload: dict[str, Any]) -> tuple[str, bool]:
    """A command's output, and whether it failed."""
    given = text_at(payload, "tool_output")
    if "exitCode" not in (result := json_lines.object_in(given)):
        return given, False
    streams = (text_at(result, key) for key in ("output", "stdout", "stderr"))
    return "\n".join(filter(None, streams)), bool(result["exitCode"])


class CursorHookFormat(HookFormat):
    def parse(self, hook: str, payload: dict[str, Any]) -> Event:
        given, name = object_at(payload, "tool_input"), text_at(payload, "hook_event_name")
        output, has_failed = _command_result(payload) if hook == "post_tool" else ("", False)
        return Event(
            native_name=name,
            session_id=text_at(payload, "conversation_id") or text_at(payload, "session_id"),
            folder=text_at(payload, "cwd"),
            launch_folder=_workspace(payload),
            transcript=text_at(payload, "transcript_path"),
            source=text_at(payload, "source") or "startup",
            prompt=text_at(payload, "prompt").strip(),
            turn_id=text_at(payload, "generation_id"),
            # Only a hook after a tool can add context, so a read is never gated.
            file=text_at(given, "file_path") or text_at(given, "path"),
            call_id=text_at(payload, "tool_use_id"),
            command=text_at(given, "command"),
            output=output,
            error=output if has_failed else text_at(payload, "error_message"),
            interrupted=payload.get("is_interrupt") is True
            or payload.get("failure_type") == "permission_denied",
            defers_context=True,
            ending=_ENDINGS.get(name, EXIT),
        )

    def render(self, hook: str, event: Event, reply: Reply) -> str:
        output: dict[str, Any] = {"additional_context": reply.context} if reply.context else {}
        if reply.answer:
            output = {"continue": False, "user_message": reply.answer}
        elif output and hook == "pre_prompt":
            output["continue"] = True
        return json.dumps(output, separators=(",", ":")) if output else ""


HOOK_FORMAT = CursorHookFormat()
