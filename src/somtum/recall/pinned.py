"""What is injected at a start: the pinned memories, and the last conversation's titles."""

from __future__ import annotations

from somtum.core.text import strings
from somtum.recall import context_block, excerpts
from somtum.recall.freshness import Freshness
from somtum.recall.last_word import Item
from somtum.recall.ranking import Hit
from somtum.recall.selection import Recalled, key_of, source_of
from somtum.store import memory_reader
from somtum.store.memory_reader import Filter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from somtum.recall.conversation_state import ConversationState
    from somtum.store.workspace import ProjectView

_RULES = "Standing rules, which the user pinned:"
_LAST_TIME = "For reference, what the last conversation here covered (titles only):"
_ROOM_FOR_RULES = 4_000
_MOST_RULES = 25
_MOST_TITLES = 5


def rules(view: ProjectView, conversation: ConversationState) -> Recalled:
    freshness = Freshness(view.project)
    pinned = [
        memory
        for store in view.ready_stores()
        for memory in memory_reader.newest(store, Filter("pinned"), 1_000)
    ]
    left_out = max(len(pinned) - _MOST_RULES, 0)
    pinned = [
        memory for memory in pinned[:_MOST_RULES] if not conversation.has_seen(key_of(memory))
    ]
    hits = [Hit(memory=memory, label=freshness.of(memory)[0]) for memory in pinned]
    items = [Item(head=hit, said=[], reply=[]) for hit in hits]
    context, shown = excerpts.render(items, None, _ROOM_FOR_RULES, _RULES)
    injected = [item.head for item in shown]
    if injected and (left_out := left_out + len(pinned) - len(injected)):
        context += f"\n{left_out} more are pinned: `somtum list --pinned`."
    conversation.mark_seen(*(key_of(hit.memory) for hit in injected))
    return Recalled(context=context, injected=injected, candidates=injected, method="pinned")


def last_conversation(view: ProjectView, conversation: ConversationState) -> str:
    stores = [store for store in view.ready_stores() if store.project_id == view.project.id]
    session_id = stores and memory_reader.last_conversation(stores[0], conversation.session_id)
    if not session_id or conversation.has_seen("titles"):
        return ""
    conversation.mark_seen("titles")
    freshness, headings = Freshness(view.project), []
    for memory in memory_reader.newest(stores[0], Filter(session_id=session_id), _MOST_TITLES):
        label, outdated = freshness.of(memory)
        if not outdated and not memory.pinned:
            hit = Hit(memory=memory, label=label)
            headings.append(strings.shorten(context_block.heading(hit), 200))
            conversation.listed.append(source_of(hit))
    return context_block.around(_LAST_TIME, *reversed(headings)) if headings else ""
