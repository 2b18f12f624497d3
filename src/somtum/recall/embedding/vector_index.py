"""Embedding memories, and finding the nearest ones with a plain scan."""

import threading
from collections.abc import Sequence

import numpy as np

from somtum.core.memory import Memory
from somtum.core.progress import Advance, no_progress
from somtum.core.text import strings
from somtum.recall.embedding.onnx_model import Model, Vector
from somtum.store import memory_reader, metadata
from somtum.store.database import Store
from somtum.store.index import vectors

_BATCH = 50
_SPARE_ROWS = 1_000
# A store's centre counts for little until it has about this many memories.
_CENTRE_PRIOR = 50
_STORED = np.dtype("<f2")


def _text_of(memory: Memory) -> str:
    return "\n".join([memory.title, *memory.files[:3], memory.body])


def embed_lacking(
    store: Store, model: Model, most: int = 2**62, advance: Advance = no_progress
) -> int:
    done, before = 0, 2**62
    while done < most and (
        docs := vectors.lacking(store, model.name, min(_BATCH, most - done), before)
    ):
        texts = {doc: _text_of(memory) for doc, memory in memory_reader.by_doc(store, docs).items()}
        found = {doc: model.embed(words).astype(_STORED).tobytes() for doc, words in texts.items()}
        with store.writing():
            # A memory may have been edited or purged while the model ran.
            for doc, memory in memory_reader.by_doc(store, docs).items():
                if texts.get(doc) == _text_of(memory) and memory.deleted_at is None:
                    vectors.save(store, doc, model.name, found[doc])
        done, before = done + len(docs), docs[-1]
        advance(len(docs))
    return done


def _unpacked(rows: Sequence[tuple[int, bytes]]) -> tuple[list[int], Vector]:
    packed = np.frombuffer(b"".join(vector for _, vector in rows), _STORED)
    return [doc for doc, _ in rows], packed.reshape(len(rows), -1).astype(np.float32)


class _Matrix:
    """One store's vectors by row number. It may hold outdated ones, so it only finds candidates."""

    def __init__(self, identity: str, size: int) -> None:
        self.identity, self.read_to = identity, 0
        self.rows: Vector = np.zeros((0, size), np.float32)
        self.centre: Vector = np.zeros(size, np.float32)
        self._sum, self._count = self.centre.copy(), 0

    def catch_up(self, store: Store, model: str, latest: int, highest: int) -> None:
        if highest >= len(self.rows):
            grown = np.zeros((highest + _SPARE_ROWS, len(self.centre)), np.float32)
            grown[: len(self.rows)] = self.rows
            self.rows = grown
        for batch in vectors.between(store, model, self.read_to, latest):
            docs, found = _unpacked(batch)
            self._count += int((~self.rows[docs].any(axis=1)).sum())
            self._sum += (found - self.rows[docs]).sum(axis=0)
            self.rows[docs] = found
        self.centre, self.read_to = self._sum / np.float32(self._count + _CENTRE_PRIOR), latest


class Closeness:
    def __init__(self, store: Store, model: Model, matrix: _Matrix, query: Vector) -> None:
        self.store, self.model, self.matrix, self.query = store, model, matrix, query

    def nearest(self, limit: int, among: Sequence[int] | None) -> list[int]:
        scores = self.matrix.rows @ (self.query - self.matrix.centre)
        docs = np.flatnonzero(scores) if among is None else np.array(among, dtype=np.int64)
        docs = docs[docs < len(scores)]
        if len(docs) > limit:
            docs = docs[np.argpartition(scores[docs], -limit)[-limit:]]
        return [int(doc) for doc in docs]

    def of(self, docs: Sequence[int]) -> dict[int, tuple[float, float]]:
        """Each memory's cosine: plain, and measured from the store's centre."""
        if not (rows := vectors.of(self.store, self.model.name, docs)):
            return {}
        held, found = _unpacked(rows)
        # What all of a project's memories share says nothing about any one of them.
        apart, query = found - self.matrix.centre, self.query - self.matrix.centre
        centred = apart @ query / (np.linalg.norm(apart, axis=1) * np.linalg.norm(query) + 1e-9)
        plain = map(self.model.on_default_scale, (found @ self.query).tolist())
        return dict(zip(held, zip(plain, centred.tolist(), strict=True), strict=True))


class Meaning:
    """A loaded model, with the vectors of the stores that it has been asked about."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._matrices: dict[str, _Matrix] = {}
        self._loading = threading.Lock()
        self._last: tuple[str, Vector] | None = None

    def embed(self, words: str) -> Vector:
        last = self._last
        if last is None or last[0] != words:
            last = self._last = words, self.model.embed(strings.well_formed(words))
        return last[1]

    def load(self, store: Store) -> _Matrix:
        with self._loading:
            return self._caught_up(store)

    def _caught_up(self, store: Store) -> _Matrix:
        identity, (latest, highest) = metadata.IDENTITY.get(store), vectors.extent(store)
        matrix = self._matrices.get(store.path)
        if matrix is None or matrix.identity != identity:
            matrix = self._matrices[store.path] = _Matrix(identity, self.model.size)
        if latest < matrix.read_to:
            matrix.read_to = latest
        if latest > matrix.read_to:
            matrix.catch_up(store, self.model.name, latest, highest)
        return matrix

    def closeness(self, store: Store, words: str) -> Closeness | None:
        matrix = self.load(store)
        return Closeness(store, self.model, matrix, self.embed(words)) if matrix.read_to else None
