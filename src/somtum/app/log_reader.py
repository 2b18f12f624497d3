"""Reading the hook log."""

import os
import time
from collections.abc import Iterator
from pathlib import Path

from somtum.core import home


def is_trouble(line: str) -> bool:
    return "ERROR" in line or "WARN" in line


def _lines(content: bytes, errors_only: bool) -> list[str]:
    return [
        line
        for line in content.decode("utf-8", "replace").splitlines()
        if is_trouble(line) or not errors_only
    ]


def tail(count: int, errors_only: bool) -> list[str]:
    files = (Path(home.path(name)) for name in ("hook.log.1", "hook.log"))
    return _lines(b"".join(file.read_bytes() for file in files if file.exists()), errors_only)[
        -count:
    ]


def follow(errors_only: bool) -> Iterator[str]:
    """The lines that are written from this call on, across rotations."""
    file = home.path("hook.log")

    def size() -> int:
        return os.path.getsize(file) if os.path.exists(file) else 0

    def from_place(place: int) -> Iterator[str]:
        while True:
            place = 0 if size() < place else place
            if size() > place:
                with open(file, "rb") as stream:
                    stream.seek(place)
                    content = stream.read()
                place += len(content)
                yield from _lines(content, errors_only)
            time.sleep(0.2)

    return from_place(size())
