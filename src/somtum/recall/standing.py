"""What is told unasked: the pinned memories, and the last conversation's titles."""

from __future__ import annotations

from somtum import text
from somtum.recall import frame
from somtum.recall.choosing import Recalled, key_of
from somtum.recall.freshness import Freshness
from somtum.recall.ranking import Hit
from somtum.store import memories
from somtum.store.memories import Filter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from somtum.window import Window
    from somtum.workspace import Workspace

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
        for memory in memories.newest(store, Filter("pinned"), 1_000)
    ]
    left_out = max(len(pinned) - _MOST_RULES, 0)
    pinned = [memory for memory in pinned[:_MOST_RULES] if not window.knows(key_of(memory))]
    hits = [Hit(memory=memory, label=freshness.of(memory)[0]) for memory in pinned]
    context, told = frame.of_hits(hits, _ROOM_FOR_RULES, _RULES)
    if told and (left_out := left_out + len(pinned) - len(told)):
        context += f"\n{left_out} more are pinned: `somtum list --pinned`."
    window.learn(key_of(hit.memory) for hit in told)
    return Recalled(context=context, told=told, candidates=told, method="pinned")


def last_conversation(workspace: Workspace, window: Window) -> str:
    stores = [
        store for store in workspace.ready_stores() if store.project_id == workspace.project.id
    ]
    session_id = stores and memories.last_conversation(stores[0], window.session_id)
    if not session_id or window.knows("titles"):
        return ""
    window.learn(["titles"])
    freshness, headings = Freshness(workspace.project), []
    for memory in memories.newest(stores[0], Filter(session_id=session_id), _MOST_TITLES):
        label, outdated = freshness.of(memory)
        if not outdated and not memory.pinned:
            headings.append(text.shorten(frame.heading(Hit(memory=memory, label=label)), 200))
    return frame.around(_LAST_TIME, *reversed(headings)) if headings else ""
