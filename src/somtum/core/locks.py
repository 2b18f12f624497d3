"""Locks between processes, which the system frees when their holder dies."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from somtum.core import home
from somtum.core.errors import BusyError


@contextmanager
def locked(file: str, patience: float) -> Iterator[None]:
    home.make_folder(os.path.dirname(file))
    lock = FileLock(file, mode=0o600)
    try:
        lock.acquire(timeout=patience)
    except Timeout:
        raise BusyError(file.removesuffix(".lock")) from None
    try:
        yield
    finally:
        lock.release()
