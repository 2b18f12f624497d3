"""Finding the texts nearest in meaning: a coarse pass in memory, then exact cosines from the store."""

import copy
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from somtum.core.text import strings
from somtum.core.text.language import ENGLISH, language_of
from somtum.recall.embedding import packing
from somtum.recall.embedding.binary_index import Docs, Signs
from somtum.recall.embedding.onnx_model import Model
from somtum.recall.embedding.packing import Vector
from somtum.recall.nearness import Closeness
from somtum.store import metadata
from somtum.store.database import Store
from somtum.store.index.vectors import CORPORA, MEMORIES, PASSAGES, Corpus

# A store's centre counts for little until it has about this many texts, and is settled after that many.
_CENTRE_PRIOR, _CENTRE_SAMPLE = 50, 5_000
# The coarse pass hands on this many texts for each that is wanted.
_SHORTLIST_FACTOR = 2
_CORPUS_NAMED = {"memories": MEMORIES, "passages": PASSAGES}

# Rows, their stored vectors, and those as planes.
_Batch = tuple[list[int], list[bytes], NDArray[np.uint8]]
# Each search asks several times about one query.
_language_of = lru_cache(maxsize=1)(language_of)


class _StoreIndex:
    def __init__(self, identity: str, model: Model) -> None:
        self.identity, self.model = identity, model
        self.signs = {corpus: Signs(model.size) for corpus in CORPORA}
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
                self._add_to_centre(store, corpus, latest)
                self._read(store, corpus, latest, highest)

    def _unread(self, store: Store, corpus: Corpus, latest: int) -> Iterator[_Batch]:
        for batch in corpus.between(store, self.model.name, self.signs[corpus].read_to, latest):
            stored = [vector for _, vector in batch]
            planes = packing.planes_of(stored, self.model.size, corpus.bits)
            yield [doc for doc, _ in batch], stored, planes

    def _add_to_centre(self, store: Store, corpus: Corpus, latest: int) -> None:
        batches = self._unread(store, corpus, latest)
        while self.count < _CENTRE_SAMPLE and (batch := next(batches, None)):
            docs, _, planes = batch
            self._sum += packing.vectors_of(planes, self.model.size).sum(axis=0)
            self.count += len(docs)

    def _read(self, store: Store, corpus: Corpus, latest: int, highest: int) -> None:
        signs = self.signs[corpus]
        signs.make_room(highest)
        for docs, stored, planes in self._unread(store, corpus, latest):
            signs.add(docs, planes)
            if self.model.files.is_multilingual:
                signs.not_english[docs] = [self.language(corpus, v) != ENGLISH for v in stored]
        signs.read_to = max(signs.read_to, latest)


# The plain cosine, on the default model's scale, and the one measured from the store's centre.
Cosines = tuple[float, float]


class _Comparison:
    """One query and one store, as one model sees them."""

    def __init__(self, store: Store, index: _StoreIndex, query: Future[Vector]) -> None:
        self._store, self.index, self._query, self._centre = store, index, query, index.centre

    def shortlist(self, corpus: Corpus, limit: int, among: Docs | None) -> list[int]:
        centred = self._query.result() - self._centre
        return self.index.signs[corpus].nearest(centred, _SHORTLIST_FACTOR * limit, among)

    def of(self, corpus: Corpus, docs: Sequence[int]) -> tuple[dict[int, Cosines], dict[int, str]]:
        """Each text's cosines; and its language, if the model reads several."""
        model = self.index.model
        if not (stored := dict(corpus.of(self._store, model.name, docs))):
            return {}, {}
        planes = packing.planes_of(list(stored.values()), model.size, corpus.bits)
        found = packing.vectors_of(planes, model.size)
        query = self._query.result()
        plain = map(model.on_default_scale, (found @ query).tolist())
        # What all of a project's texts share says nothing about any one of them.
        found -= self._centre
        query = query - self._centre
        lengths = np.sqrt(np.vecdot(found, found) * (query @ query))
        centred = (found @ query / (lengths + 1e-9)).tolist()
        labelled = stored.items() if model.files.is_multilingual else ()
        languages = {doc: self.index.language(corpus, vector) for doc, vector in labelled}
        return dict(zip(stored, zip(plain, centred, strict=True), strict=True)), languages


class _Comparisons:
    """How near one query is to the texts of one store.

    The English model judges an English query with an English text, and the multilingual one the rest.
    """

    def __init__(
        self, language: str, english: _Comparison | None, multilingual: _Comparison | None
    ) -> None:
        self.language, self._english, self._multilingual = language, english, multilingual

    def _shortlist(self, corpus: Corpus, limit: int, among: Sequence[int] | None) -> list[int]:
        docs = self._english.shortlist(corpus, limit, among) if self._english else []
        if self._multilingual:
            allowed: Docs | None = among
            if self._english:
                others = np.flatnonzero(self._multilingual.index.signs[corpus].not_english)
                allowed = others if among is None else others[np.isin(others, among)]
            docs += self._multilingual.shortlist(corpus, limit, allowed)
        return docs

    def _measure(self, corpus: Corpus, docs: Sequence[int]) -> dict[int, Closeness]:
        """Texts without a vector are left out."""
        english = self._english.of(corpus, docs)[0] if self._english else {}
        found = {doc: (*cosines, False) for doc, cosines in english.items()}
        if self._multilingual:
            cosines, languages = self._multilingual.of(corpus, docs)
            for doc, language in languages.items():
                if not self._english or language != ENGLISH:
                    found[doc] = (*cosines[doc], language != self.language)
        return found

    def nearest(
        self, corpus: Corpus, limit: int, among: Sequence[int] | None, also: Sequence[int]
    ) -> dict[int, Closeness]:
        found = self._measure(corpus, sorted({*self._shortlist(corpus, limit, among), *also}))
        best = sorted(found, key=lambda doc: found[doc][1], reverse=True)[:limit]
        return {doc: found[doc] for doc in (*best, *also) if doc in found}


class _Reader:
    """A loaded model, with an index of each store that it has been asked about."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._indexes: dict[str, _StoreIndex] = {}
        self._loading = threading.Lock()
        self._thread = ThreadPoolExecutor(1)
        self._last: tuple[str, Future[Vector]] | None = None

    def embed(self, words: str) -> Future[Vector]:
        """In a thread, since the runtime lets Python go on with the search by words meanwhile."""
        last = self._last
        if last is None or last[0] != words:
            vector = self._thread.submit(self._model.embed_query, strings.well_formed(words))
            last = self._last = words, vector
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
        return _Comparison(store, index, self.embed(words)) if index.count else None

    def sees_other_languages(self, store: Store) -> bool:
        return any(signs.not_english.any() for signs in self.load(store).signs.values())


class Meaning:
    """The loaded models. `Nearness` says what its methods give."""

    def __init__(self, model: Model, multilingual: Model | None = None) -> None:
        self.model = model
        self._english = _Reader(model)
        self._multilingual = _Reader(multilingual) if multilingual else None
        self._tries_any_language = False

    def in_any_language(self) -> "Meaning":
        willing = copy.copy(self)
        willing._tries_any_language = True
        return willing

    def load(self, store: Store) -> None:
        for reader in filter(None, (self._english, self._multilingual)):
            reader.load(store)

    def start_reading(self, words: str) -> None:
        reader = self._english if _language_of(words) == ENGLISH else self._multilingual
        if reader:
            reader.embed(words)

    def nearest(
        self,
        store: Store,
        corpus: str,
        words: str,
        limit: int,
        among: Sequence[int] | None = None,
        also: Sequence[int] = (),
    ) -> dict[int, Closeness]:
        language, english, multilingual = _language_of(words), None, None
        if self._multilingual and (
            language != ENGLISH or self._multilingual.sees_other_languages(store)
        ):
            multilingual = self._multilingual.compare(store, words)
        if language == ENGLISH or (self._tries_any_language and not multilingual):
            english = self._english.compare(store, words)
        comparisons = _Comparisons(language, english, multilingual)
        return comparisons.nearest(_CORPUS_NAMED[corpus], limit, among, also)

    def likeness(self, one: str, other: str) -> float:
        return self.model.on_default_scale(float(self.model.embed(one) @ self.model.embed(other)))
