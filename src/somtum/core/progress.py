"""Reporting the progress of long work."""

from collections.abc import Callable

# Called with the number of steps done since the last call.
Advance = Callable[[int], object]


def no_progress(_steps: int) -> None:
    """For callers that show none."""
