"""Recall for a prompt: candidates, the gate, the last word, and then the injection."""

from __future__ import annotations

from somtum.recall import candidates, context_block, gate, last_word
from somtum.recall.selection import Recalled, inject

TYPE_CHECKING = False
if TYPE_CHECKING:
    from somtum.recall.conversation_state import ConversationState
    from somtum.recall.embedding.vector_index import Meaning
    from somtum.store.workspace import ProjectView


def for_prompt(
    view: ProjectView,
    conversation: ConversationState,
    prompt: str,
    meaning: Meaning | None,
    room: int = context_block.CLIENT_CAP,
) -> Recalled:
    if view.settings.retrieval_strategy == "bm25":
        meaning = None
    if not (query := candidates.query_for(view, conversation, prompt, meaning)):
        return Recalled(method="the prompt names no topic")
    if not query.texts:
        return Recalled(method="there are no memories yet")
    hits = candidates.gather(view, conversation, query, meaning)
    last_word.hold_back_the_overtaken(hits)
    gate.hold_back_the_weak(query, hits, view.settings.injection_min_relevance_score)
    method = "keywords and meaning" if any(hit.cosine is not None for hit in hits) else "keywords"
    hits = last_word.later_first(hits, query)
    return inject(view, conversation, hits, method, room=room, query=query)
