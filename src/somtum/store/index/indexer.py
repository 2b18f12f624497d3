"""Keeping the search index in step with the memories."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from somtum.core.records.memory import Memory
from somtum.core.text import tokenizer
from somtum.core.text.stemmer import stems
from somtum.store import metadata
from somtum.store.database import Store, marks
from somtum.store.index import passage_indexer, term_counts

_BATCH = 1_000
_FILES_INDEXED = 30


class Text(NamedTuple):
    """What is indexed of a memory."""

    title: str
    body: str
    files: Sequence[str]
    tags: Sequence[str]


def topic_key(memory: Memory | Text) -> str:
    """Equal for titles that differ only in wording, numbers or negation."""
    words = [word for word in tokenizer.words(memory.title) if not word.isdigit()]
    topic = " ".join(sorted(set(stems(words).values())))
    return "topic:" + hashlib.sha256(topic.encode()).hexdigest()[:16]


def _words(memory: Memory | Text) -> list[list[str]]:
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


def indexed_texts(memories: Iterable[Memory | Text]) -> list[tuple[str, ...]]:
    """For each memory, the stems of its title and tags, of its body, and of its paths."""
    words = list(map(_words, memories))
    stem = stems(set(chain.from_iterable(chain.from_iterable(words)))).__getitem__
    return [tuple([" ".join(map(stem, column)) for column in columns]) for columns in words]


def index_changes(store: Store) -> None:
    """Index whatever changed. Runs inside the transaction that changed it."""
    counts: Counter[str] = Counter()
    while docs := store.column("SELECT doc FROM unindexed ORDER BY doc LIMIT ?", _BATCH):
        _reindex(store, docs, counts)
        store.run("DELETE FROM unindexed WHERE doc <= ?", docs[-1])
    if counts:
        term_counts.change(store, "docs", counts)
    passage_indexer.index_new(store)


def _texts_of(store: Store, docs: list[int]) -> dict[int, Text]:
    """Forgotten memories aside."""
    rows = store.rows(
        "SELECT rowid, title, body, files, tags FROM observations"
        f" WHERE rowid IN ({marks(docs)}) AND +deleted_at IS NULL",
        *docs,
    )
    return {
        doc: Text(title, body, _listed(files), _listed(tags))
        for doc, title, body, files, tags in rows
    }


def _listed(column: str | None) -> Sequence[str]:
    return json.loads(column) if column and column != "[]" else ()


def _reindex(store: Store, docs: list[int], counts: Counter[str]) -> None:
    """Adds to `counts` the change in how many memories hold each term."""
    current = _texts_of(store, docs)
    new = dict(zip(current, indexed_texts(current.values()), strict=True))
    old = {
        row[0]: row[1:]
        for row in store.rows(
            f"SELECT rowid, * FROM keywords WHERE rowid IN ({marks(docs)})", *docs
        )
    }
    removed = [doc for doc in old if old[doc] != new.get(doc)]
    added = [doc for doc in new if new[doc] != old.get(doc)]
    before = [" ".join(old[doc]).split() for doc in removed]
    after = [" ".join(new[doc]).split() for doc in added]
    counts.subtract(chain.from_iterable(map(set, before)))
    counts.update(chain.from_iterable(map(set, after)))
    for sql in ("DELETE FROM keywords WHERE rowid = ?", "DELETE FROM vectors WHERE doc = ?"):
        store.run_many(sql, [(doc,) for doc in removed])
    store.run_many(
        "INSERT INTO keywords (rowid, head, body, paths) VALUES (?, ?, ?, ?)",
        [(doc, *new[doc]) for doc in added],
    )
    metadata.INDEXED_DOCS.add(store, len(new) - len(old))
    metadata.INDEXED_TERMS.add(store, sum(map(len, after)) - sum(map(len, before)))
    store.run(f"DELETE FROM lookups WHERE doc IN ({marks(docs)})", *docs)
    store.run_many(
        "INSERT OR IGNORE INTO lookups VALUES (?, ?)",
        [
            (key, doc)
            for doc, text in current.items()
            for key in (topic_key(text), *(f"file:{file}" for file in text.files))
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


def compact(store: Store) -> None:
    """Merge each keyword index into one piece, which makes it smaller and faster."""
    with store.writing():
        for table in ("keywords", "passage_keywords"):
            store.run(f"INSERT INTO {table} ({table}) VALUES ('optimize')")
