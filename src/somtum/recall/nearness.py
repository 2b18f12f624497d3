"""All that recall asks of a model, whether it is loaded here or in a running server."""

from collections.abc import Sequence
from typing import Protocol

from somtum.store.database import Store

# The cosine; the same measured from the store's centre; and whether the languages differ.
Closeness = tuple[float, float, bool]


class Nearness(Protocol):
    def in_any_language(self) -> "Nearness":
        """For a search by meaning alone, where a poor answer is better than none."""

    def start_reading(self, words: str) -> None:
        """So that `nearest` has less to wait for."""

    def nearest(
        self,
        store: Store,
        corpus: str,
        words: str,
        limit: int,
        among: Sequence[int] | None = None,
        also: Sequence[int] = (),
    ) -> dict[int, Closeness]:
        """The rows of `memories` or `passages` that are nearest, and the rows in `also`.

        It is empty where no model reads the words' language, or the store has no vectors.
        """

    def likeness(self, one: str, other: str) -> float:
        """The cosine of two texts."""
