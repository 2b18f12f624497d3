"""Stored vectors, of memories and of passages. The index drops one when its text changes or goes."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from somtum.store import metadata
from somtum.store.database import Store, marks

_NO_LIMIT = 2**62


class Corpus(ABC):
    """One kind of text. `doc` is a text's row, and `seq` numbers vectors as they were stored."""

    table: str
    # Of each dimension. It is part of the format.
    bits: int

    @abstractmethod
    def _model_key(self, store: Store, model: str) -> str | int:
        """What stands for a model in the table."""

    @abstractmethod
    def _lacking(self, store: Store, model: str) -> tuple[str, tuple[object, ...]]:
        """The SQL, from FROM on, for the texts without a vector; and its parameters."""

    def lacking(self, store: Store, model: str, limit: int, before: int = _NO_LIMIT) -> list[int]:
        """Newest first, since those are wanted soonest."""
        source, parameters = self._lacking(store, model)
        sql = f"SELECT rowid {source} AND rowid < ? ORDER BY rowid DESC LIMIT ?"
        return store.column(sql, *parameters, before, limit)

    def count_lacking(self, store: Store, model: str) -> int:
        source, parameters = self._lacking(store, model)
        return int(store.value(f"SELECT count(*) {source}", *parameters))

    def save(self, store: Store, model: str, vectors: Mapping[int, bytes]) -> None:
        """An empty vector marks a text that is not worth embedding."""
        key = self._model_key(store, model)
        store.run_many(
            f"INSERT OR IGNORE INTO {self.table} (doc, model, vector) VALUES (?, ?, ?)",
            [(doc, key, vector) for doc, vector in vectors.items()],
        )

    def extent(self, store: Store) -> tuple[int, int]:
        """The latest vector's number, and the highest row that has one."""
        sql = f"SELECT (SELECT max(seq) FROM {self.table}), (SELECT max(doc) FROM {self.table})"
        seq, doc = store.rows(sql)[0]
        return seq or 0, doc or 0

    def between(
        self, store: Store, model: str, after: int, last: int
    ) -> Iterator[list[tuple[int, bytes]]]:
        sql = f"SELECT doc, vector FROM {self.table} WHERE seq > ? AND seq <= ? AND +model = ? AND vector != x''"
        rows = store.stream(sql, after, last, self._model_key(store, model))
        return iter(lambda: list(islice(rows, 1_000)), [])

    def of(self, store: Store, model: str, docs: Sequence[int]) -> list[tuple[int, bytes]]:
        sql = f"SELECT doc, vector FROM {self.table} WHERE doc IN ({marks(docs)}) AND model = ? AND vector != x''"
        return store.rows(sql, *docs, self._model_key(store, model))


class _Memories(Corpus):
    table, bits = "vectors", 4

    def _model_key(self, store: Store, model: str) -> str:
        return model

    def _lacking(self, store: Store, model: str) -> tuple[str, tuple[object, ...]]:
        has_one = "SELECT 1 FROM vectors WHERE doc = observations.rowid AND model = ?"
        return f"FROM observations WHERE +deleted_at IS NULL AND NOT EXISTS ({has_one})", (model,)


class _Passages(Corpus):
    table, bits = "passage_vectors", 2

    def _model_key(self, store: Store, model: str) -> int:
        return metadata.model_number(model).get(store)

    def _lacking(self, store: Store, model: str) -> tuple[str, tuple[object, ...]]:
        has_one = "SELECT 1 FROM passage_vectors WHERE doc = passages.doc AND model = ?"
        parameters = metadata.embedded_to(model).get(store), self._model_key(store, model)
        return f"FROM passages WHERE doc > ? AND NOT EXISTS ({has_one})", parameters

    def save(self, store: Store, model: str, vectors: Mapping[int, bytes]) -> None:
        if not self._model_key(store, model):
            metadata.MODELS_SEEN.add(store, 1)
            metadata.model_number(model).set(store, metadata.MODELS_SEEN.get(store))
        super().save(store, model, vectors)
        if not self.lacking(store, model, 1, min(vectors, default=_NO_LIMIT)) and not self.lacking(
            store, model, 1
        ):
            metadata.embedded_to(model).set(
                store, store.value("SELECT max(doc) FROM passages") or 0
            )


MEMORIES, PASSAGES = _Memories(), _Passages()
CORPORA: tuple[Corpus, ...] = MEMORIES, PASSAGES
