"""The coarse pass of a search by meaning, over the sign of each dimension of the stored vectors."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from somtum.recall.embedding.packing import Vector

_SPARE_ROWS = 1_000
# The signs of a query's weakest dimensions are mostly noise.
_DIMENSIONS_COMPARED = 0.55
# Counting signs keeps this many texts, or one in so many. Those are then weighed by the query's values.
_COUNTED_BEST, _COUNTED_SHARE = 300, 1_000
# This many texts are compared at a time, so that the work stays in the processor's cache.
_BLOCK = 8_192
_SAMPLE_STEP = 32

Docs = Sequence[int] | NDArray[np.intp]


def _as_words(rows: NDArray[np.uint8]) -> NDArray[np.uint64]:
    """Rows of bytes, as rows of 64-bit words."""
    padded = np.zeros((len(rows), -(-rows.shape[1] // 8) * 8), np.uint8)
    padded[:, : rows.shape[1]] = rows
    return padded.view(np.uint64)


def _distances(words: NDArray[np.uint64], query: Vector) -> NDArray[np.uint16]:
    """For each text, in how many of the query's strong dimensions it has the other sign."""
    strength = np.abs(query)
    is_strong = strength >= np.sort(strength)[-int(len(query) * _DIMENSIONS_COMPARED)]
    signs, strong = _as_words(np.packbits([query >= 0, is_strong], axis=1))[:, :, None]
    distances = np.empty(words.shape[1], np.uint16)
    scratch = np.empty((len(words), _BLOCK), np.uint64)
    for start in range(0, len(distances), _BLOCK):
        block = words[:, start : start + _BLOCK]
        differing = np.bitwise_xor(block, signs, out=scratch[:, : block.shape[1]])
        differing &= strong
        np.bitwise_count(differing).sum(0, np.uint16, out=distances[start : start + _BLOCK])
    return distances


def _smallest(distances: NDArray[np.uint16], limit: int) -> NDArray[np.intp]:
    """The places of the `limit` smallest. A sample gives a bound that rules out most at once."""
    sample = np.sort(distances[::_SAMPLE_STEP], kind="stable")
    bound = sample[min(2 * limit // _SAMPLE_STEP, len(sample) - 1)]
    places = np.flatnonzero(distances <= bound)
    if len(places) < limit:
        places = np.arange(len(distances))
    return places[np.argsort(distances[places], kind="stable")[:limit]]


class Signs:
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
        counted = max(_COUNTED_BEST, 2 * limit, len(allowed) // _COUNTED_SHARE)
        if np.count_nonzero(allowed) <= counted:
            docs = np.flatnonzero(allowed)
        else:
            distances = _distances(words[:, : len(allowed)], query)
            distances[~allowed] = len(query) + 1
            docs = _smallest(distances, counted)
        rows = np.ascontiguousarray(words[:, docs].T).view(np.uint8)
        agreement = np.unpackbits(rows, axis=1, count=len(query)).astype(np.float32) @ query
        best: list[int] = docs[np.argsort(-agreement, kind="stable")[:limit]].tolist()
        return best
