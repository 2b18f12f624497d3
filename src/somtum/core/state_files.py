"""Small JSON files that Somtum keeps for itself. A missing or broken one reads as its defaults."""

from __future__ import annotations

import json
import os
import sys
import time

from somtum.core import home
from somtum.core.errors import BusyError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    from somtum.core.light_dataclass import Record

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


def _try_lock(descriptor: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True


class LockedFile:
    """A state file that several processes update. Hooks cannot afford to import filelock.

    The system frees the lock when its holder closes the file or dies.
    """

    def __init__(self, file: str) -> None:
        home.make_folder(os.path.dirname(file))
        flags = os.O_RDWR | os.O_CREAT | getattr(os, "O_BINARY", 0)
        descriptor = home.retry_while_in_use(lambda: os.open(file, flags, 0o600))
        self._stream = os.fdopen(descriptor, "r+b", buffering=0)
        deadline = time.monotonic() + _LOCK_TIMEOUT
        while not _try_lock(self._stream.fileno()):
            if time.monotonic() > deadline:
                self.close()
                raise BusyError(file)
            time.sleep(0.002)

    def __enter__(self) -> LockedFile:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._stream.close()

    def read(self, kind: type[State]) -> State:
        self._stream.seek(0)
        return kind.from_json(_parse(self._stream.read()))

    def write(self, state: Record) -> None:
        """In place, since replacing a file would drop the lock, and makes ext4 go to the disk."""
        size = os.fstat(self._stream.fileno()).st_size
        self._stream.seek(0)
        # Spaces cover the rest of a longer state, so that a single write does it all.
        self._stream.write(_serialize(state).encode().ljust(size))
