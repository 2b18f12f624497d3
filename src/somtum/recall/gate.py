"""Whether the best matches are worth injecting. At a confidence of one half and above, they are.

Each gate is logistic. `benchmarks/fit.py` fits their weights, which lie in `gate_weights.json`.
"""

from __future__ import annotations

import json
import os
from functools import cache
from math import exp

from somtum.recall import gate_features

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from somtum.recall.query import Query
    from somtum.recall.ranking import Hit

WEIGHTS_FILE = os.path.join(os.path.dirname(__file__), "gate_weights.json")
WORTH_INJECTING = 0.5
# A hit goes along with a better one if it is nearly as good. A note must not be improbable itself.
NEARLY_AS_GOOD, _NOT_IMPROBABLE = 0.6, 0.1
# Of notes that match about equally, any may be the right one. A turn's passages stand together.
NOTES_TRIED = 3
_TERSE_WORDS, _NEARLY_ALL, _A_RARE_WORD = 6, 0.6, 0.55
# Thai, Chinese and Japanese questions often have a particle in place of the mark.
_QUESTION_ENDINGS = ("?", "？", "ไหม", "มั้ย", "หรือเปล่า", "หรือไม่", "หรือยัง", "吗", "ですか", "ますか")
_POLITE_ENDINGS = ("ครับ", "คะ")
# The cosine of a paraphrase, and how far ahead of the next notes' it must be.
_PARAPHRASE, _FAR_AHEAD = 0.45, 0.3


@cache
def _weights() -> dict[str, dict[str, float]]:
    with open(WEIGHTS_FILE, encoding="utf-8") as stream:
        weights: dict[str, dict[str, float]] = json.load(stream)
    return weights


def gates_for(query: Query, hit: Hit) -> dict[str, float]:
    """The gates that judge a hit, each with its share of the verdict."""
    source = "journal" if hit.work else "notes"
    if hit.is_across:
        return {"across languages": 1}
    if hit.cosine is not None:
        return {f"{source}, meaning": 1}
    unspaced = "unspaced alphabets" if query.gram_size == 3 else "ideographs"
    return {f"{source}, keywords": 1 - query.unspaced, unspaced: query.unspaced}


def log_odds(weights: Mapping[str, float], features: Mapping[str, float]) -> float:
    return weights["bias"] + sum(weights.get(name, 0) * value for name, value in features.items())


def _is_question(text: str) -> bool:
    for ending in _POLITE_ENDINGS:
        text = text.removesuffix(ending)
    return text.rstrip().endswith(_QUESTION_ENDINGS)


def _is_paraphrase(hit: Hit, features: Mapping[str, float]) -> bool:
    """The notes' weights lean on shared words, so they would miss a note that alone means the same."""
    is_near = features["cosine"] >= _PARAPHRASE and features["cosine_lead"] >= _FAR_AHEAD
    return is_near and not hit.work and not hit.is_across


def _answers_a_terse_prompt(query: Query, hit: Hit) -> bool:
    """It has too few words to add up. Its names from the code are enough, or a question's every word."""
    if len(query.text.split(None, _TERSE_WORDS)) > _TERSE_WORDS:
        return False
    covered = max(hit.covered, hit.covered_by_work)
    is_answered = covered >= max(_NEARLY_ALL * query.total, _A_RARE_WORD * query.unit)
    names = query.identifiers
    return (is_answered and _is_question(query.text)) or (bool(names) and names <= set(hit.matched))


def _confidence(query: Query, hit: Hit, pool: Sequence[Hit]) -> float:
    features = gate_features.of(query, hit, pool)
    odds = sum(
        share * log_odds(_weights()[name], features)
        for name, share in gates_for(query, hit).items()
    )
    if _answers_a_terse_prompt(query, hit) or _is_paraphrase(hit, features):
        odds = max(odds, 1.0)
    return 1 / (1 + exp(min(-odds, 50)))


def _may_correct(hit: Hit, lead: Hit) -> bool:
    """What the user decided later in the same conversation may overrule the best match."""
    later, first = hit.memory, lead.memory
    return (
        later.kind == "decision"
        and later.session_id == first.session_id != "manual"
        and later.created_at > first.created_at
        and hit.covered >= 0.5 * NEARLY_AS_GOOD * lead.covered
    )


def _judge_notes(query: Query, pool: list[Hit]) -> list[Hit]:
    for hit in pool:
        hit.confidence = _confidence(query, hit, pool)
    return [hit for hit in pool if not hit.held_back][:NOTES_TRIED]


def _judge_journal(query: Query, pool: list[Hit]) -> list[Hit]:
    best = [hit for hit in pool if not hit.held_back][:1]
    confidence = _confidence(query, best[0], pool) if best else 0
    for hit in pool:
        share = hit.score / best[0].score if best and best[0].score > 0 else 0
        hit.confidence = confidence * min(max(share, 0), 1)
    return best


def hold_back_the_weak(query: Query, hits: list[Hit], floor: float) -> None:
    """`hits` are in order, best first."""
    tried = _judge_notes(query, [hit for hit in hits if not hit.work])
    tried += _judge_journal(query, [hit for hit in hits if hit.work])
    leads = [hit for hit in tried if hit.confidence >= WORTH_INJECTING]
    lead = max(leads, key=lambda hit: hit.score, default=None)
    for hit in hits:
        if hit.held_back:
            continue
        is_weak = hit.confidence < _NOT_IMPROBABLE and not (lead and _may_correct(hit, lead))
        if lead is None or is_weak or hit.confidence < floor:
            hit.held_back = "too weak a match"
        elif hit.score < NEARLY_AS_GOOD * lead.score and not _may_correct(hit, lead):
            hit.held_back = "far behind the best match"
