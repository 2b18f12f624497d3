"""Recall@5 across languages, on a sample of XQuAD: python benchmarks/languages.py [QUESTIONS]"""

import sys

from common import import_records, rows, shared, somtum, table, throw_away_home

from somtum.app.runtime import embeddings
from somtum.core.ids import stable_id
from somtum.core.project import locate
from somtum.recall.embedding.vector_index import Meaning
from somtum.recall.memory_corpus import Memories
from somtum.recall.search import search
from somtum.store.workspace import Workspace

# The languages of each store's paragraphs, in turn; and those that it is asked in.
STORES = {("en",): ("en", "th", "zh"), ("th",): ("th", "en"), ("en", "th"): ("en", "th")}


def xquad(language, name):
    return rows(shared("recall", f"xquad-{language}", f"{name}.jsonl"))


def id_of(key):
    """The same for a paragraph in every language."""
    return stable_id(0, key.partition("-")[2])


def build(folder, languages):
    translations = zip(*(xquad(language, "memories") for language in languages), strict=True)
    chosen = (each[at % len(each)] for at, each in enumerate(translations))
    import_records(folder, ({**each, "id": id_of(each["key"]), "kind": "other"} for each in chosen))
    somtum(folder, "config", "set", "retrieval.embeddings.multilingual", "true")
    somtum(folder, "reindex")
    return Workspace(locate(str(folder)))


def finds(workspace, question, meaning):
    hits = search(
        workspace,
        Memories(workspace.project, workspace.stores),
        question["query"],
        limit=5,
        meaning=meaning,
    ).hits
    return id_of(question["relevant"][0]) in {hit.item.id for hit in hits}


def main(most=204):
    lines = []
    with throw_away_home() as home:
        for stored, asked in STORES.items():
            workspace = build(home / "-".join(stored), stored)
            english, multilingual = embeddings.installed_models(workspace)
            for language in asked:
                questions = xquad(language, "queries")
                questions = questions[:: max(len(questions) // most, 1)]
                recalls = (
                    sum(finds(workspace, each, meaning) for each in questions) / len(questions)
                    for meaning in (Meaning(english), Meaning(english, multilingual))
                )
                lines.append((language, " and ".join(stored), len(questions), *recalls))
    table(("asked in", "stored in", "questions", "default", "multilingual"), lines)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
