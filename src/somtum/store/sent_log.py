"""The exact text that hooks sent. `activity_log.record_sent` writes it; this reads and erases it.

It is a pair of files and not a table, so that no backup or free page keeps a copy, and so that
purging a global memory can reach every project's record without opening their databases.
"""

import json
import os
from collections.abc import Callable, Collection, Iterator
from typing import Any

from somtum.core import home, json_lines
from somtum.core.records.memory import GLOBAL_ID
from somtum.store.activity_log import SENT_FILES
from somtum.store.database import Store

Entry = dict[str, Any]

# These were not made from memories or passages, so nothing tells which of those they repeat.
_MAY_REPEAT_ANYTHING = ("warm_start", "cache_hint", "cache_answer")


def _read(file: str) -> Iterator[Entry]:
    return (entry for entry in json_lines.read(file) if "text" in entry)


def entries(store: Store) -> list[Entry]:
    """Newest first."""
    found = {
        entry["id"]: entry
        for name in SENT_FILES
        for entry in _read(os.path.join(store.folder, name))
    }
    return [found[key] for key in sorted(found, reverse=True)]


def _files_quoting(store: Store) -> list[str]:
    """Each project's newer file comes first, so that a rotation meanwhile hides nothing."""
    folders = [store.folder]
    if store.project_id == GLOBAL_ID:
        folders = [home.path("projects", name) for name in home.names_in(home.path("projects"))]
    return [os.path.join(folder, name) for folder in folders for name in SENT_FILES]


def _keep_only(store: Store, is_kept: Callable[[Entry], bool]) -> None:
    """It always writes the file again, since a line that was cut short may hold the text too."""
    for file in _files_quoting(store):
        if os.path.exists(file):
            home.write(file, [json.dumps(entry) + "\n" for entry in _read(file) if is_kept(entry)])


def _ids_in(entry: Entry) -> set[str]:
    return {each["id"] for each in entry["sources"] + entry["candidates"]}


def _conversations_in(entry: Entry) -> set[str]:
    """A passage is sent with its heading and the user's reply, so its whole conversation counts."""
    return {each["conversation"] for each in entry["sources"] + entry["candidates"]}


def erase(store: Store, ids: Collection[str], conversations: Collection[str]) -> None:
    """Drop all that may repeat these memories or anything of these conversations."""

    def is_kept(entry: Entry) -> bool:
        if store.project_id != GLOBAL_ID and entry["kind"] in _MAY_REPEAT_ANYTHING:
            return False
        return (
            entry["session_id"] not in conversations
            and _ids_in(entry).isdisjoint(ids)
            and _conversations_in(entry).isdisjoint(conversations)
        )

    _keep_only(store, is_kept)


def expire(store: Store, before: int, conversations: Collection[str]) -> None:
    """Drop what was sent before that time, and what quotes those conversations."""
    _keep_only(
        store,
        lambda entry: entry["at"] >= before and _conversations_in(entry).isdisjoint(conversations),
    )


def clear(store: Store) -> None:
    for file in _files_quoting(store):
        if os.path.exists(file):
            home.remove(file)


def texts_held_only_here(store: Store) -> list[str]:
    """Those that a look through the memories and passages would not cover."""
    kinds = (*_MAY_REPEAT_ANYTHING, "gate")
    return [entry["text"] for entry in entries(store) if entry["kind"] in kinds]
