"""Locks between processes, which the system frees when their holder dies."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from somtum.core import home
from somtum.core.errors import BusyError


@contextmanager
def locked(file: str, timeout: float) -> Iterator[None]:
    home.make_folder(os.path.dirname(file))
    lock = FileLock(file, mode=0o600)
    try:
        lock.acquire(timeout=timeout)
    except Timeout:
        raise BusyError(file.removesuffix(".lock")) from None
    try:
        yield
    finally:
        lock.release()


def is_held(file: str) -> bool:
    if not os.path.exists(file):
        return False
    try:
        with locked(file, 0):
            return False
    except BusyError:
        return True
    except OSError:  # A read-only home.
        return False
