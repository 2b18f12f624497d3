"""Rewriting this device's own files: to join small ones, and to erase what was purged.

They are rewritten from their own content, not from the database, since a copy of this home may
have written some of them. The new file is in place before an old one goes.
"""

import json
import re
from collections.abc import Collection

from somtum.transfer.sync import segments
from somtum.transfer.sync.remote_view import Box
from somtum.transfer.sync.segments import Segment


def _own(box: Box) -> list[Segment]:
    return [each for each in segments.among(box.files) if each.device == box.device]


def _lines_of(box: Box, segment: Segment) -> list[str]:
    try:
        return (box.content_of(segment) or b"").decode().splitlines(keepends=True)
    except ValueError:
        # As a file that is missed, a damaged one makes the next run send everything again.
        box.drop(segment.name)
        box.state.written.add(segment.name)
        return []


def _replace(box: Box, old: list[Segment], lines: list[str], level: int) -> None:
    was_read = all(each.name in box.state.read for each in old)
    name = box.publish("".join(dict.fromkeys(lines)), level, was_read)
    for each in old:
        if each.name != name:
            box.drop(each.name)


def join_small(box: Box) -> None:
    for level in range(segments.TOP_LEVEL):
        alike = [each for each in _own(box) if each.level == level]
        if len(alike) >= segments.JOINED_AT:
            if readable := {each: lines for each in alike if (lines := _lines_of(box, each))}:
                _replace(
                    box,
                    list(readable),
                    [line for lines in readable.values() for line in lines],
                    level + 1,
                )
            return


def erase(box: Box, purged: Collection[str]) -> None:
    def marked(line: str) -> str:
        memory_id = json.loads(line)["id"]
        return segments.line_of({"id": memory_id, "purged": True}) if memory_id in purged else line

    for segment in _own(box):
        lines = _lines_of(box, segment)
        if (kept := list(map(marked, lines))) != lines:
            _replace(box, [segment], kept, segment.level)
    for name in [name for name in box.files if re.fullmatch(rf"sync/{box.device}\.\w+\.tmp", name)]:
        box.drop(name)
