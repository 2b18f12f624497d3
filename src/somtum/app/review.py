"""What a user may want to look over: outdated memories, and rules worth pinning."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from somtum.app import memories
from somtum.core import memory_parts
from somtum.core.memory import Memory
from somtum.core.text import intent
from somtum.recall.freshness import Freshness
from somtum.store import memory_reader, metadata
from somtum.store.workspace import Workspace


@dataclass
class Suggestion:
    memory: Memory
    action: Literal["forget", "pin"]
    reason: str


def is_rule(memory: Memory) -> bool:
    # A decision in labelled parts holds the agent's words, not the user's rule.
    if memory_parts.parse(memory.body) or memory_parts.TRANSIENT in memory.tags:
        return False
    return memory.kind == "decision" and bool(
        intent.directives(f"{memory.title}\n{memory.body[:2000]}", lasting_only=True)
    )


def suggestions(workspace: Workspace) -> Iterator[Suggestion]:
    freshness = Freshness(workspace.project, timeout=60)
    declined = set(metadata.DECLINED_PINS.get(workspace.store).split("\n"))
    for memory in memory_reader.newest(workspace.store, memory_reader.Filter()):
        if decay := freshness.decay(memory):
            yield Suggestion(memory, "forget", decay)
        elif (
            not memory.pinned
            and not memory.author
            and memory.id not in declined
            and is_rule(memory)
        ):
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
