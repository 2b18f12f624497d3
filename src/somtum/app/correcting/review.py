"""What a user may want to look over: outdated memories, and rules worth pinning."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from somtum.app import memories
from somtum.app.runtime import stores
from somtum.core.records import memory_parts
from somtum.core.records.memory import BRIEF, Memory
from somtum.core.text import intent
from somtum.recall.freshness import Freshness
from somtum.store import catalog, memory_reader, metadata
from somtum.store.workspace import Workspace


@dataclass
class Suggestion:
    memory: Memory
    action: Literal["forget", "pin"]
    reason: str
    # What happened to each file that is the cause.
    files: dict[str, str] = field(default_factory=dict)


def may_hold_a_rule(memory: Memory) -> bool:
    """A decision in labelled parts holds the agent's words, not the user's rule."""
    is_lasting = memory.kind == "decision" and memory_parts.TRANSIENT not in memory.tags
    return is_lasting and memory.session_id != BRIEF and not memory_parts.parse(memory.body)


def is_rule(memory: Memory) -> bool:
    text = f"{memory.title}\n{memory.body[:2000]}"
    return may_hold_a_rule(memory) and bool(intent.directives(text, lasting_only=True))


def describe_files(files: dict[str, str]) -> str:
    return "; ".join(f"{file} was {change}" for file, change in files.items())


def _name_now(freshness: Freshness, file: str) -> str:
    path = freshness.path_now(file)
    return (path and freshness.project.relative(path)) or file


def _changed_files(freshness: Freshness, memory: Memory) -> dict[str, str]:
    changes = freshness.changed_files(memory)
    return {_name_now(freshness, file): change for file, change in changes.items()}


def changed_files(workspace: Workspace, memory: Memory) -> dict[str, str]:
    """Under the names that they have today."""
    return _changed_files(Freshness(workspace, timeout=5), memory) if memory.live else {}


def names_now(workspace: Workspace, memory: Memory) -> list[str]:
    """Of its files, after any renames."""
    if memory.project_id != workspace.project.id or not workspace.project.is_on_disk:
        return list(memory.files)
    freshness = Freshness(workspace, timeout=5)
    return [_name_now(freshness, file) for file in memory.files]


def folder_problem(workspace: Workspace) -> str:
    """Why this project's memories cannot be checked against its code; "" if they can."""
    project = workspace.project
    if project.is_on_disk:
        return "" if memory_reader.count(workspace.store) else _memories_left_behind()
    root = catalog.description_of(project.id).root
    where = f"is no longer at {root}" if root else "is not known"
    return (
        f"This project's folder {where}, so no memory could be checked against its code. "
        "Run `somtum review` in the folder where the project is now."
    )


def _memories_left_behind() -> str:
    """A folder without git becomes a new project when it is moved."""
    lost = [
        f"{each.root} is gone; if it was moved here, run `somtum projects merge {each.id}`."
        for each in stores.all_stores()
        if each.root and not os.path.isdir(each.root) and stores.count_memories(each.id)
    ]
    return " ".join(["This folder has no memories.", *lost[:5]]) if lost else ""


def suggestions(workspace: Workspace) -> Iterator[Suggestion]:
    freshness = Freshness(workspace, timeout=60)
    declined = set(metadata.DECLINED_PINS.get(workspace.store).split("\n"))
    for memory in memory_reader.newest(workspace.store, memory_reader.Filter()):
        files = _changed_files(freshness, memory)
        if account := freshness.of(memory).account:
            yield Suggestion(memory, "forget", account, files)
        elif files:
            yield Suggestion(memory, "forget", describe_files(files), files)
        elif not (memory.pinned or memory.author or memory.id in declined) and is_rule(memory):
            yield Suggestion(memory, "pin", "a rule: pinned, it would be injected at each start")


def accept(workspace: Workspace, suggestion: Suggestion) -> None:
    if suggestion.action == "forget":
        memories.forget(workspace, suggestion.memory)
    else:
        memories.pin(workspace, suggestion.memory)


def decline(workspace: Workspace, suggestion: Suggestion) -> None:
    """Keep the memory as it is, and do not ask again."""
    if suggestion.action == "forget":
        memories.vouch_for(workspace, suggestion.memory)
    else:
        declined = metadata.DECLINED_PINS.get(workspace.store)
        metadata.DECLINED_PINS.set(workspace.store, f"{declined}\n{suggestion.memory.id}")
