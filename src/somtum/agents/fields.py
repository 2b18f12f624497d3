"""Reading fields of an agent's JSON. One that is absent, or of the wrong type, reads as empty."""

from typing import Any

from somtum.core.text.strings import well_formed

_USAGE_FIELDS = (
    "input_tokens",
    "output_tokens",
    "cache_creation_input_tokens",
    "cache_read_input_tokens",
)


def text_at(record: dict[str, Any], key: str) -> str:
    value = record.get(key)
    return well_formed(value) if isinstance(value, str) else ""


def object_at(record: dict[str, Any], *keys: str) -> dict[str, Any]:
    """Each key leads one level further in."""
    for key in keys:
        record = value if isinstance(value := record.get(key), dict) else {}
    return record


def list_at(record: dict[str, Any], key: str) -> list[Any]:
    value = record.get(key)
    return value if isinstance(value, list) else []


def total_at(record: dict[str, Any], *keys: str) -> int:
    """The sum of the whole numbers at these keys."""
    return sum(value for key in keys if type(value := record.get(key)) is int)


def tokens_in(usage: dict[str, Any]) -> int:
    """What a request cost, as Anthropic's API, Claude Code and `codex exec` report it."""
    return total_at(usage, *_USAGE_FIELDS)


def objects_at(record: dict[str, Any], key: str) -> list[dict[str, Any]]:
    """A list of blocks. Plain text in its place counts as one text block."""
    if isinstance(value := record.get(key), str):
        return [{"type": "text", "text": value}]
    return [item for item in list_at(record, key) if isinstance(item, dict)]


def joined_text(record: dict[str, Any], key: str) -> str:
    return "\n".join(filter(None, (text_at(block, "text") for block in objects_at(record, key))))
