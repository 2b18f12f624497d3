"""Every memory that holds some terms, for a list that must be complete."""

from collections.abc import Iterator, Sequence

from somtum.store import memory_reader
from somtum.store.database import Store
from somtum.store.index import indexer, keywords
from somtum.store.memory_reader import Filter


def _indexed(store: Store, terms: Sequence[str], wanted: Filter, every: bool) -> list[str]:
    return store.column(
        f"""SELECT id FROM (
            SELECT rowid AS doc, bm25(keywords, 2, 1, 1) AS score FROM keywords WHERE keywords MATCH ?
        ) CROSS JOIN observations ON observations.rowid = doc WHERE {wanted.sql}
        ORDER BY superseded_by IS NOT NULL, score, created_at DESC, id DESC""",
        keywords.all_of(terms) if every else keywords.any_of(terms),
        *wanted.parameters,
    )


def _forgotten(store: Store, terms: Sequence[str], wanted: Filter, every: bool) -> Iterator[str]:
    """The index leaves these out, so their words are cut here as it would cut them."""
    needles = [f" {term[:-1]}" if term[-1] == "*" else f" {term} " for term in terms]
    for batch in memory_reader.forgotten(store, wanted):
        for memory, columns in zip(batch, indexer.indexed_texts(batch), strict=True):
            text = f" {' '.join(columns)} "
            if (all if every else any)(needle in text for needle in needles):
                yield memory.id


def ids(store: Store, terms: Sequence[str], wanted: Filter, *, every: bool) -> list[str]:
    """Those with `every` term, or else with any: the best first, and the forgotten last."""
    if not terms:
        return []
    return [*_indexed(store, terms, wanted, every), *_forgotten(store, terms, wanted, every)]
