"""The ways to reach a model. Each takes a prompt, and gives the reply and the tokens counted."""

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from somtum.capture.distill import prompt
from somtum.core.config.loader import Settings
from somtum.core.errors import SomtumError

_SECONDS = 120


class BackendError(SomtumError):
    """`tokens` is what the failed call is known to have cost; None if that is unknown."""

    def __init__(self, cause: object, tokens: int | None = 0) -> None:
        super().__init__(" ".join(str(cause).split())[:200])
        self.tokens = tokens


class Backend(NamedTuple):
    name: str
    call: Callable[[str, Settings], tuple[str, int]]
    # Tokens that it adds to each request, and the most requests that one call makes.
    overhead: int
    requests: int = 1


def _tokens(usage: dict[str, Any]) -> int:
    names = (
        "input_tokens",
        "output_tokens",
        "cache_creation_input_tokens",
        "cache_read_input_tokens",
    )
    return sum(usage.get(name) or 0 for name in names)


def _has_key() -> bool:
    return bool(os.environ.get("ANTHROPIC_API_KEY") or os.environ.get("ANTHROPIC_AUTH_TOKEN"))


def _anthropic(text: str, settings: Settings) -> tuple[str, int]:
    import anthropic

    if not _has_key():
        raise BackendError("ANTHROPIC_API_KEY is not set")
    has_begun = False
    try:
        with (
            anthropic.Anthropic(max_retries=0, timeout=_SECONDS) as client,
            client.messages.stream(
                model=settings.extraction_model,
                max_tokens=prompt.OUTPUT_TOKENS,
                system=prompt.SYSTEM,
                messages=[{"role": "user", "content": text}],
                output_config={"format": {"type": "json_schema", "schema": prompt.schema()}},
            ) as stream,
        ):
            has_begun = True
            message = stream.get_final_message()
    except anthropic.APITimeoutError as error:
        raise BackendError(error, tokens=None) from error
    except anthropic.APIError as error:
        # A reply that broke off has been paid for; a refused request has not.
        raise BackendError(error, None if has_begun else 0) from error
    reply = "".join(block.text for block in message.content if block.type == "text")
    return reply, _tokens(message.usage.model_dump())


def _run(
    program: str, arguments: list[str], text: str, folder: str, **variables: str
) -> tuple[list[Any], str]:
    """The JSON values that a client prints, and whatever it said besides."""
    if not (path := shutil.which(program)):
        raise BackendError(f"`{program}` is not on the PATH")
    # An empty key would override the user's login. The guard keeps our own hooks quiet.
    inherited = {
        name: value for name, value in os.environ.items() if value and name != "CLAUDECODE"
    }
    try:
        done = subprocess.run(
            [path, *arguments],
            input=text,
            cwd=folder,
            env={**inherited, "SOMTUM_IN_HOOK": "1", **variables},
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise BackendError(f"`{program}` gave no reply in {_SECONDS} s", tokens=None) from None
    values = []
    for line in done.stdout.split("\n"):
        try:
            values.append(json.loads(line))
        except ValueError:
            continue
    return [value for value in values if isinstance(value, dict)], (done.stdout or done.stderr)[
        -300:
    ]


def _claude_cli(text: str, settings: Settings) -> tuple[str, int]:
    arguments = [
        *("-p", "--safe-mode", "--no-session-persistence", "--tools", "", "--max-turns", "2"),
        *("--system-prompt", prompt.SYSTEM, "--model", settings.extraction_model),
        *("--output-format", "json", "--json-schema", json.dumps(prompt.schema(strict=False))),
    ]
    limits = {
        "CLAUDE_CODE_MAX_OUTPUT_TOKENS": str(prompt.OUTPUT_TOKENS),
        "MAX_THINKING_TOKENS": "0",
    }
    with tempfile.TemporaryDirectory() as folder:
        values, said = _run("claude", arguments, text, folder, **limits)
    result: dict[str, Any] = (
        values[-1] if values else {"is_error": True, "result": said or "`claude` said nothing"}
    )
    tokens = _tokens(result.get("usage") or {})
    if output := result.get("structured_output"):
        return json.dumps(output), tokens
    if result.get("is_error") and not tokens:
        raise BackendError(
            result.get("result") or result.get("subtype"), 0 if values or said else None
        )
    return str(result.get("result")), tokens


def _codex_cli(text: str, settings: Settings) -> tuple[str, int]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "schema.json").write_text(json.dumps(prompt.schema()), encoding="utf-8")
        arguments = [
            *("exec", "--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only", "--json"),
            *("--disable", "shell_tool", "--output-schema", "schema.json"),
            *(("--model", model) if (model := settings.extraction_codex_model) else ()),
            "-",
        ]
        events, said = _run("codex", arguments, f"{prompt.SYSTEM}\n\n{text}", folder)
    items = [event.get("item") or {} for event in events]
    replies = [item["text"] for item in items if item.get("type") == "agent_message"]
    tokens = sum(_tokens(event.get("usage") or {}) for event in events)
    if not replies:
        raise BackendError(said or "`codex` said nothing", tokens)
    return replies[-1], tokens


_BACKENDS = [
    Backend("anthropic", _anthropic, 700),
    Backend("claude-cli", _claude_cli, 1_500, requests=2),
    Backend("codex-cli", _codex_cli, 15_000),
]


def chosen(settings: Settings) -> Backend:
    name = settings.extraction_backend
    if name == "auto":
        available = (_has_key(), shutil.which("claude"), shutil.which("codex"))
        name = next(
            (backend.name for backend, found in zip(_BACKENDS, available, strict=True) if found), ""
        )
    for backend in _BACKENDS:
        if backend.name == name:
            return backend
    raise BackendError("no API key is set, and neither `claude` nor `codex` is on the PATH")
