"""Streaming the records of a JSONL transcript that may still be growing."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any, BinaryIO

from somtum.core import home
from somtum.core.text.strings import well_formed

LINE_BYTES = 32 * 2**20


class Records:
    """Yields each JSON object with its offset. `end` is where the next read should start."""

    def __init__(self, stream: BinaryIO, start: int = 0) -> None:
        self.stream, self.end = stream, start
        self.parsed = self.broken = 0

    def __iter__(self) -> Iterator[tuple[dict[str, Any], int]]:
        self.stream.seek(self.end)
        while line := self.stream.readline(LINE_BYTES + 1):
            start, complete = self.end, line.endswith(b"\n")
            if len(line) > LINE_BYTES and not complete:
                self._skip_rest_of_line()
                continue
            try:
                record = json.loads(line.decode("utf-8", "replace").lstrip("\ufeff"))
            except (ValueError, RecursionError):
                if not complete:
                    return  # Still being written.
                record = None
                self.broken += bool(line.strip())
            self.end += len(line)
            del line
            if isinstance(record, dict):
                self.parsed += 1
                yield record, start

    def _skip_rest_of_line(self) -> None:
        while (piece := self.stream.readline(2**20)) and not piece.endswith(b"\n"):
            pass
        home.log("capture", f"WARN: skipped a line of over 32 MB at byte {self.end}")
        self.end = self.stream.tell()


def text_at(record: dict[str, Any], key: str) -> str:
    value = record.get(key)
    return well_formed(value) if isinstance(value, str) else ""


def object_at(record: dict[str, Any], key: str) -> dict[str, Any]:
    value = record.get(key)
    return value if isinstance(value, dict) else {}


def objects_at(record: dict[str, Any], key: str) -> list[dict[str, Any]]:
    """A list of blocks. Plain text in its place counts as one text block."""
    value = record.get(key)
    if isinstance(value, str):
        return [{"type": "text", "text": value}]
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def joined_text(record: dict[str, Any], key: str) -> str:
    return "\n".join(filter(None, (text_at(block, "text") for block in objects_at(record, key))))


def time_of(record: dict[str, Any]) -> int:
    """0 where the record has no usable time."""
    try:
        moment = datetime.fromisoformat(text_at(record, "timestamp"))
    except ValueError:
        return 0
    moment = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return round(moment.timestamp() * 1000) if 1970 < moment.year < 9000 else 0
