"""What is injected at a start: the pinned memories."""

from __future__ import annotations

from somtum.core.text import strings
from somtum.recall import context_block, notes, selection
from somtum.recall.freshness import Freshness
from somtum.recall.ranking import Hit
from somtum.recall.recalled import Recalled
from somtum.store import memory_reader
from somtum.store.memory_reader import Filter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from somtum.recall.conversation_state import ConversationState
    from somtum.store.workspace import ProjectView

_RULES = "Standing rules, which the user pinned:"
_ROOM_FOR_RULES = 4_000
_MOST_RULES = 25


def rules(view: ProjectView, conversation: ConversationState) -> Recalled:
    freshness = Freshness(view)
    pinned = [
        memory
        for store in view.ready_stores()
        for memory in memory_reader.newest(store, Filter("pinned"), 1_000)
        if memory.holds_in(view.project.workspace)
    ]
    news = [each for each in pinned[:_MOST_RULES] if not conversation.has_seen(notes.key_of(each))]
    hits = [Hit(item=memory, label=freshness.of(memory).label) for memory in news]
    room = _ROOM_FOR_RULES - strings.units(context_block.around(_RULES))
    texts = selection.fitted(list(map(notes.NoteTelling, hits)), room)
    told = [hit for hit in hits if hit.id in texts]
    context = context_block.around(_RULES, *texts.values()) if told else ""
    if told and (left_out := len(pinned[_MOST_RULES:]) + len(news) - len(told)):
        context += f"\n{left_out} more are pinned: `somtum list --pinned`."
    conversation.mark_seen(*(notes.key_of(hit.item) for hit in told))
    titles = {hit.item.short_id: hit.item.title for hit in told}
    return Recalled(context=context, titles=titles, candidates=told, method="pinned")
