"""A transcript given in a hook's payload, as the original Somtum's hook allowed."""

import json
from collections.abc import Callable
from typing import Any

from somtum.core import json_lines


def _cleaned(value: Any, redact: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: _cleaned(inner, redact) for key, inner in value.items()}
    if isinstance(value, list):
        return [_cleaned(inner, redact) for inner in value]
    return redact(value) if isinstance(value, str) else value


def redacted(transcript: str, redact: Callable[[str], str]) -> str:
    """Its records as JSONL that may rest on disk. Text that holds none is one ask."""
    records = list(json_lines.objects(transcript.split("\n")))
    records = records or [{"role": "user", "content": transcript}]
    return "".join(json.dumps(_cleaned(record, redact)) + "\n" for record in records)
