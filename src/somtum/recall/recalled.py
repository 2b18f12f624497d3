"""The result of a recall: the text to inject, and the verdict on each candidate."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from somtum.core.light_dataclass import Record
from somtum.core.records.journal import Thread
from somtum.core.records.memory import GLOBAL_ID
from somtum.recall.conversation_state import Source

if TYPE_CHECKING:
    from somtum.recall.ranking import AnyHit

_EXPLAINED = 10
_SEQUEL = "it came later on the subject of another that is told"


def source_of(hit: AnyHit) -> Source:
    if isinstance(item := hit.item, Thread):
        return Source(type="thread", id=item.id, conversation=item.conversation)
    return Source(type="memory", id=item.id, conversation=item.session_id)


class Recalled(Record):
    context: str = ""
    # The title of each item that is told, by its short id.
    titles: Mapping[str, str] = {}
    candidates: Sequence[AnyHit] = ()
    # The threads that the context only points to.
    pointers: Sequence[AnyHit] = ()
    # How the candidates were found, or why there was no search.
    method: str = "keywords"

    def sources(self) -> list[Source]:
        """What the context quotes."""
        told = [hit for hit in self.candidates if not hit.held_back]
        return list(map(source_of, [*told, *self.pointers]))

    def origins(self) -> dict[str, dict[str, Any]]:
        return {hit.id: source_of(hit).fields() for hit in self.candidates}

    def explanation(self) -> list[dict[str, Any]]:
        """What `somtum why` shows. It holds no prompt text beyond the words that matched."""
        return [
            {
                "id": hit.id,
                "global": not isinstance(hit.item, Thread) and hit.item.project_id == GLOBAL_ID,
                "told": not hit.held_back,
                "reason": hit.held_back or hit.label or (_SEQUEL if hit.is_sequel else ""),
                "score": round(hit.score, 3),
                "bm25": round(hit.bm25, 2),
                "cosine": hit.cosine and round(hit.cosine, 3),
                "confidence": round(hit.confidence, 3),
                "matched": hit.matched[:8],
            }
            for at, hit in enumerate(self.candidates)
            if at < _EXPLAINED or not hit.held_back
        ]
