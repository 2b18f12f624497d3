"""Reading fields of an agent's JSON. One that is absent, or of the wrong type, reads as empty."""

from typing import Any

from somtum.core.text.strings import well_formed


def text_at(record: dict[str, Any], key: str) -> str:
    value = record.get(key)
    return well_formed(value) if isinstance(value, str) else ""


def object_at(record: dict[str, Any], *keys: str) -> dict[str, Any]:
    """Each key leads one level further in."""
    for key in keys:
        record = value if isinstance(value := record.get(key), dict) else {}
    return record


def objects_at(record: dict[str, Any], key: str) -> list[dict[str, Any]]:
    """A list of blocks. Plain text in its place counts as one text block."""
    value = record.get(key)
    if isinstance(value, str):
        return [{"type": "text", "text": value}]
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def joined_text(record: dict[str, Any], key: str) -> str:
    return "\n".join(filter(None, (text_at(block, "text") for block in objects_at(record, key))))
