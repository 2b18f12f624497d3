"""Keeping the search index in step with the passages, which are added and removed but never changed."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

from somtum.core.text import tokenizer
from somtum.core.text.stemmer import stems
from somtum.store import metadata
from somtum.store.database import Store, marks
from somtum.store.index import term_counts

_BATCH = 2_000


def _apply(store: Store, rows: Sequence[tuple[int, str]], sign: int) -> None:
    words = [tokenizer.words(text, ends=True) for _, text in rows]
    stem = stems(set(chain.from_iterable(words)))
    terms = [set(map(stem.__getitem__, each)) for each in words]
    sql = (
        "INSERT INTO passage_keywords (rowid, text) VALUES (?, ?)"
        if sign > 0
        # The index keeps no copy, so it must be told what it held.
        else "INSERT INTO passage_keywords (passage_keywords, rowid, text) VALUES ('delete', ?, ?)"
    )
    store.run_many(sql, [(doc, " ".join(each)) for (doc, _), each in zip(rows, terms, strict=True)])
    counts = Counter(chain.from_iterable(terms))
    term_counts.change(
        store,
        "passages",
        counts if sign > 0 else Counter({term: -by for term, by in counts.items()}),
    )
    metadata.INDEXED_PASSAGES.add(store, sign * len(rows))


def index_new(store: Store) -> None:
    sql = "SELECT doc, text FROM passages WHERE doc > ? ORDER BY doc LIMIT ?"
    while rows := store.rows(sql, metadata.PASSAGES_INDEXED_TO.get(store), _BATCH):
        _apply(store, rows, 1)
        metadata.PASSAGES_INDEXED_TO.set(store, rows[-1][0])


def unindex(store: Store, docs: Sequence[int]) -> None:
    """Call it before the passages are deleted."""
    for start in range(0, len(docs), 500):
        some = docs[start : start + 500]
        sql = (
            f"SELECT doc, text FROM passages WHERE doc IN ({marks(some)}) AND doc <= ? ORDER BY doc"
        )
        _apply(store, store.rows(sql, *some, metadata.PASSAGES_INDEXED_TO.get(store)), -1)


def clear(store: Store) -> None:
    store.run("INSERT INTO passage_keywords (passage_keywords) VALUES ('delete-all')")
    for entry in (metadata.INDEXED_PASSAGES, metadata.PASSAGES_INDEXED_TO):
        entry.set(store, 0)
