"""The ways to reach a model, and what a call of each may cost."""

from collections.abc import Callable
from typing import NamedTuple

from somtum.core import programs
from somtum.core.config.loader import Settings
from somtum.llm import anthropic_api, claude_cli, codex_cli, openai_api
from somtum.llm.outcome import Answer, BackendError
from somtum.llm.request import Request


class Backend(NamedTuple):
    name: str
    call: Callable[[Request, Settings], Answer]
    # Tokens that it adds to each request, and the most requests that one call makes.
    overhead: int
    requests: int = 1
    # It may be a small model with a short context.
    is_local: bool = False


def _first_available() -> str:
    if anthropic_api.has_key():
        return "anthropic"
    # Codex cannot be held to the cap on tokens, so it is used only when it is named.
    if programs.find("claude"):
        return "claude-cli"
    raise BackendError("no API key is set, and `claude` is not on the PATH")


def chosen(settings: Settings) -> Backend:
    """With distillation off, it is the one that `auto` would be, for work that the user asks for."""
    name = settings.extraction_backend
    if name in ("auto", "none"):
        name = _first_available()
    if name == "anthropic":
        return Backend(name, anthropic_api.call, 500)
    if name == "claude-cli":
        return Backend(name, claude_cli.call, 1_300, requests=2)
    if name == "codex-cli":
        return Backend(name, codex_cli.call, codex_cli.overhead(), codex_cli.REQUESTS)
    server = openai_api.server_of(settings)
    return Backend(f"openai at {server.url}", openai_api.call, 500, is_local=not server.is_openai)
