"""What our plugin sends to `somtum hook`, and what it takes back."""

import json
from typing import Any

from somtum.agents.fields import object_at, text_at
from somtum.agents.opencode.prompts import as_typed
from somtum.agents.protocol import HookFormat
from somtum.core.records.hook_event import COMPACTION, EXIT, TURN_END, Event, Reply

_ENDINGS = {"session.idle": TURN_END, "experimental.session.compacting": COMPACTION}


def _location(hook: str, payload: dict[str, Any]) -> str:
    # Only `doctor` names a transcript.
    given = text_at(payload, "transcript_path")
    if given or hook not in ("session_start", "post_session"):
        return given
    from somtum.agents.opencode.discovery import TRANSCRIPTS

    return TRANSCRIPTS.of_conversation(text_at(payload, "session_id")) or ""


class OpenCodeHookFormat(HookFormat):
    def parse(self, hook: str, payload: dict[str, Any]) -> Event:
        given, name = object_at(payload, "args"), text_at(payload, "event")
        # A patch names its file inside it.
        patched = text_at(given, "patchText").partition("*** Update File: ")[2].partition("\n")[0]
        status, output = payload.get("exit"), text_at(payload, "output")
        return Event(
            native_name=name,
            session_id=text_at(payload, "session_id"),
            subagent_id=text_at(payload, "subagent_id"),
            folder=text_at(payload, "cwd"),
            transcript=_location(hook, payload),
            source=text_at(payload, "source") or "startup",
            prompt=as_typed(text_at(payload, "prompt")),
            can_answer=False,
            file=text_at(given, "filePath") or text_at(given, "path") or patched.strip(),
            is_read=payload.get("tool") == "read",
            is_partial_read=any(given.get(key) is not None for key in ("offset", "limit")),
            call_id=text_at(payload, "call_id"),
            command=text_at(given, "command"),
            output=output,
            error=output if type(status) is int and status else "",
            # A command that was stopped, or timed out, has no status.
            interrupted="exit" in payload and status is None,
            ending=_ENDINGS.get(name, EXIT),
        )

    def render(self, hook: str, event: Event, reply: Reply) -> str:
        fields = {"context": reply.context, "message": reply.message, "denial": reply.denial}
        output = {key: value for key, value in fields.items() if value}
        return json.dumps(output, separators=(",", ":")) if output else ""


HOOK_FORMAT = OpenCodeHookFormat()
