"""Ordering passages by their words and, where a model is loaded, their meaning."""

from __future__ import annotations

from somtum.recall.ranking import Hit
from somtum.store.index import keywords, vectors
from somtum.store.journal import passages

TYPE_CHECKING = False
if TYPE_CHECKING:
    from somtum.recall.embedding.vector_index import Meaning
    from somtum.recall.query import Query
    from somtum.store.database import Store
    from somtum.store.journal.passages import PassageFilter

_K1, _B = 1.2, 0.5
_POSTINGS = 3_000


def rank(
    store: Store,
    query: Query,
    wanted: PassageFilter,
    limit: int,
    meaning: Meaning | None = None,
    meaning_share: float = 0.55,
) -> list[Hit]:
    near = meaning.closeness(store, query.text) if meaning else None
    rare, _ = query.split_by_cost(
        query.in_passages, query.passages * 99 if wanted.narrows else _POSTINGS
    )
    docs = (
        keywords.best_passages(
            store, {term: query.weights[term] for term in rare}, 2 * limit, wanted
        )
        if rare
        else []
    )
    if near:
        docs += near.nearest(
            vectors.PASSAGES, limit, passages.docs(store, wanted) if wanted.narrows else None
        )
    found = list(passages.by_doc(store, docs, wanted).values())
    cosines = near.of(vectors.PASSAGES, docs) if near else {}
    hits = []
    for passage, terms in zip(found, query.terms_in([each.text for each in found]), strict=True):
        damping = _K1 * (1 - _B + _B * len(terms) / query.passage_length)
        times = {term: terms.count(term) for term in query.weights if term in terms}
        hits.append(
            Hit(
                passage=passage,
                bm25=sum(
                    query.weights[term] * n * (_K1 + 1) / (n + damping) for term, n in times.items()
                ),
                covered=sum(query.weights[term] for term in times),
                matched=[query.word_of[term] for term in times],
                length=len(terms),
            )
        )
    scale = max([query.total, 1e-9, *(hit.bm25 for hit in hits)])
    for hit, passage in zip(hits, found, strict=True):
        hit.cosine, centred = cosines.get(passage.doc, (None, None))
        hit.score = hit.bm25 / scale
        if centred is not None:
            hit.score += meaning_share * (centred - hit.score)
    return sorted(hits, key=lambda hit: (hit.score, hit.passage and hit.passage.doc), reverse=True)[
        :limit
    ]
