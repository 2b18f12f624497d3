"""Writing hook.log: `TIME [source] LEVEL message`, with no prompt text, ever."""

import os

from somtum.core import home, locks
from somtum.core.errors import BusyError, SomtumError

MAX_BYTES = 1_000_000
# How each level starts its message. Programs written for the original Somtum look for these.
PREFIXES = {"info": "ok — ", "warning": "WARN: ", "error": "ERROR: "}
_STACK_DEPTH = 4


def file() -> str:
    return home.path("hook.log")


def write(level: str, source: str, message: str, project_id: str = "") -> None:
    """Add one line. A log that cannot be written never stops the work."""
    line = f"{home.iso(home.now())} [{source}] {PREFIXES[level]}{' '.join(message.split())}"
    if project_id:
        line += f" project={project_id}"
    try:
        if locks.append(file(), line) > MAX_BYTES:
            os.replace(file(), file() + ".1")
    except (OSError, BusyError):
        pass


def describe(error: BaseException) -> str:
    """An error for the log. An unexpected one's message could quote a prompt, so it gives its stack."""
    if isinstance(error, SomtumError | OSError):
        return str(error)
    import traceback

    frames = traceback.extract_tb(error.__traceback__)[-_STACK_DEPTH:]
    places = (f"{os.path.basename(frame.filename)}:{frame.lineno}" for frame in reversed(frames))
    return f"{type(error).__name__} at {' < '.join(places)}"
