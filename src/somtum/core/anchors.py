"""Checksums of the lines that a memory rests on, to tell later whether they are still there.

A file's anchor is `{"lines": [...], "wrote": bool, "seen": bool}`: the checksums, whether the
turn wrote those lines, and whether the file existed when the memory was stored. No content is
kept, and the checksums are too short to recover a line from.
"""

import os
import zlib
from collections.abc import Collection, Iterable
from typing import Any

_LINES_KEPT = 16
_LARGEST_FILE = 2_000_000
# Formatters change these without changing the code.
_LAYOUT = b" \t\r\"',;"


def checksums(content: bytes) -> set[int]:
    lines = content.translate(None, _LAYOUT).split(b"\n")
    return {zlib.crc32(line) & 0xFFFFFF for line in lines if len(line) > 5}


def of_text(text: str) -> set[int]:
    return checksums(text.encode("utf-8", "replace"))


def read_source(path: str) -> bytes | None:
    """None where there is no file to read, or it is too large to be source code."""
    try:
        if not os.path.isfile(path) or os.path.getsize(path) > _LARGEST_FILE:
            return None
        with open(path, "rb") as stream:
            return stream.read()
    except (OSError, ValueError):
        return None


def in_file(path: str) -> set[int] | None:
    content = read_source(path)
    return None if content is None else checksums(content)


def of_file(path: str, written: Collection[int] = (), current: bool = True) -> dict[str, Any]:
    """`current` says that the file is now as the turn left it; in a backfill it is not."""
    lines: Iterable[int] = written
    wrote = bool(written)
    if current and (present := in_file(path)) is not None:
        lines = present.intersection(written) or present
        wrote = not present.isdisjoint(written)
    # The lowest checksums are an even sample of the lines.
    return {"lines": sorted(lines)[:_LINES_KEPT], "wrote": wrote, "seen": os.path.exists(path)}
