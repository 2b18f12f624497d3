"""Giving stored memories and passages their vectors."""

from collections.abc import Callable, Sequence

from somtum.capture import passage_content
from somtum.core.journal import Passage
from somtum.core.progress import Advance, no_progress
from somtum.recall.embedding import packing
from somtum.recall.embedding.onnx_model import Model
from somtum.store import memory_reader
from somtum.store.database import Store
from somtum.store.index import vectors
from somtum.store.index.vectors import Corpus
from somtum.store.journal import commits, passages

_BATCH = 50


def _is_wanted(passage: Passage, commits_since: int) -> bool:
    if passage.turn.commit:
        return passage.place < 2 and not passage.is_muted and passage.created_at >= commits_since
    return passage_content.has_content(passage)


def _texts(store: Store, corpus: Corpus, docs: Sequence[int]) -> dict[int, str]:
    """What stands for each text. It is empty where nobody would look for it by meaning."""
    if corpus is vectors.PASSAGES:
        found = passages.in_order(store, docs)
        since = commits.recent_since(store) if any(each.turn.commit for each in found) else 0
        return {each.doc: each.text if _is_wanted(each, since) else "" for each in found}
    return {
        doc: "\n".join([memory.title, *memory.files[:3], memory.body])
        for doc, memory in memory_reader.by_doc(store, docs).items()
        if memory.deleted_at is None
    }


def _embed_batch(store: Store, corpus: Corpus, model: Model, docs: Sequence[int]) -> None:
    texts = _texts(store, corpus, docs)
    made = {
        doc: packing.pack(model.embed(text), corpus.bits) + model.label(text) if text else b""
        for doc, text in texts.items()
    }
    with store.writing():
        # A text may have been edited or purged while the model ran.
        unchanged = (
            doc for doc, text in _texts(store, corpus, docs).items() if texts.get(doc) == text
        )
        corpus.save(store, model.name, {doc: made[doc] for doc in unchanged})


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
