"""Small JSON files that Somtum keeps for itself. A missing or broken one reads as its defaults."""

import json
import os
from typing import TypeVar

from somtum.core import home
from somtum.core.light_dataclass import Record
from somtum.core.locks import Lock

State = TypeVar("State", bound=Record)

_LOCK_TIMEOUT = 0.6


def _parse(content: bytes) -> object:
    try:
        return json.loads(content)
    except (ValueError, RecursionError):
        return None


def _serialize(state: Record) -> str:
    return json.dumps(state.fields(), separators=(",", ":"))


def read_json(file: str) -> object:
    try:
        with home.retry_while_in_use(lambda: open(file, "rb")) as stream:
            return _parse(stream.read())
    except OSError:
        return None


def read(file: str, kind: type[State]) -> State:
    return kind.from_json(read_json(file))


def write(file: str, state: Record) -> None:
    home.write(file, _serialize(state))


class LockedFile(Lock):
    """A state file that several processes update."""

    def __init__(self, file: str) -> None:
        super().__init__(file, _LOCK_TIMEOUT)

    def read(self, kind: type[State]) -> State:
        self._stream.seek(0)
        return kind.from_json(_parse(self._stream.read()))

    def write(self, state: Record) -> None:
        """In place, since replacing a file would drop the lock, and makes ext4 go to the disk."""
        size = os.fstat(self._stream.fileno()).st_size
        self._stream.seek(0)
        # Spaces cover the rest of a longer state, so that a single write does it all.
        self._stream.write(_serialize(state).encode().ljust(size))
