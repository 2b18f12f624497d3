"""The folder that holds everything Somtum keeps, and safe ways to write in it."""

import os
import sys
import time
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import TypeVar

Result = TypeVar("Result")

# Windows refuses to replace or remove a file that is open, be it only in a virus scanner.
_RETRY_SECONDS = (0.005, 0.02, 0.05, 0.1, 0.3, 0.5) if sys.platform == "win32" else ()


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


def is_open_to_others(system: str = sys.platform) -> bool:
    """On Windows, files take the permissions of their folder, and only the profile is the user's alone."""
    profile = os.path.normcase(os.path.realpath(os.path.expanduser("~"))) + os.sep
    return system == "win32" and not os.path.normcase(os.path.realpath(path())).startswith(profile)


def names_in(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return []


def retry_while_in_use(action: Callable[[], Result]) -> Result:
    for seconds in _RETRY_SECONDS:
        try:
            return action()
        except PermissionError:
            time.sleep(seconds)
    return action()


def replace(source: str | os.PathLike[str], target: str | os.PathLike[str]) -> None:
    retry_while_in_use(lambda: os.replace(source, target))


def remove(file: str) -> bool:
    """Whether this call removed it, which makes removal usable as a claim."""
    try:
        retry_while_in_use(lambda: os.unlink(file))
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
        replace(temporary, file)
    except BaseException:
        remove(temporary)
        raise


def size(file: str) -> int:
    """0 if it is gone, as a file that another process rotates or merges may be at any moment."""
    try:
        return os.path.getsize(file)
    except FileNotFoundError:
        return 0


def age(file: str) -> float:
    """Seconds between now and a file's last change; 0 if it is gone."""
    try:
        return abs(time.time() - os.path.getmtime(file))
    except FileNotFoundError:
        return 0.0
