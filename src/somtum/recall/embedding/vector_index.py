"""Finding the texts nearest in meaning: a coarse pass in memory, then exact cosines from the store."""

import threading
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from somtum.core.text import strings
from somtum.recall.embedding import packing
from somtum.recall.embedding.onnx_model import Model
from somtum.recall.embedding.packing import Vector
from somtum.store import metadata
from somtum.store.database import Store
from somtum.store.index.vectors import CORPORA, Corpus

_SPARE_ROWS = 1_000
# A store's centre counts for little until it has about this many texts, and is settled after that many.
_CENTRE_PRIOR, _CENTRE_SAMPLE = 50, 5_000
_SHORTLIST = 200
# The signs of a query's weakest dimensions are mostly noise.
_DIMENSIONS_COMPARED = 0.55


def _as_words(rows: NDArray[np.uint8]) -> NDArray[np.uint64]:
    """Rows of bytes, as rows of 64-bit words."""
    return np.pad(rows, ((0, 0), (0, -rows.shape[1] % 8))).view(np.uint64)


class _Signs:
    """The sign of each dimension of a corpus's vectors, by row. It may be outdated, so it only finds candidates."""

    def __init__(self, size: int) -> None:
        self.read_to = 0
        # A row for each word and a column for each text, so that a pass reads memory in order.
        self.words = np.zeros((-(-size // 64), 0), np.uint64)
        self.present = np.zeros(0, np.bool_)

    def make_room(self, highest: int) -> None:
        if highest >= len(self.present):
            more = highest + _SPARE_ROWS - len(self.present)
            self.words = np.pad(self.words, ((0, 0), (0, more)))
            self.present = np.pad(self.present, (0, more))

    def add(self, docs: list[int], planes: NDArray[np.uint8]) -> None:
        self.words[:, docs], self.present[docs] = _as_words(planes[:, 0]).T, True

    def nearest(self, query: Vector, limit: int, among: Sequence[int] | None) -> list[int]:
        words, allowed = self.words, self.present[: self.words.shape[1]]
        if among is not None:
            allowed = allowed & np.isin(np.arange(len(allowed)), among)
        if np.count_nonzero(allowed) <= limit:
            return list(map(int, np.flatnonzero(allowed)))
        strength = np.abs(query)
        is_strong = strength >= np.sort(strength)[-int(len(query) * _DIMENSIONS_COMPARED)]
        distances = np.zeros(len(allowed), np.uint16)
        for row, signs, strong in zip(
            words, *_as_words(np.packbits([query >= 0, is_strong], axis=1)), strict=True
        ):
            distances += np.bitwise_count((row[: len(allowed)] ^ signs) & strong)
        distances[~allowed] = len(query) + 1
        return list(map(int, np.argpartition(distances, limit)[:limit]))


class _StoreIndex:
    def __init__(self, identity: str, model: Model) -> None:
        self.identity, self.model = identity, model
        self.signs = {corpus: _Signs(model.size) for corpus in CORPORA}
        self._sum, self.count = np.zeros(model.size, np.float32), 0

    @property
    def centre(self) -> Vector:
        return self._sum / np.float32(self.count + _CENTRE_PRIOR)

    def catch_up(self, store: Store) -> None:
        for corpus, signs in self.signs.items():
            latest, highest = corpus.extent(store)
            if latest > signs.read_to:
                signs.make_room(highest)
                for batch in corpus.between(store, self.model.name, signs.read_to, latest):
                    planes = packing.planes_of(
                        [vector for _, vector in batch], self.model.size, corpus.bits
                    )
                    signs.add([doc for doc, _ in batch], planes)
                    if self.count < _CENTRE_SAMPLE:
                        self._sum += packing.vectors_of(planes, self.model.size).sum(axis=0)
                        self.count += len(batch)
            signs.read_to = latest


class Closeness:
    """How near one query is to the texts of one store."""

    def __init__(self, store: Store, index: _StoreIndex, query: Vector) -> None:
        self._store, self._index, self._query, self._centre = store, index, query, index.centre

    def nearest(self, corpus: Corpus, limit: int, among: Sequence[int] | None = None) -> list[int]:
        signs = self._index.signs[corpus]
        wanted = max(_SHORTLIST, 3 * limit, len(signs.present) // 1_000)
        cosines = self.of(corpus, signs.nearest(self._query - self._centre, wanted, among))
        return sorted(cosines, key=lambda doc: cosines[doc][1], reverse=True)[:limit]

    def of(self, corpus: Corpus, docs: Sequence[int]) -> dict[int, tuple[float, float]]:
        """Each text's cosine: plain, and measured from the store's centre."""
        model = self._index.model
        if not (rows := corpus.of(self._store, model.name, docs)):
            return {}
        found = packing.vectors_of(
            packing.planes_of([vector for _, vector in rows], model.size, corpus.bits), model.size
        )
        # What all of a project's texts share says nothing about any one of them.
        apart, query = found - self._centre, self._query - self._centre
        centred = apart @ query / (np.linalg.norm(apart, axis=1) * np.linalg.norm(query) + 1e-9)
        plain = map(model.on_default_scale, (found @ self._query).tolist())
        return {
            doc: pair
            for (doc, _), pair in zip(rows, zip(plain, centred.tolist(), strict=True), strict=True)
        }


class Meaning:
    """A loaded model, with an index of each store that it has been asked about."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._indexes: dict[str, _StoreIndex] = {}
        self._loading = threading.Lock()
        self._last: tuple[str, Vector] | None = None

    def embed(self, words: str) -> Vector:
        last = self._last
        if last is None or last[0] != words:
            last = self._last = words, self.model.embed(strings.well_formed(words))
        return last[1]

    def load(self, store: Store) -> _StoreIndex:
        with self._loading:
            identity, index = metadata.IDENTITY.get(store), self._indexes.get(store.path)
            if index is None or index.identity != identity:
                index = self._indexes[store.path] = _StoreIndex(identity, self.model)
            index.catch_up(store)
            return index

    def closeness(self, store: Store, words: str) -> Closeness | None:
        """None while the store has no vectors."""
        index = self.load(store)
        return Closeness(store, index, self.embed(words)) if index.count else None
