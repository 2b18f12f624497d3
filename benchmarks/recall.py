"""Recall quality on the public sets: `python benchmarks/recall.py`.

Stores are filled by `somtum import` and `somtum reindex`. Prompts go to the one function that
handles a hook on both transports, with the model (resident) and without it (command).
"""

import json
import random
import re
import sqlite3
from collections import defaultdict
from contextlib import closing, contextmanager
from statistics import mean
from types import SimpleNamespace

from common import import_records, rows, shared, somtum, table, throw_away_home

from somtum.app import memories
from somtum.core.ids import stable_id
from somtum.core.project import locate
from somtum.hooks.dispatcher import handle
from somtum.recall.embedding import model_files
from somtum.recall.embedding.embedder import embed_lacking
from somtum.recall.embedding.onnx_model import Model
from somtum.recall.embedding.vector_index import Meaning
from somtum.recall.memory_corpus import Memories
from somtum.recall.search import search
from somtum.store.index.vectors import MEMORIES
from somtum.store.workspace import Workspace

SETS = ("swe-fixes", "bug-duplicates", "locomo", "xquad-en", "xquad-th", "xquad-zh", "jsquad-ja")
# Prompts of the first, asked of the second's store. The xquad sets are translations of each other.
STRANGERS = (
    ("xquad-th", "jsquad-ja"),
    ("xquad-zh", "jsquad-ja"),
    ("jsquad-ja", "xquad-zh"),
    ("xquad-th", "swe-fixes"),
)
TRANSPORTS = ("resident", "command")
SAMPLE = 120


class Store:
    def __init__(self, folder, memories, meaning=None):
        self.folder, self.memories, self.meaning = folder, memories, meaning
        self.ids = {memory["key"]: stable_id(0, memory["key"]) for memory in memories}
        if not folder.exists():
            import_records(
                folder,
                ({**memory, "id": self.ids[memory["key"]], "kind": "other"} for memory in memories),
            )
            somtum(folder, "reindex")
        self.workspace = Workspace(locate(str(folder)))
        self.meaning = meaning or Meaning(
            Model(model_files.all_available(self.workspace.settings)[0])
        )

    def injected(self, prompt, transport):
        resident = (
            SimpleNamespace(connections={}, meaning=lambda *_: self.meaning)
            if transport == "resident"
            else None
        )
        output = handle("pre_prompt", lambda: {"prompt": prompt, "cwd": str(self.folder)}, resident)
        return json.loads(output)["hookSpecificOutput"]["additionalContext"] if output else ""

    def injects_right(self, query, transport):
        context = self.injected(query["query"], transport)
        return any(f"[{self.ids[key][-8:]} " in context for key in query["relevant"])

    def finds(self, query, strategy):
        meaning = None if strategy == "bm25" else self.meaning
        hits = search(
            self.workspace,
            Memories(self.workspace.project, self.workspace.stores),
            query["query"],
            limit=5,
            strategy=strategy,
            meaning=meaning,
        ).hits
        return not {hit.item.id for hit in hits}.isdisjoint(
            self.ids[key] for key in query["relevant"]
        )

    @contextmanager
    def without_the_answer(self, query):
        right = [memories.find(self.workspace, self.ids[key]) for key in query["relevant"]]
        for memory in right:
            memories.forget(self.workspace, memory)
        yield
        for memory in right:
            memories.restore(self.workspace, memory)
        embed_lacking(self.workspace.store, MEMORIES, self.meaning.model)

    def speaks_without_the_answer(self, query):
        with self.without_the_answer(query):
            return [bool(self.injected(query["query"], transport)) for transport in TRANSPORTS]

    def plain_bm25_finds(self, queries):
        with closing(sqlite3.connect(":memory:")) as db:
            db.execute(
                "CREATE VIRTUAL TABLE t USING fts5 (key UNINDEXED, title, body, tokenize = 'porter unicode61')"
            )
            db.executemany("INSERT INTO t VALUES (:key, :title, :body)", self.memories)
            for query in queries:
                words = " OR ".join(
                    f'"{word}"' for word in set(re.findall(r"[^\W_]+", query["query"].lower()))
                )
                top = db.execute(
                    "SELECT key FROM t WHERE t MATCH ? ORDER BY rank LIMIT 5", (words,)
                )
                yield any(key in query["relevant"] for (key,) in top)


def load(home, name):
    """Each group's store, and each query with its store."""
    groups = defaultdict(list)
    for memory in rows(shared("recall", name, "memories.jsonl")):
        groups[memory["group"]].append(memory)
    stores = {
        group: Store(home / f"{name}-{at}", memories)
        for at, (group, memories) in enumerate(groups.items())
    }
    return list(stores.values()), [
        (stores[query["group"]], query) for query in rows(shared("recall", name, "queries.jsonl"))
    ]


def quality(stores, asked):
    asked = [(store, query) for store, query in asked if query["relevant"]]
    plain = [
        found
        for store in stores
        for found in store.plain_bm25_finds(query for its, query in asked if its is store)
    ]
    sample = random.Random(0).sample(asked, min(SAMPLE, len(asked)))
    spoke = [store.speaks_without_the_answer(query) for store, query in sample]
    return [
        mean(map(float, plain)),
        *(
            mean(float(store.finds(query, strategy)) for store, query in asked)
            for strategy in ("bm25", "hybrid")
        ),
        *(
            mean(float(store.injects_right(query, transport)) for store, query in asked)
            for transport in TRANSPORTS
        ),
        *(mean(map(float, column)) for column in zip(*spoke, strict=True)),
    ]


def speaking(label, asked):
    return [
        label,
        len(asked),
        *(
            mean(float(bool(store.injected(query["query"], transport))) for store, query in asked)
            for transport in TRANSPORTS
        ),
    ]


def small_stores(home, name, stores, asked):
    """Four stores of five memories, each with prompts whose own memories are not among the five."""
    chance, pairs = random.Random(1), []
    for number in range(4):
        source = stores[number % len(stores)]
        small = Store(
            home / f"small-{name}-{number}", chance.sample(source.memories, 5), source.meaning
        )
        # Prompts about the same article as one of the five are not irrelevant.
        titles = {memory["title"] for memory in small.memories}
        alike = {memory["key"] for memory in source.memories if memory["title"] in titles}
        others = [query for _, query in asked if alike.isdisjoint(query["relevant"])]
        pairs += [(small, query) for query in chance.sample(others, min(len(others), 100))]
    return pairs


def main():
    shared("recall")
    with throw_away_home() as home:
        sets = {name: load(home, name) for name in SETS}
        measures = (
            "Recall@5, plain BM25",
            "Recall@5, keywords",
            "Recall@5, hybrid",
            *(f"Right memory injected, {transport}" for transport in TRANSPORTS),
            *(f"Speaks with the right memory removed, {transport}" for transport in TRANSPORTS),
        )
        table(["", *SETS], zip(measures, *(quality(*sets[name]) for name in SETS), strict=True))
        negatives = [
            (store, query) for store, query in sets["swe-fixes"][1] if not query["relevant"]
        ]
        lines = [speaking("swe-fixes, all irrelevant prompts", negatives)]
        for category in sorted({query["category"] for _, query in negatives}):
            lines.append(
                speaking(
                    f"of those, {category}",
                    [pair for pair in negatives if pair[1]["category"] == category],
                )
            )
        for prompts, store in STRANGERS:
            lines.append(
                speaking(
                    f"{prompts} asked of {store}",
                    [(sets[store][0][0], query) for _, query in sets[prompts][1]],
                )
            )
        lines.append(
            speaking(
                "5 of swe-fixes, its irrelevant prompts",
                small_stores(home, "swe-fixes", sets["swe-fixes"][0], negatives),
            )
        )
        for name in SETS[3:]:
            lines.append(
                speaking(f"5 of {name}, its other prompts", small_stores(home, name, *sets[name]))
            )
        table(["Any injection", "prompts", *TRANSPORTS], lines)


if __name__ == "__main__":
    main()
