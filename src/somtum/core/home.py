"""The folder that holds everything Somtum keeps, and safe ways to write in it."""

from __future__ import annotations

import json
import os
import time
from functools import lru_cache

from somtum.core.errors import BusyError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

LOG_BYTES = 1_000_000


def now() -> int:
    """Unix milliseconds, the unit of every stored time."""
    return time.time_ns() // 1_000_000


def iso(moment: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(moment // 1000)) + (
        f".{moment % 1000:03d}Z"
    )


@lru_cache(maxsize=4)
def _expanded(root: str, _user_home: str | None) -> str:
    return os.path.abspath(os.path.expanduser(root))


def path(*parts: str) -> str:
    variable = os.environ.get
    root = _expanded(variable("SOMTUM_HOME") or "~/.somtum", variable("HOME"))
    return os.sep.join((root, *parts))


def make_folder(folder: str) -> None:
    if not os.path.isdir(folder):
        # `makedirs` gives its mode to the last folder alone, and the home must have it too.
        if folder.startswith(path()):
            os.makedirs(path(), mode=0o700, exist_ok=True)
        os.makedirs(folder, mode=0o700, exist_ok=True)


def names_in(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return []


def remove(file: str) -> bool:
    """Whether this call removed it, which makes removal usable as a claim."""
    try:
        os.unlink(file)
    except FileNotFoundError:
        return False
    return True


def write(file: str, text: str | Iterable[str], mode: int = 0o600) -> None:
    """Replace a file in one step, so that no reader ever sees half of it."""
    folder, name = os.path.split(file)
    make_folder(folder)
    temporary = os.path.join(folder, f".{name}.{os.urandom(4).hex()}.tmp")
    try:
        with open(temporary, "xb", opener=lambda at, flags: os.open(at, flags, mode)) as stream:
            for piece in [text] if isinstance(text, str) else text:
                stream.write(piece.encode("utf-8", "replace"))
        os.replace(temporary, file)
    except BaseException:
        remove(temporary)
        raise


def append(file: str, line: str) -> int:
    """Add one line in one write, which parallel writers cannot interleave. Returns the size."""
    make_folder(os.path.dirname(file))
    with open(file, "ab", opener=lambda at, flags: os.open(at, flags, 0o600)) as stream:
        stream.write(line.encode("utf-8", "replace") + b"\n")
        return stream.tell()


def read_state(file: str) -> dict[str, Any]:
    """A JSON object that Somtum wrote. One that is missing or broken counts as empty."""
    try:
        with open(file, "rb") as stream:
            state = json.load(stream)
    except (OSError, ValueError):
        return {}
    return state if isinstance(state, dict) else {}


def write_state(file: str, state: dict[str, Any]) -> None:
    write(file, json.dumps(state, separators=(",", ":")))


def overwrite_state(file: str, state: dict[str, Any]) -> None:
    """For a file that is read only under a lock. Replacing one makes ext4 go to the disk."""
    with open(os.open(file, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as stream:
        # Spaces cover the rest of a longer state, so that a single write does it all.
        size = os.fstat(stream.fileno()).st_size
        stream.write(json.dumps(state, separators=(",", ":")).encode().ljust(size))


def log(name: str, message: str) -> None:
    """Add a line to hook.log. A log that cannot be written never stops the work."""
    file = path("hook.log")
    try:
        if append(file, f"{iso(now())} [{name}] {' '.join(message.split())}") > LOG_BYTES:
            os.replace(file, file + ".1")
    except OSError:
        pass


class BriefLock:
    """Guards a state file for milliseconds. Hooks cannot afford to import filelock."""

    PATIENCE = 0.6
    ABANDONED = 3.0

    def __init__(self, file: str) -> None:
        self.file = file + ".lock"

    def __enter__(self) -> None:
        make_folder(os.path.dirname(self.file))
        deadline = time.monotonic() + self.PATIENCE
        while time.monotonic() < deadline:
            try:
                os.close(os.open(self.file, os.O_CREAT | os.O_EXCL, 0o600))
                return
            except FileExistsError:
                if age(self.file) > self.ABANDONED:
                    remove(self.file)
                time.sleep(0.002)
        raise BusyError(self.file)

    def __exit__(self, *_: object) -> None:
        remove(self.file)


def age(file: str) -> float:
    """Seconds between now and a file's last change; 0 if it is gone."""
    try:
        return abs(time.time() - os.path.getmtime(file))
    except FileNotFoundError:
        return 0.0
