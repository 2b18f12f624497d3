"""Giving stored memories and passages their vectors."""

from collections import Counter
from collections.abc import Callable, Sequence

from somtum.core.progress import Advance, no_progress
from somtum.core.records.journal import Passage
from somtum.recall.embedding import packing
from somtum.recall.embedding.onnx_model import Model
from somtum.store import memory_reader
from somtum.store.database import Store
from somtum.store.index import vectors
from somtum.store.index.vectors import Corpus
from somtum.store.journal import commits, passages, turns
from somtum.turns import passage_content

_BATCH = 50
# How many passages of each kind, in one turn. `prose` is what the agent said between its steps.
_EMBEDDED = {"prompt": 2, "choice": 2, "prose": 2, "answer": 2, "plan": 2, "git": 2}
_EMBEDDED |= {"commit": 1, "error": 1, "report": 1}


def _wanted(store: Store, found: list[Passage]) -> set[int]:
    """The rest, such as commands and the bulk of a long report, is found by its words alone."""
    since = commits.recent_since(store) if any(each.turn.commit for each in found) else 0
    taken: Counter[tuple[int, str]] = Counter()
    docs = set()
    said = passages.of_turns(store, list({one.turn.key: one.turn for one in found}.values()))
    # Of remarks between steps, the last hold what was found.
    remarks = [each for each in said if each.kind == "prose" and not each.is_answer]
    for each in [
        *reversed(remarks),
        *(one for one in said if one.kind != "prose" or one.is_answer),
    ]:
        role = "answer" if each.is_answer else each.kind
        is_due = taken[each.turn.key, role] < _EMBEDDED.get(role, 0)
        is_old_commit = each.turn.commit and (each.is_muted or each.created_at < since)
        if is_due and not is_old_commit and passage_content.has_content(each):
            taken[each.turn.key, role] += 1
            docs.add(each.doc)
    return docs


def _texts(store: Store, corpus: Corpus, docs: Sequence[int]) -> dict[int, str]:
    """What stands for each text. It is empty where nobody would look for it by meaning."""
    if corpus is vectors.PASSAGES:
        wanted = _wanted(store, found := passages.in_order(store, docs))
        return {each.doc: each.text if each.doc in wanted else "" for each in found}
    kept = {
        doc: each
        for doc, each in memory_reader.by_doc(store, docs).items()
        if each.deleted_at is None
    }
    quoting = turns.in_journal(
        store, [each.id for each in kept.values() if each.extent and not each.edited_at]
    )
    # The body of one that only quotes its turn is embedded there.
    return {
        doc: "\n".join(
            [each.title, *each.files[:3], "" if each.id in quoting else each.body]
        ).strip()
        for doc, each in kept.items()
    }


def _embed_batch(store: Store, corpus: Corpus, model: Model, docs: Sequence[int]) -> None:
    version, texts = store.data_version, _texts(store, corpus, docs)
    made = {
        doc: packing.pack(model.embed(text), corpus.bits) + model.label(text) if text else b""
        for doc, text in texts.items()
    }
    with store.writing():
        # Another process may have edited or purged a text while the model ran.
        now = texts if store.data_version == version else _texts(store, corpus, docs)
        corpus.save(
            store, model.name, {doc: made[doc] for doc in now if texts.get(doc) == now[doc]}
        )


def embed_lacking(
    store: Store,
    corpus: Corpus,
    model: Model,
    most: int = 2**62,
    advance: Advance = no_progress,
    must_stop: Callable[[], bool] | None = None,
) -> int:
    """Newest first. Each batch is saved by itself, so a kill loses little."""
    done, before = 0, 2**62
    while done < most and (
        docs := corpus.lacking(store, model.name, min(_BATCH, most - done), before)
    ):
        _embed_batch(store, corpus, model, docs)
        done, before = done + len(docs), docs[-1]
        advance(len(docs))
        if must_stop and must_stop():
            break
    return done
