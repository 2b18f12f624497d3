"""Reading the search index."""

from __future__ import annotations

from somtum.store import metadata
from somtum.store.database import marks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from somtum.store.database import Store
    from somtum.store.journal.passages import PassageFilter
    from somtum.store.memory_reader import Filter

    # A memory's row number, and its stemmed title and tags, body, and paths.
    Indexed = tuple[int, str, str, str]


def size(store: Store) -> tuple[int, int, int, int]:
    """How many memories are indexed and how many terms they hold in all; then the same of passages."""
    entries = (
        metadata.INDEXED_DOCS,
        metadata.INDEXED_TERMS,
        metadata.INDEXED_PASSAGES,
        metadata.INDEXED_PASSAGE_TERMS,
    )
    memories, memory_terms, passages, passage_terms = (entry.get(store) for entry in entries)
    return memories, memory_terms, passages, passage_terms


def has_memories(store: Store) -> bool:
    """Forgotten ones aside."""
    return bool(metadata.INDEXED_DOCS.get(store))


def counts(store: Store, terms: Sequence[str]) -> list[tuple[str, int, int]]:
    """How many memories and how many passages hold each term. One that ends in `*` stands for all that start so."""
    found = store.rows(
        f"SELECT term, docs, passages FROM term_counts WHERE term IN ({marks(terms)})", *terms
    )
    by_prefix = """SELECT ?1 || '*', coalesce(sum(docs), 0), coalesce(sum(passages), 0) FROM term_counts
        WHERE term >= ?1 AND term < ?1 || char(1114111)"""
    return found + [store.rows(by_prefix, term[:-1])[0] for term in terms if term[-1] == "*"]


def _any_of(terms: Sequence[str]) -> str:
    # Terms hold letters, digits and marks alone, so quoting leaves no room for FTS5's syntax.
    return " OR ".join(f'"{term[:-1]}"*' if term[-1] == "*" else f'"{term}"' for term in terms)


def best(
    store: Store, required: Sequence[str], others: Sequence[str], wanted: Filter, limit: int
) -> list[int]:
    """The best memories among those that hold one of the required terms."""
    expression = _any_of(required)
    if others:
        expression = f"({expression}) AND ({_any_of([*required, *others])})"
    narrowed = f"AND +rowid IN (SELECT rowid FROM observations WHERE {wanted.sql})"
    return store.column(
        f"""SELECT rowid FROM keywords WHERE keywords MATCH ? {narrowed if wanted.narrows else ""}
        ORDER BY bm25(keywords, 2, 1, 1), rowid DESC LIMIT ?""",
        expression,
        *wanted.parameters,
        limit,
    )


def indexed(store: Store, docs: Sequence[int], wanted: Filter) -> list[Indexed]:
    kept = f"SELECT rowid FROM observations WHERE rowid IN ({marks(docs)}) AND {wanted.sql}"
    return store.rows(
        f"SELECT rowid, * FROM keywords WHERE rowid IN ({kept})", *docs, *wanted.parameters
    )


def best_passages(
    store: Store, weights: Mapping[str, float], limit: int, wanted: PassageFilter
) -> list[int]:
    """The passages whose terms weigh most in sum, the newest first among equals."""
    holders = (
        "SELECT rowid AS doc, ? AS weight FROM passage_keywords WHERE passage_keywords MATCH ?"
    )
    narrowed = f"HAVING EXISTS ({wanted.test_of('held.doc')})" if wanted.narrows else ""
    return store.column(
        f"""SELECT doc FROM ({" UNION ALL ".join([holders] * len(weights))}) AS held
        GROUP BY doc {narrowed} ORDER BY sum(weight) DESC, doc DESC LIMIT ?""",
        *(each for term, weight in weights.items() for each in (weight, _any_of([term]))),
        *(wanted.parameters if wanted.narrows else ()),
        limit,
    )
