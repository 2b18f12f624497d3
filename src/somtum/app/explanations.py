"""Why memories were injected or held back."""

from contextlib import suppress
from typing import Any

from somtum.app import embeddings, memories
from somtum.core import home, pauses
from somtum.core.errors import SomtumError
from somtum.recall import selection
from somtum.recall.conversation_state import ConversationState
from somtum.store import activity_log
from somtum.store.workspace import Workspace


def _with_titles(workspace: Workspace, entry: dict[str, Any]) -> dict[str, Any]:
    """The record holds no titles, so that a purge leaves none behind."""
    for candidate in entry["candidates"]:
        candidate["title"] = "(no longer stored)"
        with suppress(SomtumError):
            candidate["title"] = memories.find(workspace, candidate["id"]).title
    return entry


def latest(workspace: Workspace, limit: int) -> list[dict[str, Any]]:
    return [
        _with_titles(workspace, entry) for entry in activity_log.injections(workspace.store, limit)
    ]


def last_injection(workspace: Workspace) -> dict[str, Any] | None:
    """The last time that anything was injected, or failing that, considered."""
    entries = activity_log.injections(workspace.store, 500)
    told = (entry for entry in entries if any(each["told"] for each in entry["candidates"]))
    entry = next(told, entries[0] if entries else None)
    return entry and _with_titles(workspace, entry)


def of_prompt(workspace: Workspace, prompt: str) -> dict[str, Any]:
    """What would be injected into a new conversation. Nothing is recorded."""
    if pauses.is_paused(workspace.project) or not workspace.settings.injection_enabled:
        return {
            "at": home.now(),
            "event": "prompt",
            "method": "recall is paused or turned off",
            "candidates": [],
        }
    meaning = embeddings.load_meaning(workspace)
    recalled = selection.for_prompt(
        workspace, ConversationState(workspace.project, ""), prompt, meaning
    )
    entry = {
        "at": home.now(),
        "event": "prompt",
        "method": recalled.method,
        "candidates": recalled.explanation(),
    }
    return _with_titles(workspace, entry)
