"""Cutting text into the multilingual model's pieces, as SentencePiece's unigram model does.

The libraries that do this keep 40 to 300 MB in each process. This reads a sorted file that all
processes share.
"""

import unicodedata
from collections.abc import Sequence

import numpy as np

_START, _END, _UNKNOWN = 0, 2, 3
_SPACE = "▁"
_LONGEST = 16
_UNKNOWN_SCORE = -30.0
_INVISIBLE = {
    **dict.fromkeys([*range(1, 9), 11, *range(14, 32), 127]),
    **dict.fromkeys([0, 0x200B, 0x200C, 0x200D, 0x200E, 0x200F, 0xFEFF, 0xFFFD], " "),
}


def save(vocabulary: Sequence[tuple[str, float]], pieces_path: str, scores_path: str) -> None:
    """`vocabulary` holds each piece and its score, in the order of their ids."""
    # The special pieces, such as "<s>", have no score, and a user's text must not produce them.
    rows = sorted(
        (piece.encode(), at, score) for at, (piece, score) in enumerate(vocabulary) if score
    )
    np.save(pieces_path, np.array([row[0] for row in rows]))
    np.save(scores_path, np.array([row[1:] for row in rows], [("id", "<i4"), ("score", "<f4")]))


class WordPieces:
    def __init__(self, pieces_path: str, scores_path: str) -> None:
        self._pieces = np.load(pieces_path, mmap_mode="r")
        self._scores = np.load(scores_path, mmap_mode="r")

    def _known_in(self, words: Sequence[str]) -> dict[str, tuple[int, float]]:
        """The id and score of each piece that occurs in the words."""
        parts = {
            word[start:end].encode()
            for word in words
            for start in range(len(word))
            for end in range(start + 1, min(start + _LONGEST, len(word)) + 1)
        }
        width = self._pieces.dtype.itemsize
        sought = np.array([part for part in parts if len(part) <= width], self._pieces.dtype)
        rows = np.searchsorted(self._pieces, sought).clip(max=len(self._pieces) - 1)
        is_known = self._pieces[rows] == sought
        known = map(bytes.decode, sought[is_known].tolist())
        return dict(zip(known, self._scores[rows[is_known]].tolist(), strict=True))

    def ids(self, text: str, most: int) -> list[int]:
        plain = unicodedata.normalize("NFKC", text.translate(_INVISIBLE))
        words = [_SPACE + word for word in plain.split()[:most]]
        known = self._known_in(words)
        found = [each for word in words for each in _likeliest_cut(word, known)]
        return [_START, *found[: most - 2], _END]


def _likeliest_cut(word: str, known: dict[str, tuple[int, float]]) -> list[int]:
    # For each prefix: its best score, and where that cut's last piece starts, and its id.
    best = [(0.0, 0, _START)]
    for end in range(1, len(word) + 1):
        cuts = [
            (best[start][0] + piece[1], start, piece[0])
            for start in range(max(end - _LONGEST, 0), end)
            if (piece := known.get(word[start:end]))
        ]
        cuts.append((best[-1][0] + _UNKNOWN_SCORE, end - 1, _UNKNOWN))
        best.append(max(cuts, key=lambda cut: cut[0]))
    ids: list[int] = []
    end = len(word)
    while end:
        _, end, piece_id = best[end]
        if piece_id != _UNKNOWN or ids[-1:] != [_UNKNOWN]:
            ids.append(piece_id)
    return ids[::-1]
