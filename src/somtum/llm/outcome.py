"""How a call to a model ends: in an answer, or in an error."""

from collections.abc import Mapping
from typing import NamedTuple

from somtum.core.errors import SomtumError

TIMEOUT_SECONDS = 120
_BUSY_STATUSES = (429, 502, 503, 529)


class Answer(NamedTuple):
    text: str
    # None if the backend did not count them.
    tokens: int | None
    # The prompt or the reply did not fit, so only a smaller batch can succeed.
    is_too_long: bool = False
    is_refused: bool = False


class BackendError(SomtumError):
    """`tokens` is what the failed call is known to have cost; None if that is unknown.

    `retry_after` is the seconds to wait, where a busy server refused the call.
    """

    def __init__(
        self, cause: object, tokens: int | None = 0, retry_after: float | None = None
    ) -> None:
        super().__init__(" ".join(str(cause).split())[:300])
        self.tokens, self.retry_after = tokens, retry_after


def retry_after(status: int, headers: Mapping[str, str]) -> float | None:
    if status not in _BUSY_STATUSES:
        return None
    try:
        return float(headers.get("retry-after", 1))
    except ValueError:  # It may be a date.
        return None


def thought_too_long(tokens: int | None) -> BackendError:
    return BackendError(
        "the model spent its whole reply on thinking; choose one that does not think (extraction.model)",
        tokens,
    )
