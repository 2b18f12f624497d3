"""What the gate looks at: how well a hit matches, and how far it stands out from the others."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import log
from typing import TYPE_CHECKING

from somtum.core.records.journal import Thread
from somtum.recall.ranking import AnyHit

if TYPE_CHECKING:
    from somtum.recall.query import Query

_RIVALS, _BEST_FEW = 9, 5
_SETTLED_STORE, _SHORT_THREAD = 500, 10
# Terse prompts are too few in the data to say that shorter is worse, and long ones are all alike.
_SHORT_PROMPT, _SENTENCE, _LONG_PROMPT = 40, 100, 400


def _mean_of_highest(values: Iterable[float], most: int) -> float:
    return sum(sorted(values, reverse=True)[:most]) / most


def of(query: Query, hit: AnyHit, pool: Sequence[AnyHit]) -> dict[str, float]:
    """`pool` holds the hit and those that it competes with."""
    others = [each for each in pool if each is not hit]
    # The notes have gates of their own for scripts without spaces.
    whole = (query.asked if isinstance(hit.item, Thread) else query.total) + query.unit
    turns = hit.item.turns if isinstance(hit.item, Thread) else ()
    cosine, texts = hit.cosine or 0, query.texts - query.commit_passages
    return {
        "score": hit.score,
        "best_scores": _mean_of_highest((each.score for each in pool), _BEST_FEW),
        "cosine": cosine,
        "best_cosine": max(each.cosine or 0 for each in pool),
        "cosine_lead": cosine - _mean_of_highest((each.cosine or 0 for each in others), _RIVALS),
        "answer_cosine": hit.answer_cosine,
        # A long thread holds many of any prompt's words.
        "thread_size": log(max(sum(turn.places for turn in turns), _SHORT_THREAD)),
        "evidence": log(1 + hit.bm25 / query.unit),
        "coverage": hit.bm25 / whole,
        "words_lead": (hit.bm25 - _mean_of_highest((each.bm25 for each in others), _RIVALS))
        / whole,
        # A long prompt says more than any one text can match.
        "prompt_length": log(min(max(len(query.text), _SHORT_PROMPT), _LONG_PROMPT)),
        # One sentence is as much as a thread can be expected to match.
        "sentence_length": log(min(max(len(query.text), _SHORT_PROMPT), _SENTENCE)),
        # A big store gives more chances of a coincidence.
        "store_size": log(texts + 10),
        # A new store has seen few of any prompt's words, which makes every match look partial.
        "store_newness": max(log(_SETTLED_STORE / (texts + 10)), 0),
    }
