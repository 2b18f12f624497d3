"""Changing many memories at once, and taking that back."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal

from somtum.app.correcting import forgetting
from somtum.core import home
from somtum.core.errors import InputError
from somtum.core.records.journal import JournalTurn, Passage
from somtum.core.records.memory import Memory
from somtum.store import memory_reader, memory_writer
from somtum.store.database import Store
from somtum.store.journal import journal_writer, passages, turns
from somtum.store.workspace import Workspace

Action = Literal["forget", "restore", "pin", "unpin", "tag", "untag"]

_BATCH = 500


@dataclass
class Change:
    before: dict[str, Any]
    after: dict[str, Any]


@dataclass
class Tidied:
    """What an action changed, which is all that `undo` needs."""

    # By memory id. Memories that the action left as they were are absent.
    changes: dict[str, Change] = field(default_factory=dict)
    # Restoring a memory brings these back too. They are as they were before.
    turns: list[JournalTurn] = field(default_factory=list)
    passages: list[Passage] = field(default_factory=list)


@contextmanager
def _writing(workspace: Workspace) -> Iterator[None]:
    # The project's lock comes first everywhere, or two processes could wait for each other.
    with workspace.store.writing(), workspace.global_store.writing():
        yield


def _each(workspace: Workspace, ids: Sequence[str]) -> Iterator[tuple[Store, Memory]]:
    for start in range(0, len(ids), _BATCH):
        for store in workspace.stores:
            for memory in memory_reader.with_ids(store, ids[start : start + _BATCH]):
                yield store, memory


def _wanted_values(memory: Memory, action: Action, tag: str, now: int) -> dict[str, Any]:
    if action == "forget":
        return {"deleted_at": now} if memory.deleted_at is None else {}
    if action == "restore":
        return {"deleted_at": None, "superseded_by": None}
    if action == "pin":
        return {"pinned": True} if memory.live else {}
    if action == "unpin":
        return {"pinned": False}
    others = [each for each in memory.tags if each.casefold() != tag.casefold()]
    has_tag = len(others) < len(memory.tags)
    if has_tag == (action == "tag"):
        return {}
    return {"tags": others if has_tag else [*others, tag], "edited_at": now}


def _note_hidden_turns(store: Store, memory: Memory, tidied: Tidied) -> None:
    for turn in turns.of_memory(store, memory.id):
        if turn.deleted_at is not None:
            tidied.turns.append(turn)
        if memory.superseded_by:
            said = passages.of_turn(store, turn, include_forgotten=True)
            tidied.passages += [each for each in said if each.superseded_by == memory.superseded_by]


def apply(workspace: Workspace, ids: Sequence[str], action: Action, tag: str = "") -> Tidied:
    """All or nothing. Unknown ids, and memories that the action does not suit, are passed over."""
    tag = workspace.redact(" ".join(tag.split()))
    if action in ("tag", "untag") and (not tag or "," in tag):
        raise InputError("Give one tag, without commas.")
    tidied, now = Tidied(), home.now()
    with _writing(workspace):
        for store, memory in _each(workspace, ids):
            after = _wanted_values(memory, action, tag, now)
            before = {name: getattr(memory, name) for name in after}
            if before == after:
                continue
            tidied.changes[memory.id] = Change(before, after)
            if action == "restore":
                _note_hidden_turns(workspace.store, memory, tidied)
                forgetting.restore(workspace, memory)
            else:
                memory_writer.update(store, memory, **after)
    return tidied


def _earlier_values(memory: Memory, change: Change) -> dict[str, Any]:
    """What has been changed again since then stays."""
    before, after = change.before, change.after
    if all(getattr(memory, name) == value for name, value in after.items()):
        return before
    if "tags" not in after:
        return {}
    added = set(after["tags"]) - set(before["tags"])
    removed = [tag for tag in before["tags"] if tag not in (*after["tags"], *memory.tags)]
    return {"tags": [tag for tag in memory.tags if tag not in added] + removed}


def _hide_again(store: Store, tidied: Tidied) -> None:
    for earlier in tidied.turns:
        if turn := turns.get(store, earlier.id):
            journal_writer.set_forgotten(store, [turn], earlier.deleted_at)
    for passage in tidied.passages:
        journal_writer.set_passage_superseded(store, passage, passage.superseded_by)


def undo(workspace: Workspace, tidied: Tidied) -> int:
    """Returns how many memories were put back."""
    count = 0
    with _writing(workspace):
        for store, memory in _each(workspace, list(tidied.changes)):
            if values := _earlier_values(memory, tidied.changes[memory.id]):
                memory_writer.update(store, memory, **values)
                count += 1
        _hide_again(workspace.store, tidied)
    return count
