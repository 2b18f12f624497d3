"""Reading the hook log."""

import re
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from somtum.core import dates, home, log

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

    @property
    def time(self) -> int | None:
        """None for a line that Somtum did not write, such as one of a stack trace."""
        try:
            return dates.parse_iso(self.at)
        except ValueError:
            return None

    def for_reading(self, project_labels: Mapping[str, str]) -> str:
        """The line in local time, with its project's name."""
        if self.time is None:
            return self.line
        when = f"{datetime.fromtimestamp(self.time / 1000):%Y-%m-%d %H:%M:%S}"
        project = project_labels.get(self.project_id, self.project_id)
        parts = (when, project, f"[{self.source}]", log.PREFIXES[self.level] + self.message)
        return " ".join(filter(None, parts))


def _parse(line: str) -> Entry:
    if not (found := _LINE.fullmatch(line)):
        return Entry(line, message=line)
    # Version 4.0 wrote "ok — ERROR: …" for a failed start, so the last prefix counts.
    level = next(
        (level for prefix, level in _LEVELS.items() if found["prefix"].endswith(prefix)), "info"
    )
    if found["prefix"]:
        line = line.replace(found["prefix"], log.PREFIXES[level], 1)
    return Entry(
        line, found["at"], found["source"], level, found["message"], found["project"] or ""
    )


def _entries(content: bytes, errors_only: bool) -> list[Entry]:
    parsed = map(_parse, content.decode("utf-8", "replace").splitlines())
    return [entry for entry in parsed if entry.level != "info" or not errors_only]


def tail(count: int, errors_only: bool, project_id: str | None = None) -> list[Entry]:
    files = (Path(log.file() + ".1"), Path(log.file()))
    entries = _entries(b"".join(file.read_bytes() for file in files if file.exists()), errors_only)
    return [entry for entry in entries if project_id in (None, entry.project_id)][-count:]


def follow(errors_only: bool) -> Iterator[Entry]:
    """The lines that are written from this call on, across rotations."""
    file = log.file()

    def from_position(position: int) -> Iterator[Entry]:
        while True:
            position = 0 if home.size(file) < position else position
            if home.size(file) > position:
                with open(file, "rb") as stream:
                    stream.seek(position)
                    content = stream.read()
                position += len(content)
                yield from _entries(content, errors_only)
            time.sleep(0.2)

    return from_position(home.size(file))
