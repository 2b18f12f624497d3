"""The `codex-cli` backend. Codex is an agent, so it is stripped of tools and given a budget."""

import json
import re
import tempfile
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

from somtum.agents.codex.paths import config_folder
from somtum.agents.fields import object_at, text_at, tokens_in
from somtum.core import json_lines
from somtum.core.config.loader import Settings
from somtum.core.text import strings
from somtum.llm import client_process
from somtum.llm.outcome import Answer, BackendError
from somtum.llm.request import Request

# One request, and one more that Codex may begin just under its budget.
REQUESTS = 2
_OWN_TEXT_TOKENS = 5_000
_FEATURES_OFF = """shell_tool unified_exec multi_agent multi_agent_v2 view_image image_generation
    goals apps plugins sleep_tool tool_suggest memories browser_use computer_use""".split()
_OPTIONS = ("web_search='disabled'", "model_reasoning_effort='low'")
# For a Codex that is recent enough to have a budget.
_RECENT_OPTIONS = (
    "agents.enabled=false",
    "skills.include_instructions=false",
    "tools.experimental_request_user_input.enabled=false",
    "tools.update_plan.enabled=false",
)
_REFUSED = re.compile(r"status:? 4\d\d|usage limit|(?:log|sign) ?in", re.IGNORECASE)


def _own_file(name: str) -> str:
    with suppress(OSError):
        return Path(config_folder(), name).read_text("utf-8-sig", "replace")
    return ""


def overhead() -> int:
    """Codex sends the user's own instructions too, and has no option against it."""
    instructions = _own_file("AGENTS.override.md") or _own_file("AGENTS.md")
    return _OWN_TEXT_TOKENS + strings.estimate_tokens(instructions) * 3 // 2


def _servers_off() -> list[str]:
    try:
        servers = object_at(tomllib.loads(_own_file("config.toml")), "mcp_servers")
    except tomllib.TOMLDecodeError:
        return []  # Codex reports it.
    entries = [f"{json.dumps(name, ensure_ascii=False)}={{enabled=false}}" for name in servers]
    return [f"mcp_servers={{{','.join(entries)}}}"] if entries else []


def _options(request: Request, folder: str) -> list[str]:
    # Codex refuses a feature that it does not know, and they come and go.
    listing = client_process.run("codex", ["features", "list"], "", folder).stdout
    known = re.findall(r"^\w+", listing, re.MULTILINE)
    options = [
        *_OPTIONS,
        *_servers_off(),
        "model_instructions_file=" + json.dumps(str(Path(folder, "system.md")), ensure_ascii=False),
    ]
    if "rollout_budget" in known:
        limit = overhead() + request.most_tokens
        budget = f"enabled=true,limit_tokens={limit},reminder_at_remaining_tokens=[]"
        options += [*_RECENT_OPTIONS, f"features.rollout_budget={{{budget}}}"]
    # Codex calls `--config` deprecated, but has a flag of its own only for features.
    disabled = (word for name in _FEATURES_OFF if name in known for word in ("--disable", name))
    return [*disabled, *(word for option in options for word in ("--config", option))]


def _failure(events: list[dict[str, Any]], said: str) -> BackendError:
    errors = [text_at(object_at(event, "error"), "message") for event in events]
    cause = next(filter(None, reversed(errors)), said or "`codex` said nothing")
    has_begun = any(event.get("type") == "turn.started" for event in events)
    # A turn that fails reports no usage, whatever it has spent.
    return BackendError(f"codex: {cause}", None if has_begun and not _REFUSED.search(cause) else 0)


def call(request: Request, settings: Settings) -> Answer:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "schema.json").write_text(json.dumps(request.schema), encoding="utf-8")
        system = f"{request.system}\n\nAnswer at once, and call no tool."
        Path(folder, "system.md").write_text(system, encoding="utf-8")
        arguments = [
            *("exec", "--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only", "--json"),
            *("--output-schema", "schema.json", *_options(request, folder)),
            *(("--model", model) if (model := settings.extraction_codex_model) else ()),
            "-",
        ]
        done = client_process.run("codex", arguments, request.text, folder)
    events = list(json_lines.objects(done.stdout.split("\n")))
    items = [object_at(event, "item") for event in events]
    replies = [text_at(item, "text") for item in items if item.get("type") == "agent_message"]
    tokens = sum(tokens_in(object_at(event, "usage")) for event in events)
    if not replies and not tokens:
        raise _failure(events, client_process.last_words(done))
    return Answer(replies[-1] if replies else "", tokens or None)
