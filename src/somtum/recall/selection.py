"""From ranked memories and passages to what is injected into one conversation."""

from __future__ import annotations

from somtum.core.light_dataclass import Record
from somtum.core.memory import GLOBAL_ID
from somtum.recall import context_block, last_word
from somtum.recall.conversation_state import Source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from somtum.core.journal import Passage
    from somtum.core.memory import Memory
    from somtum.recall.conversation_state import ConversationState
    from somtum.recall.query import Query
    from somtum.recall.ranking import Hit
    from somtum.store.workspace import ProjectView

_EXPLAINED = 10
_LEFT_OUT = "it repeats what is told, or has no room within injection.max_chars"


class Recalled(Record):
    context: str = ""
    # The heading of each item.
    injected: Sequence[Hit] = ()
    candidates: Sequence[Hit] = ()
    # The user's later replies that were quoted with them.
    replies: Sequence[Passage] = ()
    # How the candidates were found, or why there was no search.
    method: str = "keywords"

    def considered(self) -> list[Source]:
        return [source_of(hit) for hit in self.candidates]

    def sources(self) -> list[Source]:
        """What the context quotes."""
        told = [source_of(hit) for hit in self.candidates if not hit.held_back]
        replies = [
            Source(type="passage", id=each.id, conversation=each.turn.conversation)
            for each in self.replies
        ]
        return told + replies

    def explanation(self) -> list[dict[str, Any]]:
        """What `somtum why` shows. It holds no prompt text beyond the words that matched."""
        return [
            {
                "id": hit.id,
                "global": hit.memory.project_id == GLOBAL_ID,
                "told": not hit.held_back,
                "reason": hit.held_back or hit.label,
                "score": round(hit.score, 3),
                "bm25": round(hit.bm25, 2),
                "cosine": hit.cosine and round(hit.cosine, 3),
                "confidence": round(hit.confidence, 3),
                "matched": hit.matched[:8],
            }
            for at, hit in enumerate(self.candidates)
            if at < _EXPLAINED or not hit.held_back
        ]


def source_of(hit: Hit) -> Source:
    kind = "passage" if hit.passage else "memory"
    return Source(type=kind, id=hit.id, conversation=hit.conversation)


def key_of(memory: Memory) -> str:
    """How a conversation remembers an injection. A memory that was since edited is news again."""
    return f"{memory.id}@{memory.edited_at}" if memory.edited_at else memory.id


def _key(hit: Hit) -> str:
    return hit.id if hit.passage else key_of(hit.memory)


def _already_known(conversation: ConversationState, hit: Hit) -> str:
    if conversation.has_seen(_key(hit)):
        return "already injected into this conversation"
    own = not hit.passage and conversation.did_itself(hit.memory.session_id, hit.memory.created_at)
    return "this conversation did it itself" if own else ""


def _items(
    view: ProjectView, conversation: ConversationState, hits: list[Hit], query: Query | None
) -> list[last_word.Item]:
    items, places = last_word.Items(view), view.settings.injection_k
    for hit in hits:
        if not hit.held_back and (item := items.add(hit, places > 0)) and not item.head.held_back:
            # One that the conversation knows still takes its place, or asking twice would dig deeper.
            places -= 1
            best = hit if item.said else item.head
            item.head.held_back = _already_known(conversation, best)
            item.has_new_heading = not _already_known(conversation, item.head)
            hit.held_back = hit.held_back or item.head.held_back
    chosen = [item for item in items.by_head.values() if not item.head.held_back]
    for item in chosen:
        for hit in item.said:
            hit.held_back = _already_known(conversation, hit)
        item.said = [hit for hit in item.said if not hit.held_back]
        if query and (store := view.ready_store()):
            last_word.add_reply(store, item, query)
    return chosen


def inject(
    view: ProjectView,
    conversation: ConversationState,
    hits: list[Hit],
    method: str,
    introduction: str = context_block.REFERENCE,
    room: int = context_block.CLIENT_CAP,
    query: Query | None = None,
) -> Recalled:
    """Inject the first hits that nothing holds back."""
    room = min(room, view.settings.injection_max_chars)
    context = ""
    if items := _items(view, conversation, hits, query):
        from somtum.recall import excerpts

        context, items = excerpts.render(items, query, room, introduction)
    shown = {hit.id: hit for item in items for hit in (item.head, *item.said)}
    for hit in hits:
        if hit.id in shown:
            hit.held_back, hit.label = "", shown[hit.id].label
        else:
            hit.held_back = hit.held_back or _LEFT_OUT
    conversation.mark_seen(*map(_key, shown.values()))
    known = {hit.id for hit in hits}
    return Recalled(
        context=context,
        injected=[item.head for item in items],
        candidates=[*(hit for hit in shown.values() if hit.id not in known), *hits],
        replies=[reply for item in items for reply in item.reply],
        method=method,
    )
