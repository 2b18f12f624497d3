"""The `claude-cli` backend."""

import json
import tempfile
from typing import Any

from somtum.agents.fields import object_at, tokens_in
from somtum.core import json_lines
from somtum.core.config.loader import Settings
from somtum.llm import client_process
from somtum.llm.outcome import Answer, BackendError
from somtum.llm.request import OUTPUT_TOKENS, Request


def call(request: Request, settings: Settings) -> Answer:
    arguments = [
        *("-p", "--safe-mode", "--no-session-persistence", "--tools", "", "--max-turns", "2"),
        *("--model", settings.extraction_model),
        *("--output-format", "json", "--json-schema", json.dumps(request.lax_schema)),
        *("--system-prompt", " ".join(request.system.split())),
    ]
    limits = {
        "CLAUDE_CODE_MAX_OUTPUT_TOKENS": str(OUTPUT_TOKENS),
        "MAX_THINKING_TOKENS": "0",
    }
    with tempfile.TemporaryDirectory() as folder:
        done = client_process.run("claude", arguments, request.text, folder, **limits)
    values = list(json_lines.objects(done.stdout.split("\n")))
    said = client_process.last_words(done)
    result: dict[str, Any] = (
        values[-1] if values else {"is_error": True, "result": said or "`claude` said nothing"}
    )
    tokens = tokens_in(object_at(result, "usage")) or None
    if output := result.get("structured_output"):
        return Answer(json.dumps(output), tokens)
    if result.get("is_error") and not tokens:
        raise BackendError(
            result.get("result") or result.get("subtype"), 0 if values or said else None
        )
    return Answer(str(result.get("result")), tokens)
