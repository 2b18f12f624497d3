"""Finding the texts nearest in meaning: a coarse pass in memory, then exact cosines from the store."""

import copy
import threading
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from somtum.core.text import strings
from somtum.core.text.language import ENGLISH, language_of
from somtum.recall.embedding import packing
from somtum.recall.embedding.onnx_model import Model
from somtum.recall.embedding.packing import Vector
from somtum.store import metadata
from somtum.store.database import Store
from somtum.store.index.vectors import CORPORA, MEMORIES, PASSAGES, Corpus

_SPARE_ROWS = 1_000
# A store's centre counts for little until it has about this many texts, and is settled after that many.
_CENTRE_PRIOR, _CENTRE_SAMPLE = 50, 5_000
_SHORTLIST = 200
# The signs of a query's weakest dimensions are mostly noise.
_DIMENSIONS_COMPARED = 0.55

Docs = Sequence[int] | NDArray[np.intp]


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
        # Only the multilingual model's vectors say what language their text is in.
        self.not_english = np.zeros(0, np.bool_)

    def make_room(self, highest: int) -> None:
        if highest >= len(self.present):
            more = highest + _SPARE_ROWS - len(self.present)
            self.words = np.pad(self.words, ((0, 0), (0, more)))
            self.not_english = np.pad(self.not_english, (0, more))
            self.present = np.pad(self.present, (0, more))

    def add(self, docs: list[int], planes: NDArray[np.uint8]) -> None:
        self.words[:, docs], self.present[docs] = _as_words(planes[:, 0]).T, True

    def nearest(self, query: Vector, limit: int, among: Docs | None) -> list[int]:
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

    def language(self, corpus: Corpus, vector: bytes) -> str:
        if not self.model.files.is_multilingual:
            return ENGLISH
        return packing.label_of(vector, self.model.size, corpus.bits)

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
                    if self.model.files.is_multilingual:
                        for doc, vector in batch:
                            signs.not_english[doc] = self.language(corpus, vector) != ENGLISH
                    if self.count < _CENTRE_SAMPLE:
                        self._sum += packing.vectors_of(planes, self.model.size).sum(axis=0)
                        self.count += len(batch)
            signs.read_to = latest


class Cosines(NamedTuple):
    """Both are on the default model's scale."""

    plain: float
    # Measured from the store's centre.
    centred: float


class _Comparison:
    """One query and one store, as one model sees them."""

    def __init__(self, store: Store, index: _StoreIndex, query: Vector) -> None:
        self._store, self.index, self._query, self._centre = store, index, query, index.centre

    def shortlist(self, corpus: Corpus, limit: int, among: Docs | None) -> list[int]:
        signs = self.index.signs[corpus]
        wanted = max(_SHORTLIST, 3 * limit, len(signs.present) // 1_000)
        return signs.nearest(self._query - self._centre, wanted, among)

    def of(self, corpus: Corpus, docs: Sequence[int]) -> dict[int, tuple[Cosines, str]]:
        """Each text's cosines and language."""
        model = self.index.model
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
            doc: (cosines, self.index.language(corpus, vector))
            for (doc, vector), cosines in zip(
                rows, map(Cosines, plain, centred.tolist()), strict=True
            )
        }


class Closeness:
    """How near one query is to the texts of one store.

    The English model judges an English query with an English text, and the multilingual one the rest.
    """

    # Named here so that ranking by keywords alone need not import the stored vectors.
    MEMORIES, PASSAGES = MEMORIES, PASSAGES

    def __init__(
        self, language: str, english: _Comparison | None, multilingual: _Comparison | None
    ) -> None:
        self.language, self._english, self._multilingual = language, english, multilingual
        self._languages: dict[tuple[Corpus, int], str] = {}

    def nearest(self, corpus: Corpus, limit: int, among: Sequence[int] | None = None) -> list[int]:
        docs = self._english.shortlist(corpus, limit, among) if self._english else []
        if self._multilingual:
            allowed: Docs | None = among
            if self._english:
                others = np.flatnonzero(self._multilingual.index.signs[corpus].not_english)
                allowed = others if among is None else others[np.isin(others, among)]
            docs += self._multilingual.shortlist(corpus, limit, allowed)
        cosines = self.of(corpus, docs)
        return sorted(cosines, key=lambda doc: cosines[doc].centred, reverse=True)[:limit]

    def of(self, corpus: Corpus, docs: Sequence[int]) -> dict[int, Cosines]:
        """Texts without a vector are left out."""
        found = self._english.of(corpus, docs) if self._english else {}
        if self._multilingual:
            for doc, (cosines, language) in self._multilingual.of(corpus, docs).items():
                if not self._english or language != ENGLISH:
                    found[doc], self._languages[corpus, doc] = (cosines, language), language
        return {doc: cosines for doc, (cosines, _) in found.items()}

    def is_across(self, corpus: Corpus, doc: int) -> bool:
        """Whether a text that `of` gave is in another language, so that it cannot share the query's words."""
        return self._languages.get((corpus, doc), self.language) != self.language


class _Reader:
    """A loaded model, with an index of each store that it has been asked about."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._indexes: dict[str, _StoreIndex] = {}
        self._loading = threading.Lock()
        self._last: tuple[str, Vector] | None = None

    def _embed(self, words: str) -> Vector:
        last = self._last
        if last is None or last[0] != words:
            last = self._last = words, self._model.embed(strings.well_formed(words))
        return last[1]

    def load(self, store: Store) -> _StoreIndex:
        with self._loading:
            identity, index = metadata.IDENTITY.get(store), self._indexes.get(store.path)
            if index is None or index.identity != identity:
                index = self._indexes[store.path] = _StoreIndex(identity, self._model)
            index.catch_up(store)
            return index

    def compare(self, store: Store, words: str) -> _Comparison | None:
        index = self.load(store)
        return _Comparison(store, index, self._embed(words)) if index.count else None

    def sees_other_languages(self, store: Store) -> bool:
        return any(signs.not_english.any() for signs in self.load(store).signs.values())


class Meaning:
    """The loaded models."""

    def __init__(self, model: Model, multilingual: Model | None = None) -> None:
        self.model = model
        self._english = _Reader(model)
        self._multilingual = _Reader(multilingual) if multilingual else None
        self._tries_any_language = False

    def in_any_language(self) -> "Meaning":
        """For a search by meaning alone, where a poor answer is better than none."""
        willing = copy.copy(self)
        willing._tries_any_language = True
        return willing

    def load(self, store: Store) -> None:
        for reader in filter(None, (self._english, self._multilingual)):
            reader.load(store)

    def closeness(self, store: Store, words: str) -> Closeness | None:
        """None if no loaded model reads the words' language, and while the store has no vectors."""
        language, english, multilingual = language_of(words), None, None
        if self._multilingual and (
            language != ENGLISH or self._multilingual.sees_other_languages(store)
        ):
            multilingual = self._multilingual.compare(store, words)
        if language == ENGLISH or (self._tries_any_language and not multilingual):
            english = self._english.compare(store, words)
        return Closeness(language, english, multilingual) if english or multilingual else None
