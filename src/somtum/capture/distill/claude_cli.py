"""The `claude-cli` backend."""

import json
import tempfile
from typing import Any

from somtum.capture.distill import client_process, outcome, prompt
from somtum.capture.distill.outcome import Answer, BackendError
from somtum.core.config.loader import Settings


def call(text: str, settings: Settings) -> Answer:
    arguments = [
        *("-p", "--safe-mode", "--no-session-persistence", "--tools", "", "--max-turns", "2"),
        *("--model", settings.extraction_model),
        *("--output-format", "json", "--json-schema", json.dumps(prompt.schema(strict=False))),
        *("--system-prompt", " ".join(prompt.SYSTEM.split())),
    ]
    limits = {
        "CLAUDE_CODE_MAX_OUTPUT_TOKENS": str(prompt.OUTPUT_TOKENS),
        "MAX_THINKING_TOKENS": "0",
    }
    with tempfile.TemporaryDirectory() as folder:
        done = client_process.run("claude", arguments, text, folder, **limits)
    values, said = client_process.objects_in(done.stdout), client_process.last_words(done)
    result: dict[str, Any] = (
        values[-1] if values else {"is_error": True, "result": said or "`claude` said nothing"}
    )
    tokens = outcome.tokens_in(result.get("usage") or {})
    if output := result.get("structured_output"):
        return Answer(json.dumps(output), tokens)
    if result.get("is_error") and not tokens:
        raise BackendError(
            result.get("result") or result.get("subtype"), 0 if values or said else None
        )
    return Answer(str(result.get("result")), tokens)
