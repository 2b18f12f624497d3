"""Reading the search index."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from somtum.store import metadata
from somtum.store.database import Store, marks

if TYPE_CHECKING:
    from somtum.store.journal.passages import PassageFilter
    from somtum.store.memory_reader import Filter

# A memory's row, and the terms of its title, body and paths.
Indexed = tuple[int, str, str, str]
# A passage's row, its terms as bits, and its turn, thread, place and kind.
Holder = tuple[int, int, int, int, int, str]

_PLACE = "turns.key, turns.thread, passages.place, passages.kind"
_WITH_TURN = "passages CROSS JOIN turns ON turns.key = passages.turn"


def size(store: Store) -> tuple[int, int, int]:
    """How many memories are indexed, how many terms they hold in all, and how many passages."""
    return (
        metadata.INDEXED_DOCS.get(store),
        metadata.INDEXED_TERMS.get(store),
        metadata.INDEXED_PASSAGES.get(store),
    )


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


def _quoted(term: str) -> str:
    # Terms hold letters, digits and marks alone, so quoting leaves no room for FTS5's syntax.
    return f'"{term[:-1]}"*' if term[-1] == "*" else f'"{term}"'


def any_of(terms: Sequence[str]) -> str:
    return " OR ".join(map(_quoted, terms))


def all_of(terms: Sequence[str]) -> str:
    return " AND ".join(map(_quoted, terms))


def best(
    store: Store, required: Sequence[str], others: Sequence[str], wanted: Filter, limit: int
) -> list[int]:
    """The best memories among those that hold one of the required terms."""
    expression = any_of(required)
    if others:
        expression = f"({expression}) AND ({any_of([*required, *others])})"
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


def holders(
    store: Store,
    bits: Mapping[str, int],
    wanted: PassageFilter,
    after: int,
    spans: Sequence[tuple[int, int]] = (),
) -> list[Holder]:
    """The passages of turns after a time that hold any of the terms, within any given spans of rows.

    Unless `wanted` narrows, some may be of hidden turns.
    """
    if not bits:
        return []
    within = "spans CROSS JOIN" if spans else ""
    one_term = f"SELECT passage_keywords.rowid AS doc, ? AS bit FROM {within} passage_keywords"
    one_term += " WHERE passage_keywords MATCH ?"
    one_term += " AND passage_keywords.rowid BETWEEN first AND last" if spans else ""
    narrowed = f"HAVING EXISTS ({wanted.test_of('held.doc')})" if wanted.narrows else ""
    return store.rows(
        f"""WITH spans (first, last) AS (VALUES {",".join(["(?, ?)"] * (len(spans) or 1))})
        SELECT found.doc, bits, {_PLACE} FROM (
            SELECT doc, sum(DISTINCT bit) AS bits FROM ({" UNION ALL ".join([one_term] * len(bits))}) AS held
            GROUP BY doc {narrowed}
        ) AS found CROSS JOIN {_WITH_TURN}
        WHERE passages.doc = found.doc AND passages.deleted_at IS NULL AND turns.created_at > ?""",
        *(end for span in spans or [(0, 0)] for end in span),
        *(each for term, bit in bits.items() for each in (bit, _quoted(term))),
        *(wanted.parameters if wanted.narrows else ()),
        after,
    )


def places(store: Store, docs: Sequence[int]) -> list[Holder]:
    """Where those passages stand, as holders of no term."""
    sql = f"SELECT doc, 0, {_PLACE} FROM {_WITH_TURN} WHERE doc IN ({marks(docs)}) AND passages.deleted_at IS NULL"
    return store.rows(sql, *docs)


def said_in(
    store: Store, terms: Sequence[str], conversation: str, since: int, until: int
) -> set[str]:
    """Those of the terms that a conversation used in that time."""
    its = """SELECT doc FROM conversations CROSS JOIN turns ON turns.conversation = conversations.key
        CROSS JOIN passages ON passages.turn = turns.key
        WHERE conversations.id = ? AND turns.ended_at > ? AND turns.created_at <= ? AND NOT rewound"""
    if not (docs := set(store.column(its, conversation, since, until))):
        return set()
    sql = "SELECT rowid FROM passage_keywords WHERE passage_keywords MATCH ? AND rowid BETWEEN ? AND ?"
    ends = min(docs), max(docs)
    return {
        term
        for term in terms
        if any(doc in docs for (doc,) in store.stream(sql, _quoted(term), *ends))
    }


def opening_prompts(store: Store, terms: Sequence[str], limit: int) -> list[tuple[str, str]]:
    """The conversation and first passage of the latest prompts that hold all the terms."""
    return store.rows(
        f"""SELECT conversations.id, passages.text FROM passage_keywords CROSS JOIN {_WITH_TURN}
        CROSS JOIN conversations ON conversations.key = turns.conversation
        WHERE passage_keywords MATCH ? AND doc = passage_keywords.rowid
        AND kind = 'prompt' AND place = 0 AND NOT rewound
        ORDER BY passage_keywords.rowid DESC LIMIT ?""",
        all_of(terms),
        limit,
    )
