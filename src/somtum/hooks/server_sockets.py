"""Where running servers listen for command hooks, and what the two say to each other.

The server sends its `build`, the hook sends a question, and the server sends an answer or one of the
refusals below. Each message is its length and then `marshal` data, which costs a hook no import.
"""

import os
import sys

import somtum
from somtum.core import home

LENGTH_BYTES = 4
# The refusals.
LOADING, DECLINED = "loading", "declined"


def folder() -> str:
    return home.path("servers")


def is_private() -> bool:
    """Whether the folder exists and only this user can enter it."""
    try:
        status = os.stat(folder())
    except OSError:
        return False
    return sys.platform != "win32" and status.st_uid == os.geteuid() and not status.st_mode & 0o077


def listening() -> list[str]:
    """The sockets' names. There is one for each version and model that is in use."""
    return home.names_in(folder()) if is_private() else []


def build() -> bytes:
    """Differs between versions, and between two installs from git that share a version number."""
    installed_at = os.stat(somtum.__file__).st_mtime_ns
    return f"{somtum.__version__} {sys.hexversion} {installed_at}".encode()


def framed(message: bytes) -> bytes:
    return len(message).to_bytes(LENGTH_BYTES) + message
