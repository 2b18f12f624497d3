"""The ways to reach a model, and what a call of each may cost."""

from collections.abc import Callable
from typing import NamedTuple

from somtum.capture.distill import anthropic_api, claude_cli, codex_cli, openai_api
from somtum.capture.distill.outcome import Answer, BackendError
from somtum.core import programs
from somtum.core.config.loader import Settings

BATCH_TURNS = 8


class Backend(NamedTuple):
    name: str
    call: Callable[[str, Settings], Answer]
    # Tokens that it adds to each request, and the most requests that one call makes.
    overhead: int
    requests: int = 1
    batch_turns: int = BATCH_TURNS


def _first_available() -> str:
    if anthropic_api.has_key():
        return "anthropic"
    # Codex cannot be held to the cap on tokens, so it is used only when it is named.
    if programs.find("claude"):
        return "claude-cli"
    raise BackendError("no API key is set, and `claude` is not on the PATH")


def chosen(settings: Settings) -> Backend:
    name = settings.extraction_backend
    if name == "auto":
        name = _first_available()
    if name == "anthropic":
        return Backend(name, anthropic_api.call, 700)
    if name == "claude-cli":
        return Backend(name, claude_cli.call, 1_500, requests=2)
    if name == "codex-cli":
        return Backend(name, codex_cli.call, codex_cli.overhead(), codex_cli.REQUESTS)
    if name == "openai":
        server = openai_api.server_of(settings)
        backend = Backend(f"openai at {server.url}", openai_api.call, 700)
        # A small model mixes up the turns of a batch, and its note would replace the wrong memory.
        return backend if server.is_openai else backend._replace(batch_turns=1)
    raise BackendError("distillation is off")
