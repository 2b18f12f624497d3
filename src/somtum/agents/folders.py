"""What agents' transcript folders have in common."""

import os
from contextlib import AbstractContextManager
from typing import Any, BinaryIO

from somtum.core.project import Project, below, locate

_TAIL_BYTES = 400_000
_FIRST_LINE_BYTES = 2**20


def belongs(project: Project, folder: str) -> bool:
    """Whether a conversation that was started in `folder` is this project's."""
    if os.path.isdir(folder):
        return locate(folder).id == project.id
    # A worktree or subfolder that has since been removed.
    return bool(project.git_dir and below(project.main_root, folder))


def last_lines(path: str, start: int) -> list[bytes]:
    """The file's last lines past `start`, the newest first."""
    with open(path, "rb") as stream:
        stream.seek(max(start, os.path.getsize(path) - _TAIL_BYTES))
        return stream.read().split(b"\n")[::-1]


def open_bytes(path: str) -> AbstractContextManager[BinaryIO]:
    """A transcript's content, decompressed as it is read if it is a `.zst` file."""
    if path.endswith(".zst"):
        from somtum.agents import compressed

        return compressed.open_zstd(path)
    return open(path, "rb", buffering=2**18)


def first_record(path: str) -> dict[str, Any]:
    """Empty if it cannot be read."""
    from somtum.core import json_lines

    try:
        with open_bytes(path) as stream:
            return json_lines.object_in(stream.readline(_FIRST_LINE_BYTES))
    except (OSError, ValueError):
        return {}
