"""Reading JSON lines of which some may be broken, as by a full disk or a writer that is not done."""

import json
from collections.abc import Iterable, Iterator
from typing import Any


def object_in(line: str | bytes) -> dict[str, Any]:
    """Empty unless the line is a JSON object."""
    try:
        value = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def objects(lines: Iterable[str | bytes]) -> Iterator[dict[str, Any]]:
    return filter(None, map(object_in, lines))


def read(file: str) -> list[dict[str, Any]]:
    """A file that is not there has none."""
    try:
        with open(file, "rb") as stream:
            return list(objects(stream))
    except FileNotFoundError:
        return []
