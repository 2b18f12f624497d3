"""Gemini CLI's hook payloads and replies."""

import json
from typing import Any

from somtum.agents import folders
from somtum.agents.fields import object_at, objects_at, text_at
from somtum.agents.gemini import texts
from somtum.agents.protocol import HookFormat
from somtum.core import json_lines
from somtum.core.records.hook_event import EXIT, TURN_END, Event, Reply

# Within a message's text the last quotation mark would be escaped.
_COMPACTED = f'"{texts.SUMMARY_ACKNOWLEDGED}"}}]'.encode()


def _compacted_at(transcript: str) -> int:
    """`PreCompress` fires before every request, so only the transcript tells of a compaction."""
    import mmap

    try:
        with (
            open(transcript, "rb") as stream,
            mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as content,
        ):
            if (at := content.rfind(_COMPACTED)) < 0:
                return 0
            start, end = content.rfind(b"\n", 0, at) + 1, content.find(b"\n", at)
            line = content[start : end if end > 0 else len(content)]
        from somtum.core import dates

        return dates.parse_iso(text_at(json_lines.object_in(line), "timestamp"))
    except (OSError, ValueError):
        return 0


def _subagent(transcript: str) -> str:
    """A subagent's tool events look like the conversation's own, but come while that waits for it."""
    try:
        line = next(filter(None, folders.last_lines(transcript, 0)), b"")
        record = json_lines.object_in(line) if b'"invoke_agent"' in line else {}
    except OSError:
        return ""
    waited_for = (
        text_at(call, "id")
        for call in objects_at(record, "toolCalls")
        if call.get("name") == "invoke_agent" and "result" not in call
    )
    return next(waited_for, "")


class GeminiHookFormat(HookFormat):
    def parse(self, hook: str, payload: dict[str, Any]) -> Event:
        name, given = text_at(payload, "hook_event_name"), object_at(payload, "tool_input")
        event = Event(
            native_name=name,
            session_id=text_at(payload, "session_id"),
            folder=text_at(payload, "cwd"),
            transcript=text_at(payload, "transcript_path"),
            source=text_at(payload, "source") or "startup",
            ending=TURN_END if name == "AfterAgent" else EXIT,
        )
        # Events have no ids, but every hook of one event is given the same time.
        time, response = text_at(payload, "timestamp"), object_at(payload, "tool_response")
        if hook == "pre_prompt":
            return event.replace(
                prompt=texts.typed(text_at(payload, "prompt")),
                turn_id=time,
                # On a resume, the client drops the prompt that it put a start hook's context before.
                carries_start=True,
                compacted_at=_compacted_at(event.transcript),
            )
        if response.get("error"):
            # The client would not pass context on, and it would count as told.
            return event.replace(interrupted=True)
        if hook in ("pre_read", "post_tool"):
            subagent = _subagent(event.transcript)
            event = event.replace(
                subagent_id=subagent,
                carries_start=True,
                compacted_at=0 if subagent else _compacted_at(event.transcript),
            )
        if hook == "post_tool":
            succeeded, output = texts.command_result(text_at(response, "llmContent"))
            return event.replace(
                command=text_at(given, "command"),
                output=output,
                error=output if succeeded is False else "",
                interrupted=succeeded is None,
            )
        file = text_at(given, "file_path")
        return event.replace(
            file=file,
            is_read=payload.get("tool_name") == "read_file",
            is_partial_read=any(given.get(key) is not None for key in ("start_line", "end_line")),
            call_id=time and time + file,
        )

    def render(self, hook: str, event: Event, reply: Reply) -> str:
        output: dict[str, Any] = {}
        if reply.context:
            output["hookSpecificOutput"] = {
                "hookEventName": event.native_name,
                "additionalContext": reply.context,
            }
        # After a tool, the reason takes the place of its result.
        if reason := reply.answer or reply.denial:
            output |= {"decision": "deny", "reason": reason}
        if reply.message:
            output["systemMessage"] = reply.message
        return json.dumps(output, separators=(",", ":")) if output else ""


HOOK_FORMAT = GeminiHookFormat()
