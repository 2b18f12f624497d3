"""Turning a text in any of some fifty languages into a unit vector, with the converted model."""

import os

import numpy as np

from somtum.core.text.language import language_of
from somtum.recall.embedding import model_files
from somtum.recall.embedding.onnx_model import Model, open_session
from somtum.recall.embedding.packing import Vector
from somtum.recall.embedding.sentencepiece import WordPieces

# With this, the quantiles of its cosines between issues and commits match the default model's.
# Measured from a store's centre, the two agree as they are.
_UNRELATED = 0.10


class MultilingualModel(Model):
    def _cosine_of_unrelated(self) -> float:
        return _UNRELATED

    def _open(self) -> None:
        folder = os.path.dirname(self.files.weights)
        self._pieces = WordPieces(
            self.files.tokenizer, os.path.join(folder, model_files.PIECE_SCORES)
        )
        self._words = np.load(os.path.join(folder, model_files.WORD_TABLE), mmap_mode="r")
        self._session = open_session(self.files.weights, shares_weights=True)

    def _pooled(self, text: str, tokens: int) -> Vector:
        rows = self._words[self._pieces.ids(text, tokens)]
        given = {
            "words": rows["levels"] * rows["scale"][:, None],
            "places": np.arange(len(rows), dtype=np.int64),
        }
        pooled: Vector = self._session.run(None, given)[0]
        return pooled

    def label(self, text: str) -> bytes:
        return language_of(text).encode()
