"""What an answer rests on, and whether that is still as it was.

A file is known by its content. A folder, whose name ends in a slash, stands for a search: it is
known by the names, sizes and times of all the files below it.
"""

import hashlib
import os
from collections.abc import Iterator

from somtum.store.cached_answers import Answer

UNSEARCHED = frozenset(
    {
        ".git",
        ".claude",
        ".somtum",
        ".venv",
        "node_modules",
        "__pycache__",
        ".mypy_cache",
        ".ruff_cache",
        ".pytest_cache",
    }
)
MISSING = "<missing>"
_MOST_FILES = 20_000
_LARGEST_FILE = 20_000_000


class TooLargeError(Exception):
    """Checking it would make a prompt wait."""


def files_below(folder: str) -> Iterator[tuple[str, os.stat_result]]:
    seen, waiting = 0, [folder]
    while waiting:
        for entry in sorted(os.scandir(waiting.pop()), key=lambda each: each.name):
            if (seen := seen + 1) > _MOST_FILES:
                raise TooLargeError
            if entry.name in UNSEARCHED:
                continue
            if entry.is_dir(follow_symlinks=False):
                waiting.append(entry.path)
            else:
                yield entry.path, entry.stat(follow_symlinks=entry.is_file())


def state_of(root: str, name: str) -> str:
    path = os.path.join(root, name)
    if name.endswith("/") and os.path.isdir(path):
        listing = [
            (file[len(root) :], status.st_size, status.st_mtime_ns)
            for file, status in files_below(path)
        ]
        return hashlib.sha256(ascii(listing).encode()).hexdigest()
    if not os.path.isfile(path):
        return MISSING
    if os.path.getsize(path) > _LARGEST_FILE:
        raise TooLargeError
    with open(path, "rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _as_the_original_sorted(path: str) -> tuple[list[tuple[int, str]], str]:
    """English collation: punctuation, digits, then letters, with lower case first in a tie."""
    return [
        (" _-./".find(letter) % 6 + letter.isalpha(), letter) for letter in path.lower()
    ], path.swapcase()


def _original_fingerprint(root: str, files: list[str]) -> str:
    parts = (
        f"{file}\0{state_of(root, file)}\0" for file in sorted(files, key=_as_the_original_sorted)
    )
    return hashlib.sha256("".join(parts).encode()).hexdigest()


def still_hold(root: str, answer: Answer) -> bool:
    try:
        if answer.rests_on is None:
            return _original_fingerprint(root, answer.files_touched) == answer.context_fingerprint
        return all(state_of(root, name) == state for name, state in answer.rests_on.items())
    except (OSError, TooLargeError):
        return False
