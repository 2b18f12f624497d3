"""How sure we are that a memory bears on a prompt. At one half and above, it is worth telling.

The forms are logistic, with a handful of weights that docs/benchmarks.md accounts for.
"""

from __future__ import annotations

from math import exp, log

from somtum.core.text import tokenizer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from somtum.recall.query import Query
    from somtum.recall.ranking import Hit

WORTH_TELLING = 0.5
_TERSE_WORDS = 6


def _by_words(query: Query, hit: Hit) -> float:
    # A bigger store, prompt or memory gives more chances of a coincidence.
    return (
        6.39 * log(1 + hit.bm25 / query.unit)
        - 3.0 * log(1 + query.total / query.unit)
        - 0.30 * log(query.memories + 10)
        - 1.28 * log(hit.length + 5)
        + 3.96
    )


def _by_grams(query: Query, hit: Hit) -> float:
    coverage = 11.5 * hit.bm25 / (query.total + query.unit)
    if query.gram_size == 3:
        # Three letters of an alphabet say less than two ideographs: a long text holds most runs.
        return coverage - 1.15 * max(log(hit.length / 50), 0) - 3.2
    return coverage - 0.32 * log(query.memories + 10) - 2.0


def _by_words_and_meaning(query: Query, hit: Hit, cosine: float) -> float:
    coverage = hit.bm25 / (query.total + query.unit)
    return 11.25 * coverage + 19.5 * cosine - 0.98 * log(query.memories + 10) - 6.44


def _names_an_identifier(query: Query, hit: Hit) -> bool:
    """A terse prompt has too few words to add up, but a name from the code is enough."""
    terse = len(query.text.split(None, _TERSE_WORDS)) <= _TERSE_WORDS
    return terse and not tokenizer.identifiers(query.text).isdisjoint(hit.matched)


def of(query: Query, hit: Hit) -> float:
    if hit.cosine is not None:
        odds = _by_words_and_meaning(query, hit, hit.cosine)
    else:
        odds = query.unspaced * _by_grams(query, hit) + (1 - query.unspaced) * _by_words(query, hit)
    if _names_an_identifier(query, hit):
        odds = max(odds, 1.0)
    return 1 / (1 + exp(-odds))
