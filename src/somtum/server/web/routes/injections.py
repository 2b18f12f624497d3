"""What the agent was given, and why."""

from pydantic import BaseModel

from somtum.app.reports import sent
from somtum.app.service import Workspace
from somtum.core.errors import InputError
from somtum.hooks import server_sockets, trial
from somtum.recall.nearness import Nearness
from somtum.server.web.request import Handler, WebCall

_MODEL_WAIT = 10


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


def _meaning_of_a_hook(workspace: Workspace) -> "Nearness | None":
    """A hook loads no model. It asks a running `somtum mcp`, and without one ranks by keywords."""
    if not (
        workspace.settings.retrieval_embeddings_enabled and (sockets := server_sockets.listening())
    ):
        return None
    from somtum.hooks.server_meaning import ServerMeaning  # Not on Windows.

    return ServerMeaning(workspace.settings, sockets)


def try_prompt(call: WebCall) -> object:
    """What a new conversation would be sent for a `prompt`: `now`, and `with_model` if that differs."""
    prompt = Trial.model_validate(call.body).prompt
    if not prompt.strip():
        raise InputError("Type a prompt to try.")
    if call.is_global:
        raise InputError("A prompt is tried in a project. Choose one first.")
    workspace = call.workspace
    now = best = trial.of_prompt(workspace, prompt, _meaning_of_a_hook(workspace))
    if now["method"] == "keywords":
        best = trial.of_prompt(workspace, prompt, call.resident.meaning(workspace, _MODEL_WAIT))
    return {
        "now": sent.described(workspace, now),
        "with_model": sent.described(workspace, best) if best["text"] != now["text"] else None,
    }


ROUTES: list[tuple[str, str, Handler]] = [
    ("GET", "/api/sent", page),
    ("POST", "/api/sent/trial", try_prompt),
]
