"""Codex's hook payloads and replies, which follow Claude Code's."""

from typing import Any

from somtum.agents.claude_code.hook_format import ClaudeHookFormat
from somtum.agents.fields import text_at
from somtum.core.records.hook_event import Event


class CodexHookFormat(ClaudeHookFormat):
    def parse(self, hook: str, payload: dict[str, Any]) -> Event:
        event = super().parse(hook, payload)
        # An edit names its file inside the patch.
        patched = event.command.partition("*** Update File: ")[2].partition("\n")[0]
        return event.replace(file=event.file or patched, turn_id=text_at(payload, "turn_id"))


HOOK_FORMAT = CodexHookFormat()
