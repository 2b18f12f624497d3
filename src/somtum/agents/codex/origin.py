"""Who started a conversation, as its rollout's first record tells."""

from typing import Any

from somtum.agents.fields import object_at, text_at
from somtum.core.records.turn import SCRIPT

# The helpers that do the user's work. Any other kind keeps house for the client.
_WORKERS = ("thread_spawn", "review", "agent_job")
_HOUSEKEEPING = ("guardian", "memory_", "thread_title")


def is_helper(header: dict[str, Any]) -> bool:
    return "subagent" in object_at(header, "source")


def is_internal(header: dict[str, Any]) -> bool:
    source = object_at(header, "source")
    helper = object_at(source, "subagent")
    kind = text_at(source, "subagent") or text_at(helper, "other") or next(iter(helper), "")
    return (
        "internal" in source
        or (is_helper(header) and not kind.startswith(_WORKERS))
        or text_at(header, "thread_source").startswith(_HOUSEKEEPING)
    )


def author(header: dict[str, Any]) -> str:
    is_headless = header.get("source") == "exec" or header.get("originator") == "codex_exec"
    return SCRIPT if is_headless else ""
