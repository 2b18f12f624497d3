"""Codex's rollout files. A conversation gets another each time that the user goes back in it."""

import os
import re
from collections.abc import Iterator
from typing import Any

from somtum.agents import folders
from somtum.agents.codex import paths
from somtum.agents.fields import object_at

_FOLDERS = ("sessions", "archived_sessions")
_NAME = r"rollout-[\d-]+T\d\d-\d\d-\d\d-([^_.]+)(?:_([^.]+))?\.jsonl"


def every(home: str = "") -> Iterator[str]:
    """Newest first, since their folders and names start with the date. Codex may compress old ones."""
    for top in _FOLDERS:
        for folder, inner, names in os.walk(os.path.join(home or paths.config_folder(), top)):
            inner.sort(reverse=True)
            for name in sorted(names, reverse=True):
                if name.endswith((".jsonl", ".jsonl.zst")):
                    yield f"{folder}{os.sep}{name}"


def header(path: str) -> dict[str, Any]:
    """What its first record says of the conversation; nothing if that cannot be read."""
    return object_at(folders.first_record(path), "payload")


def ids_of(path: str) -> tuple[str, str]:
    """The conversation's id and the file's own, which are the same for its first file."""
    named = re.match(_NAME, os.path.basename(path))
    return (named[1], named[2] or named[1]) if named else ("", "")


def of_conversation(session_id: str, home: str = "") -> dict[str, str]:
    """Each file by its id, oldest first. The ids grow with time, unlike the local times in the names."""
    found = {
        ids_of(path)[1]: path
        for path in (every(home) if session_id else ())
        if session_id in path and ids_of(path)[0] == session_id
    }
    return {name: found[name] for name in sorted(found, key=lambda at: (at != session_id, at))}


def beside(path: str, session_id: str = "") -> dict[str, str]:
    """The files of this file's conversation, or of another. The worker may not know the client's `CODEX_HOME`."""
    folder = path
    while (home := os.path.dirname(folder)) != folder:
        if os.path.basename(folder) in _FOLDERS:
            return of_conversation(session_id or ids_of(path)[0], home)
        folder = home
    return of_conversation(session_id or ids_of(path)[0])
