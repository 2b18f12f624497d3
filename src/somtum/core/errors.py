"""Failures that a user can act on. Each message names the cause and the remedy."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pydantic import ValidationError


def problems_of(error: ValidationError) -> str:
    """Each bad field and why, without its value, which may be a secret."""
    reasons = ((each["loc"], each["msg"].removeprefix("Value error, ")) for each in error.errors())
    return "; ".join(
        f"{'.'.join(map(str, place))}: {reason.partition(': ')[0]}" for place, reason in reasons
    )


class SomtumError(Exception):
    """The base of every error that Somtum raises on purpose."""


class NotFoundError(SomtumError):
    def __init__(self, wanted: str) -> None:
        super().__init__(f"No memory has the id {wanted!r}. `somtum list` shows the ids.")


class BusyError(SomtumError):
    def __init__(self, path: str) -> None:
        super().__init__(f"{path} is locked by another process. Try again in a moment.")


class DamagedStoreError(SomtumError):
    def __init__(self, path: str, cause: object) -> None:
        super().__init__(f"{path} is damaged ({cause}). `somtum doctor --fix` recovers it.")
        self.cause = cause


class NewerStoreError(SomtumError):
    def __init__(self, path: str, version: int) -> None:
        super().__init__(
            f"{path} was written by a later version of Somtum (format {version}). "
            "Upgrade Somtum to open it; it was left untouched."
        )


class NotATranscriptError(SomtumError):
    def __init__(self, path: str) -> None:
        super().__init__(f"{path} is not a transcript: no line of it is a JSON object in UTF-8.")


class ModelError(SomtumError):
    """The embedding model cannot be had. Everything still works on keywords."""
