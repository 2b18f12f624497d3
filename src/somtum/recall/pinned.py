"""What is told unasked: the pinned memories, and the last conversation's titles."""

from __future__ import annotations

from somtum.core.text import strings
from somtum.recall import context_block
from somtum.recall.freshness import Freshness
from somtum.recall.ranking import Hit
from somtum.recall.selection import Recalled, key_of
from somtum.store import memory_reader
from somtum.store.memory_reader import Filter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from somtum.recall.window_state import Window
    from somtum.store.workspace import Workspace

_RULES = "Standing rules, which the user pinned:"
_LAST_TIME = "For reference, what the last conversation here covered (titles only):"
_ROOM_FOR_RULES = 4_000
_MOST_RULES = 25
_MOST_TITLES = 5


def rules(workspace: Workspace, window: Window) -> Recalled:
    freshness = Freshness(workspace.project)
    pinned = [
        memory
        for store in workspace.ready_stores()
        for memory in memory_reader.newest(store, Filter("pinned"), 1_000)
    ]
    left_out = max(len(pinned) - _MOST_RULES, 0)
    pinned = [memory for memory in pinned[:_MOST_RULES] if not window.knows(key_of(memory))]
    hits = [Hit(memory=memory, label=freshness.of(memory)[0]) for memory in pinned]
    context, told = context_block.of_hits(hits, _ROOM_FOR_RULES, _RULES)
    if told and (left_out := left_out + len(pinned) - len(told)):
        context += f"\n{left_out} more are pinned: `somtum list --pinned`."
    window.learn(key_of(hit.memory) for hit in told)
    return Recalled(context=context, told=told, candidates=told, method="pinned")


def last_conversation(workspace: Workspace, window: Window) -> str:
    stores = [
        store for store in workspace.ready_stores() if store.project_id == workspace.project.id
    ]
    session_id = stores and memory_reader.last_conversation(stores[0], window.session_id)
    if not session_id or window.knows("titles"):
        return ""
    window.learn(["titles"])
    freshness, headings = Freshness(workspace.project), []
    for memory in memory_reader.newest(stores[0], Filter(session_id=session_id), _MOST_TITLES):
        label, outdated = freshness.of(memory)
        if not outdated and not memory.pinned:
            headings.append(
                strings.shorten(context_block.heading(Hit(memory=memory, label=label)), 200)
            )
    return context_block.around(_LAST_TIME, *reversed(headings)) if headings else ""
