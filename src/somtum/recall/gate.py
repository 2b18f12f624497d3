"""Whether the best matches are worth injecting. At a confidence of one half and above, they are.

Each gate is logistic. `benchmarks/fit.py` fits their weights, which lie in `gate_weights.json`.
"""

from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sequence
from functools import cache
from math import exp
from typing import TYPE_CHECKING

from somtum.core.records.journal import Thread
from somtum.recall import gate_features
from somtum.recall.ranking import AnyHit

if TYPE_CHECKING:
    from somtum.recall.query import Query

WEIGHTS_FILE = os.path.join(os.path.dirname(__file__), "gate_weights.json")
# In the middle of a conversation, only a plain answer is worth the interruption.
WORTH_INJECTING, WORTH_INTERRUPTING = 0.5, 0.9
# A hit goes along with a better one if it is nearly as good, and not improbable itself.
# A thread takes more room than a note, so it must be likelier.
NEARLY_AS_GOOD, _NOT_IMPROBABLE, _LIKELY_ENOUGH = 0.6, 0.1, 0.3
# The notes' gates were fitted on prompts that mostly have a right note. In use, most have none.
NOTES_HANDICAP = -0.4
# The threads' gates judge commits too. One that is only worth a look is told if its file is opened.
COMMITS_HANDICAP, WORTH_A_LOOK = -1.0, 0.35
# Beside a likelier thread, one with this many times its odds against is left out.
_FAR_LESS_LIKELY, _SURE = 12, 0.99
# Of hits that match about equally, any may be the right one.
TRIED = 3
ECHO = "it is the same request, and nothing came of it"
_TERSE_WORDS, _NEARLY_ALL, _A_RARE_WORD, _PLAIN_ODDS = 6, 0.6, 0.55, 3
# Thai, Chinese, Japanese and Korean questions often have a particle in place of the mark.
_QUESTION_ENDINGS = (
    "?",
    "？",
    "ไหม",
    "มั้ย",
    "หรือเปล่า",
    "หรือไม่",
    "หรือยัง",
    "吗",
    "ですか",
    "ますか",
    "나요",
    "까요",
)
_POLITE_ENDINGS = ("ครับ", "คะ")
# The cosine of a paraphrase, and how far ahead of the next hits' it must be.
_PARAPHRASE, _FAR_AHEAD = 0.45, 0.3


@cache
def _weights() -> dict[str, dict[str, float]]:
    with open(WEIGHTS_FILE, encoding="utf-8") as stream:
        weights: dict[str, dict[str, float]] = json.load(stream)
    return weights


def gates_for(query: Query, hit: AnyHit) -> dict[str, float]:
    """The gates that judge a hit, each with its share of the verdict."""
    source = "threads" if isinstance(hit.item, Thread) else "notes"
    if hit.is_across:
        return {"across languages": 1}
    if hit.cosine is not None:
        return {f"{source}, meaning": 1}
    if source == "threads":
        return {"threads, keywords": 1}
    unspaced = "unspaced alphabets" if query.gram_size == 3 else "ideographs"
    return {"notes, keywords": 1 - query.unspaced, unspaced: query.unspaced}


def log_odds(weights: Mapping[str, float], features: Mapping[str, float]) -> float:
    return weights["bias"] + sum(weights.get(name, 0) * value for name, value in features.items())


def _is_question(text: str) -> bool:
    for ending in _POLITE_ENDINGS:
        text = text.removesuffix(ending)
    return text.rstrip().endswith(_QUESTION_ENDINGS)


def _is_paraphrase(hit: AnyHit, features: Mapping[str, float]) -> bool:
    """The notes' weights lean on shared words, so they would miss a note that alone means the same."""
    is_near = features["cosine"] >= _PARAPHRASE and features["cosine_lead"] >= _FAR_AHEAD
    return is_near and not isinstance(hit.item, Thread) and not hit.is_across


def _answers_a_terse_prompt(query: Query, hit: AnyHit) -> bool:
    """It has too few words to add up. Its names from the code are enough, or a question's every word."""
    if len(query.text.split(None, _TERSE_WORDS)) > _TERSE_WORDS:
        return False
    is_answered = hit.covered >= max(_NEARLY_ALL * query.asked, _A_RARE_WORD * query.unit)
    names = query.identifiers
    return (is_answered and _is_question(query.text)) or (bool(names) and names <= set(hit.matched))


def confidence(query: Query, hit: AnyHit, pool: Sequence[AnyHit], head_start: float = 0) -> float:
    """`pool` holds the hit and the others of its kind. `head_start` is in log odds."""
    features = gate_features.of(query, hit, pool)
    odds = head_start + sum(
        share * log_odds(_weights()[name], features)
        for name, share in gates_for(query, hit).items()
    )
    if _answers_a_terse_prompt(query, hit) or _is_paraphrase(hit, features):
        odds = max(odds, _PLAIN_ODDS)
    return 1 / (1 + exp(min(-odds, 50)))


def hold_back_the_weak(pools: Sequence[Sequence[AnyHit]], needed: float, floor: float) -> None:
    """Each pool is in order, best first, and its hits have their confidence."""
    tried = [hit for pool in pools for hit in [each for each in pool if not each.held_back][:TRIED]]
    lead = max((hit.score for hit in tried if hit.confidence >= needed), default=None)
    threads = [hit for hit in tried if isinstance(hit.item, Thread)]
    doubt = min((1 - hit.confidence for hit in threads), default=1)
    for hit in (hit for pool in pools for hit in pool if not hit.held_back):
        least = _NOT_IMPROBABLE
        if isinstance(hit.item, Thread):
            least = WORTH_INJECTING if hit.item.commit else _LIKELY_ENOUGH
            least = max(least, min(1 - _FAR_LESS_LIKELY * doubt, _SURE))
        if lead is None or hit.confidence < max(least, floor):
            is_close = lead is None and hit.confidence >= WORTH_INJECTING
            hit.held_back = "not plain enough to interrupt with" if is_close else "too weak a match"
        elif hit.score < NEARLY_AS_GOOD * lead:
            hit.held_back = "far behind the best match"
