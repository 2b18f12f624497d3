"""Trying a prompt: the prompt hook's own code, for a new conversation, leaving no trace."""

from typing import Any

from somtum.agents import registry
from somtum.core.records.hook_event import Event
from somtum.core.state import pauses
from somtum.core.text import strings
from somtum.hooks.call import Call
from somtum.hooks.prompt import pre_prompt
from somtum.recall.nearness import Nearness
from somtum.store.workspace import ProjectView


def of_prompt(view: ProjectView, prompt: str, meaning: "Nearness | None") -> dict[str, Any]:
    """What the hook would record as sent. If it would be silent, the text is empty."""
    event = Event(prompt=strings.well_formed(prompt.strip()))
    call = Call(registry.AGENTS[0], event, view, lambda _may_wait: meaning, is_trial=True)
    is_paused = pauses.is_paused(view.project)
    reason = "Somtum is paused here" if is_paused else pre_prompt(call).outcome
    if not call.sent:
        call.note_sent("prompt", "", method=reason)
    return call.sent[-1]
