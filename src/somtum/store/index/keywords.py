"""Reading the search index."""

from __future__ import annotations

from somtum.store import metadata
from somtum.store.database import marks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from somtum.store.database import Store
    from somtum.store.memory_reader import Filter

    # A memory's row number, and its stemmed title and tags, body, and paths.
    Indexed = tuple[int, str, str, str]


def size(store: Store) -> tuple[int, int]:
    """How many memories are indexed, and how many terms they hold in all."""
    return metadata.INDEXED_DOCS.get(store), metadata.INDEXED_TERMS.get(store)


def counts(store: Store, terms: Sequence[str]) -> list[tuple[str, int]]:
    """How many memories hold each term. One that ends in `*` stands for all that start so."""
    found = store.rows(f"SELECT term, docs FROM term_counts WHERE term IN ({marks(terms)})", *terms)
    by_prefix = "SELECT sum(docs) FROM term_counts WHERE term >= ?1 AND term < ?1 || char(1114111)"
    return found + [
        (term, store.value(by_prefix, term[:-1]) or 0) for term in terms if term[-1] == "*"
    ]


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
