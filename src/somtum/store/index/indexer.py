"""Keeping the search index in step with the memories."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Iterable

from somtum.core.memory import Memory
from somtum.core.text import tokenizer
from somtum.core.text.stemmer import stems
from somtum.store import memory_reader, metadata
from somtum.store.database import Store, marks
from somtum.store.index import passage_indexer, term_counts

_BATCH = 500
_FILES_INDEXED = 30


def topic_key(memory: Memory) -> str:
    """Equal for titles that differ only in wording, numbers or negation."""
    words = [word for word in tokenizer.words(memory.title) if not word.isdigit()]
    topic = " ".join(sorted(set(stems(words).values())))
    return "topic:" + hashlib.sha256(topic.encode()).hexdigest()[:16]


def _words(memory: Memory) -> list[list[str]]:
    texts = (
        " ".join([memory.title, *memory.tags]),
        memory.body,
        " ".join(memory.files[:_FILES_INDEXED]),
    )
    head, body, paths = (tokenizer.words(text, ends=True) for text in texts)
    return [
        head or tokenizer.words(memory.title, function_words=True),
        body,
        list(dict.fromkeys(paths)),
    ]


def indexed_texts(memories: Iterable[Memory]) -> list[tuple[str, ...]]:
    """For each memory, the stems of its title and tags, of its body, and of its paths."""
    words = list(map(_words, memories))
    stem = stems({word for columns in words for column in columns for word in column})
    return [
        tuple(" ".join([stem[word] for word in column]) for column in columns) for columns in words
    ]


def index_changes(store: Store) -> None:
    """Index whatever changed. Runs inside the transaction that changed it."""
    while docs := store.column("SELECT doc FROM unindexed LIMIT ?", _BATCH):
        _reindex(store, docs)
        store.run(f"DELETE FROM unindexed WHERE doc IN ({marks(docs)})", *docs)
    passage_indexer.index_new(store)


def _reindex(store: Store, docs: list[int]) -> None:
    current = {
        doc: memory
        for doc, memory in memory_reader.by_doc(store, docs).items()
        if memory.deleted_at is None
    }
    new = dict(zip(current, indexed_texts(current.values()), strict=True))
    old = {
        row[0]: row[1:]
        for row in store.rows(
            f"SELECT rowid, * FROM keywords WHERE rowid IN ({marks(docs)})", *docs
        )
    }
    counts: Counter[str] = Counter()
    length = 0
    for doc in docs:
        if old.get(doc) == new.get(doc):
            continue
        before, after = (" ".join(side.get(doc, ())).split() for side in (old, new))
        counts.subtract(set(before))
        counts.update(set(after))
        length += len(after) - len(before)
        if doc in old:
            store.run("DELETE FROM keywords WHERE rowid = ?", doc)
            store.run("DELETE FROM vectors WHERE doc = ?", doc)
        if doc in new:
            store.run(
                "INSERT INTO keywords (rowid, head, body, paths) VALUES (?, ?, ?, ?)",
                doc,
                *new[doc],
            )
    term_counts.change(store, "docs", counts)
    metadata.INDEXED_DOCS.add(store, len(new) - len(old))
    metadata.INDEXED_TERMS.add(store, length)
    store.run(f"DELETE FROM lookups WHERE doc IN ({marks(docs)})", *docs)
    store.run_many(
        "INSERT OR IGNORE INTO lookups VALUES (?, ?)",
        [
            (key, doc)
            for doc, memory in current.items()
            for key in (topic_key(memory), *(f"file:{file}" for file in memory.files))
        ],
    )


def clear(store: Store, vectors_too: bool = False) -> None:
    """Empty the index, and queue everything to be indexed again."""
    # FTS5 rebuilds from its content table alone, so this works on a damaged index too.
    store.run("INSERT INTO keywords (keywords) VALUES ('rebuild')")
    for table in ("keywords", "term_counts", "lookups", *(["vectors"] if vectors_too else [])):
        store.run(f"DELETE FROM {table}")
    if store.format >= 2:
        passage_indexer.clear(store)
    metadata.INDEXED_DOCS.set(store, 0)
    metadata.INDEXED_TERMS.set(store, 0)
    store.run("INSERT OR IGNORE INTO unindexed SELECT rowid FROM observations")


def rebuild(store: Store) -> None:
    with store.writing():
        clear(store)
        store.run("INSERT INTO observations_fts (observations_fts) VALUES ('rebuild')")


def compact(store: Store) -> None:
    """Merge each keyword index into one piece, which makes it smaller and faster."""
    with store.writing():
        for table in ("keywords", "passage_keywords", "observations_fts"):
            store.run(f"INSERT INTO {table} ({table}) VALUES ('optimize')")
