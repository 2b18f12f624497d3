"""Vectors as they are stored: a few bits for each dimension, one bit of all dimensions after another.

The first of those planes holds the signs, which is all that a coarse search needs. A label may
follow the last.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float32]

# For each number of bits: the best even step for a normal distribution, in standard deviations,
# and the cosine that is then left between a vector and its stored form.
_QUANTIZERS = {2: (0.996, 0.939), 3: (0.586, 0.981), 4: (0.335, 0.994)}
# Format 1 stored two bytes for each dimension.
_HALF_FLOAT = np.dtype("<f2")


def pack(vector: Vector, bits: int) -> bytes:
    """`vector` is of length 1."""
    steps = np.floor(vector * len(vector) ** 0.5 / _QUANTIZERS[bits][0])
    levels = np.clip(steps + 2 ** (bits - 1), 0, 2**bits - 1).astype(np.uint8)
    return np.packbits([levels >> bit & 1 for bit in reversed(range(bits))], axis=1).tobytes()


def _length(size: int, bits: int) -> int:
    return -(-size // 8) * bits


def label_of(packed: bytes, size: int, bits: int) -> str:
    return packed[_length(size, bits) :].decode()


def planes_of(packed: Sequence[bytes], size: int, bits: int) -> NDArray[np.uint8]:
    """By vector, plane and byte."""
    wide, length = size * _HALF_FLOAT.itemsize, _length(size, bits)
    joined = b"".join(
        [
            pack(np.frombuffer(each, _HALF_FLOAT).astype(np.float32), bits)
            if len(each) == wide
            else each[:length]
            for each in packed
        ]
    )
    return np.frombuffer(joined, np.uint8).reshape(len(packed), bits, -1)


def vectors_of(planes: NDArray[np.uint8], size: int) -> Vector:
    """Scaled so that a product with a unit vector estimates the cosine with the original."""
    bits = planes.shape[1]
    levels = np.zeros((len(planes), size), np.uint8)
    for plane in np.unpackbits(planes, axis=2, count=size).swapaxes(0, 1):
        levels += levels + plane
    values = levels.astype(np.float32)
    values -= (2**bits - 1) / 2
    values /= np.sqrt(np.vecdot(values, values))[:, None] * _QUANTIZERS[bits][1]
    return values
