"""Locks between processes, which the system frees when their holder dies.

Hooks take them too, and cannot afford to import `filelock`.
"""

import os
import sys
import time
from contextlib import nullcontext
from typing import Self

from somtum.core import home
from somtum.core.errors import BusyError

_APPEND_SECONDS = 0.5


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


class Lock:
    """Held from its making until `close`, or the end of a `with` block."""

    def __init__(self, file: str, timeout: float) -> None:
        home.make_folder(os.path.dirname(file))
        flags = os.O_RDWR | os.O_CREAT | getattr(os, "O_BINARY", 0)
        descriptor = home.retry_while_in_use(lambda: os.open(file, flags, 0o600))
        self._stream = os.fdopen(descriptor, "r+b", buffering=0)
        deadline, pause = time.monotonic() + timeout, 0.001
        while not _try_lock(descriptor):
            if time.monotonic() > deadline:
                self.close()
                raise BusyError(file.removesuffix(".lock"))
            time.sleep(pause := min(1.2 * pause, 0.05))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._stream.close()


def is_held(file: str) -> bool:
    if not os.path.exists(file):
        return False
    try:
        with Lock(file, 0):
            return False
    except BusyError:
        return True
    except OSError:  # A read-only home.
        return False


def append(file: str, line: str) -> int:
    """Add one line in one write, which parallel writers cannot interleave. Returns the size."""
    home.make_folder(os.path.dirname(file))
    # Windows appends in two steps, a seek and a write.
    turn = (
        Lock(home.path("append.lock"), _APPEND_SECONDS)
        if sys.platform == "win32"
        else nullcontext()
    )
    with turn, open(file, "ab", opener=lambda at, flags: os.open(at, flags, 0o600)) as stream:
        stream.write(line.encode("utf-8", "replace") + b"\n")
        return stream.tell()
