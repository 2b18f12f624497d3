"""What a user may want to look over: outdated memories, and rules worth pinning."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from somtum import manage
from somtum.capture import intent
from somtum.memory import Memory
from somtum.recall.freshness import Freshness
from somtum.store import memories
from somtum.workspace import Workspace


@dataclass
class Suggestion:
    memory: Memory
    action: Literal["forget", "pin"]
    reason: str


def is_rule(memory: Memory) -> bool:
    return memory.kind == "decision" and bool(
        intent.directives(f"{memory.title}\n{memory.body[:2000]}", lasting_only=True)
    )


def suggestions(workspace: Workspace) -> Iterator[Suggestion]:
    freshness = Freshness(workspace.project, patience=60)
    declined = set(workspace.store.noted("declined_pins", "").split("\n"))
    for memory in memories.newest(workspace.store, memories.Filter()):
        if decay := freshness.decay(memory):
            yield Suggestion(memory, "forget", decay)
        elif (
            not memory.pinned
            and not memory.author
            and memory.id not in declined
            and is_rule(memory)
        ):
            yield Suggestion(memory, "pin", "a rule: pinned, it would be told at each start")


def accept(workspace: Workspace, suggestion: Suggestion) -> None:
    if suggestion.action == "forget":
        manage.forget(workspace, suggestion.memory)
    else:
        manage.pin(workspace, suggestion.memory)


def decline(workspace: Workspace, suggestion: Suggestion) -> None:
    """Keep the memory as it is, and do not ask again."""
    if suggestion.action == "forget":
        manage.vouch_for(workspace, suggestion.memory)
    else:
        store = workspace.store
        store.note("declined_pins", f"{store.noted('declined_pins', '')}\n{suggestion.memory.id}")
