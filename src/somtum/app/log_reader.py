"""Reading the hook log."""

import os
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from somtum.core import log

_LEVELS = {prefix: level for level, prefix in log.PREFIXES.items()}
_LINE = re.compile(
    rf"(?P<at>\S+) \[(?P<source>[^\]]*)\] (?P<prefix>(?:{'|'.join(_LEVELS)})*)"
    r"(?P<message>.*?)(?: project=(?P<project>[\w-]+))?"
)


@dataclass
class Entry:
    line: str
    at: str = ""
    source: str = ""
    level: str = "info"
    message: str = ""
    project_id: str = ""


def _parse(line: str) -> Entry:
    if not (found := _LINE.fullmatch(line)):
        return Entry(line, message=line)
    # Version 4.0 wrote "ok — ERROR: …" for a failed start, so the last prefix counts.
    level = next(
        (level for prefix, level in _LEVELS.items() if found["prefix"].endswith(prefix)), "info"
    )
    return Entry(
        line, found["at"], found["source"], level, found["message"], found["project"] or ""
    )


def _entries(content: bytes, errors_only: bool) -> list[Entry]:
    parsed = map(_parse, content.decode("utf-8", "replace").splitlines())
    return [entry for entry in parsed if entry.level != "info" or not errors_only]


def tail(count: int, errors_only: bool) -> list[Entry]:
    files = (Path(log.file() + ".1"), Path(log.file()))
    return _entries(b"".join(file.read_bytes() for file in files if file.exists()), errors_only)[
        -count:
    ]


def follow(errors_only: bool) -> Iterator[Entry]:
    """The lines that are written from this call on, across rotations."""
    file = log.file()

    def size() -> int:
        return os.path.getsize(file) if os.path.exists(file) else 0

    def from_position(position: int) -> Iterator[Entry]:
        while True:
            position = 0 if size() < position else position
            if size() > position:
                with open(file, "rb") as stream:
                    stream.seek(position)
                    content = stream.read()
                position += len(content)
                yield from _entries(content, errors_only)
            time.sleep(0.2)

    return from_position(size())
