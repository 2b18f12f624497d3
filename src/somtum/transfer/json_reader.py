"""Reading records from a file of JSON lines or one JSON array, whatever it is named."""

import io
import json
import os
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple, TextIO

from somtum.core.errors import InputError

ARRAY_BYTES = 256 * 2**20
LINE_CHARACTERS = 32 * 2**20
_DECODER = json.JSONDecoder()
_NOT_SPACE = re.compile(r"[^\s\ufeff]")
_UNDECODED = re.compile("[\udc80-\udcff]")


class Found(NamedTuple):
    """A record, or what is wrong in its place."""

    place: str
    record: object = None
    problem: str = ""
    # Its source edits records in place, so another text under a known id is a newer one.
    revises: bool = False


def _too_large() -> InputError:
    return InputError("A JSON array is read up to 256 MB. Export as JSONL, which has no limit.")


def _records_in(text: str) -> Iterator[object]:
    """Files that were joined hold several values, perhaps with no newline between them."""
    at = 0
    while start := _NOT_SPACE.search(text, at):
        value, at = _DECODER.raw_decode(text, start.start())
        yield from value if isinstance(value, list) else [value]


def _in_line(line: str, place: str) -> Iterator[Found]:
    is_undecoded = not line.isascii() and _UNDECODED.search(line)
    try:
        for record in _records_in(line):
            if is_undecoded:
                yield Found(place, problem="the text is not UTF-8; save the file as UTF-8")
            else:
                yield Found(place, record)
    except (ValueError, RecursionError) as error:
        reason = getattr(error, "msg", "too large or deep")
        yield Found(place, problem=f"not valid JSON ({reason})")


def _whole(start: str, stream: TextIO) -> Iterator[Found]:
    text = start + stream.read(max(ARRAY_BYTES + 1 - len(start), 0))
    if len(text) > ARRAY_BYTES:
        raise _too_large()
    if bad := _UNDECODED.search(text):
        line = text.count("\n", 0, bad.start()) + 1
        raise InputError(
            f"Line {line} is not UTF-8, so nothing was imported. Save the file as UTF-8."
        )
    try:
        values = list(_records_in(text))
    except (ValueError, RecursionError) as error:
        raise InputError(f"The file is not valid JSON, so nothing was imported: {error}") from None
    return (Found(f"record {number}", record) for number, record in enumerate(values, 1))


def _size_of(source: io.BufferedReader) -> int:
    place, size = source.tell(), source.seek(0, os.SEEK_END)
    source.seek(place)
    return size


def read(source: io.BufferedReader) -> Iterator[Found]:
    encoding = json.detect_encoding(source.peek(4)[:4])
    stream = io.TextIOWrapper(source, encoding, errors="surrogateescape")
    lines = iter(lambda: stream.readline(LINE_CHARACTERS), "")
    try:
        number, first = next((each for each in enumerate(lines, 1) if each[1].strip()), (0, ""))
        if first.lstrip().startswith("[") or first.strip() == "{":
            if source.seekable() and _size_of(source) > ARRAY_BYTES:
                raise _too_large()
            yield from _whole("\n" * (number - 1) + first, stream)
            return
        if first.startswith("# "):
            raise InputError("A Markdown export cannot be imported. Export as JSON or JSONL.")
        second = list(islice(lines, 0 if first.lstrip().startswith("{") else 1))
        if any(line.strip() in ("[", "{") for line in second):
            raise InputError(
                f"Line {number} is not JSON, so nothing was imported. "
                "Remove the comment or code fence around the records."
            )
        rest = chain([first], second, lines)
        for position, line in enumerate(rest, number):
            if len(line) == LINE_CHARACTERS and not line.endswith("\n"):
                yield Found(f"line {position}", problem="longer than the limit of 32 MB")
                # Its other pieces are passed over, and so not counted as lines.
                next((piece for piece in rest if piece.endswith("\n")), None)
            else:
                yield from _in_line(line, f"line {position}")
    except UnicodeError as error:
        raise InputError(f"The file is cut short or is not {encoding} text: {error}") from None
    finally:
        stream.detach()
