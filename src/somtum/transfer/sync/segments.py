"""The files in a mailbox. Each is written once, by one device, and named after its content.

A line holds one memory's whole state with its history, or `{"id": …, "purged": true}`. States
merge in any order and any number of times, so a device only needs to know which files it has read.
Turns of the journal go in files with another suffix, which not every device reads.
"""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

# Small files of one level are joined into one of the next, which keeps the listing short.
TOP_LEVEL = 3
JOINED_AT = 12
BYTES = 2_000_000
_SMALL_BYTES = 30_000
MEMORIES, JOURNAL = SUFFIXES = ("jsonl", "journal")
_NAME = re.compile(r"sync/([0-9a-f]{12})\.(\d)\.(\d{1,9})\.([0-9a-f]{12})\.(jsonl|journal)")


class Segment(NamedTuple):
    device: str
    level: int
    records: int
    digest: str
    suffix: str

    @property
    def name(self) -> str:
        return f"sync/{'.'.join(map(str, self))}"


def among(names: Iterable[str]) -> list[Segment]:
    found = filter(None, map(_NAME.fullmatch, names))
    return [Segment(name[1], int(name[2]), int(name[3]), name[4], name[5]) for name in found]


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]


def line_of(record: Mapping[str, Any]) -> str:
    present = {key: value for key, value in record.items() if value is not None}
    return json.dumps(present, separators=(",", ":")) + "\n"


def _level_for(size: int) -> int:
    """A large file starts high, so that it is seldom or never written again."""
    if size < _SMALL_BYTES:
        return 0
    return TOP_LEVEL - 1 if size < BYTES / 10 else TOP_LEVEL


def for_content(device: str, content: str, level: int | None, suffix: str) -> Segment:
    if level is None:
        level = _level_for(len(content))
    return Segment(device, level, content.count("\n"), digest_of(content.encode()), suffix)
