"""What the agent was given, and why."""

from pydantic import BaseModel

from somtum.app.reports import sent
from somtum.core.errors import InputError
from somtum.hooks import dispatcher, trial
from somtum.server.web.request import WebCall, route

_MODEL_WAIT = 10


@route("GET", "/api/sent")
def page(call: WebCall) -> object:
    """The exact texts that hooks sent. Takes `kind`, `silence`, `agent`, `conversation`, `q` and `before`."""
    wanted = sent.Filter(
        kind=call.given.get("kind", ""),
        agent=call.given.get("agent", ""),
        conversation=call.given.get("conversation", ""),
        silence=call.given.get("silence", ""),
        words=call.given.get("q", ""),
    )
    return sent.page(call.workspace, wanted, call.given.get("before", ""))


class Trial(BaseModel):
    prompt: str


@route("POST", "/api/sent/trial")
def try_prompt(call: WebCall) -> object:
    """What a new conversation would be sent for a `prompt`: `now`, and `with_model` if that differs."""
    prompt = Trial.model_validate(call.body).prompt
    if not prompt.strip():
        raise InputError("Type a prompt to try.")
    if call.is_global:
        raise InputError("A prompt is tried in a project. Choose one first.")
    workspace = call.workspace
    now = best = trial.of_prompt(workspace, prompt, dispatcher.meaning_from_a_server(workspace))
    if now["method"] == "keywords":
        best = trial.of_prompt(workspace, prompt, call.resident.meaning(workspace, _MODEL_WAIT))
    return {
        "now": sent.described(workspace, now),
        "with_model": sent.described(workspace, best) if best["text"] != now["text"] else None,
    }
