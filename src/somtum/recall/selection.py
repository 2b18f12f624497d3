"""From ranked memories to what is injected into one conversation."""

from __future__ import annotations

from somtum.core.light_dataclass import Record
from somtum.core.memory import GLOBAL_ID
from somtum.core.text import strings, tokenizer
from somtum.recall import confidence, context_block, monorepo
from somtum.recall.freshness import Freshness
from somtum.recall.query import Query, excerpt
from somtum.recall.ranking import rank
from somtum.store.memory_reader import Filter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from somtum.core.memory import Memory
    from somtum.recall.conversation_state import ConversationState
    from somtum.recall.embedding.vector_index import Meaning
    from somtum.recall.ranking import Hit
    from somtum.store.workspace import ProjectView

# A memory goes along with a better one if it is nearly as good, and not improbable itself.
_NEARLY_AS_GOOD = 0.6
_NOT_IMPROBABLE = 0.1
_SPARE_CANDIDATES = 7


class Recalled(Record):
    context: str = ""
    injected: Sequence[Hit] = ()
    candidates: Sequence[Hit] = ()
    # How the candidates were found, or why there was no search.
    method: str = "keywords"

    def explanation(self) -> list[dict[str, Any]]:
        """What `somtum why` shows. It holds no prompt text beyond the words that matched."""
        return [
            {
                "id": hit.memory.id,
                "global": hit.memory.project_id == GLOBAL_ID,
                "told": any(hit is each for each in self.injected),
                "reason": hit.held_back or hit.label,
                "score": round(hit.score, 3),
                "bm25": round(hit.bm25, 2),
                "cosine": hit.cosine and round(hit.cosine, 3),
                "confidence": round(hit.confidence, 3),
                "matched": hit.matched[:8],
            }
            for hit in self.candidates
        ]


def key_of(memory: Memory) -> str:
    """How a conversation remembers an injection. A memory that was since edited is news again."""
    return f"{memory.id}@{memory.edited_at}" if memory.edited_at else memory.id


def already_known(conversation: ConversationState, memory: Memory) -> str:
    if conversation.has_seen(key_of(memory)):
        return "already injected into this conversation"
    own = conversation.did_itself(memory.session_id, memory.created_at)
    return "this conversation did it itself" if own else ""


def inject(
    view: ProjectView,
    conversation: ConversationState,
    candidates: list[Hit],
    method: str,
    introduction: str = context_block.REFERENCE,
    room: int = context_block.CLIENT_CAP,
) -> Recalled:
    """Inject the first candidates that nothing holds back."""
    freshness, places = Freshness(view.project), view.settings.injection_k
    for hit in candidates:
        if hit.held_back:
            continue
        if places:
            hit.label, outdated = freshness.of(hit.memory)
            hit.held_back = hit.label if outdated else already_known(conversation, hit.memory)
            # One that the conversation knows still takes its place, or asking twice would dig deeper.
            places -= not outdated
        else:
            hit.held_back = "better memories took the places"
    chosen = [hit for hit in candidates if not hit.held_back]
    context, injected = context_block.of_hits(
        chosen, min(room, view.settings.injection_max_chars), introduction
    )
    for hit in chosen[len(injected) :]:
        hit.held_back = "no room within injection.max_chars"
    conversation.mark_seen(*(key_of(hit.memory) for hit in injected))
    return Recalled(context=context, injected=injected, candidates=candidates, method=method)


def _may_correct(hit: Hit, lead: Hit) -> bool:
    """What the user decided later in the same conversation may overrule the best match."""
    later, first = hit.memory, lead.memory
    return (
        later.kind == "decision"
        and later.session_id == first.session_id != "manual"
        and later.created_at > first.created_at
        and hit.confidence >= confidence.WORTH_TELLING
    )


def _hold_back_the_weak(hits: list[Hit], floor: float) -> None:
    lead = next((hit for hit in hits[:3] if hit.confidence >= confidence.WORTH_TELLING), None)
    for hit in hits:
        if lead is None or hit.confidence < max(_NOT_IMPROBABLE, floor):
            hit.held_back = "too weak a match"
        elif hit.score < _NEARLY_AS_GOOD * lead.score and not _may_correct(hit, lead):
            hit.held_back = "far behind the best match"


def for_prompt(
    view: ProjectView,
    conversation: ConversationState,
    prompt: str,
    meaning: Meaning | None,
    room: int = context_block.CLIENT_CAP,
) -> Recalled:
    prompt, settings = strings.well_formed(excerpt(prompt)), view.settings
    if not tokenizer.has_topic(prompt):
        return Recalled(method="the prompt names no topic")
    stores = view.ready_stores()
    query = Query(prompt, stores)
    if not query.memories:
        return Recalled(method="there are no memories yet")
    if not query.is_latin or settings.retrieval_strategy == "bm25":
        meaning = None
    wanted = min(settings.injection_k, 50) + _SPARE_CANDIDATES
    hits = monorepo.own_first(view.project, rank(stores, query, Filter(), wanted, meaning))
    for hit in hits:
        hit.confidence = confidence.of(query, hit)
    _hold_back_the_weak(hits, settings.injection_min_relevance_score)
    by_meaning = any(hit.cosine is not None for hit in hits)
    return inject(
        view, conversation, hits, "keywords and meaning" if by_meaning else "keywords", room=room
    )
