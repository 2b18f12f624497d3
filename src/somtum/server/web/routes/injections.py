"""What the agent was given, and why."""

from typing import Literal

from pydantic import BaseModel

from somtum.app import explanations, sent
from somtum.core.errors import InputError
from somtum.hooks import trial
from somtum.server.web.request import Call, Handler

_MODEL_WAIT = 10


def injections(call: Call) -> object:
    """The latest injections, with their candidates."""
    return [] if call.is_global else explanations.latest(call.workspace, 30)


def page(call: Call) -> object:
    """The exact texts that hooks sent. Takes `kind`, `agent`, `conversation`, `q` and `before`."""
    if call.is_global:
        return {"cards": [], "total": 0, "next": None, "agents": []}
    wanted = sent.Filter(
        kind=call.given.get("kind", ""),
        agent=call.given.get("agent", ""),
        conversation=call.given.get("conversation", ""),
        words=call.given.get("q", ""),
    )
    return sent.page(call.workspace, wanted, call.given.get("before", ""))


class Trial(BaseModel):
    prompt: str


def try_prompt(call: Call) -> object:
    """What a new conversation would be sent for a `prompt`. Nothing is recorded."""
    prompt = Trial.model_validate(call.body).prompt
    if not prompt.strip():
        raise InputError("Type a prompt to try.")
    if call.is_global:
        raise InputError("A prompt is tried in a project. Choose one first.")
    # The first call may only begin to load the model.
    call.resident.meaning(call.workspace)
    call.resident.finish_loading(_MODEL_WAIT)
    entry = trial.of_prompt(call.workspace, prompt, call.resident.meaning(call.workspace))
    return sent.described(call.workspace, entry)


class SourceChange(BaseModel):
    type: Literal["memory", "passage", "conversation", "cache"]
    id: str
    forgotten: bool


def change_source(call: Call) -> object:
    """Forget or restore what a text came from, given its `type`, `id` and `forgotten`."""
    asked = SourceChange.model_validate(call.body)
    sent.set_forgotten(call.workspace, asked.type, asked.id, asked.forgotten)
    return {"ok": True}


ROUTES: list[tuple[str, str, Handler]] = [
    ("GET", "/api/injections", injections),
    ("GET", "/api/sent", page),
    ("POST", "/api/sent/trial", try_prompt),
    ("PATCH", "/api/sent/source", change_source),
]
