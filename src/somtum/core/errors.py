"""Failures that a user can act on. Each message names the cause and the remedy.

Every interface maps these classes once: to an exit status, an MCP error or an HTTP status.
"""


class SomtumError(Exception):
    """The base of every error that Somtum raises on purpose."""


class InputError(SomtumError):
    """An argument, a payload or a file's content is not acceptable."""


class SettingsError(SomtumError):
    """A settings file cannot be used, or a setting rules out what was asked."""


class NotFoundError(SomtumError):
    def __init__(self, wanted: str, what: str = "memory") -> None:
        super().__init__(
            f"No {what} has the id {wanted!r}. `somtum list` and `somtum timeline` show ids."
        )


class ConflictError(SomtumError):
    """Something else changed the same thing in the meantime."""


class TranscriptError(InputError):
    """A file is not a transcript that this version can read."""


class ModelError(SomtumError):
    """The embedding model is unavailable. Everything still works on keywords."""


class RemoteError(SomtumError):
    def __init__(self, label: str, cause: object) -> None:
        super().__init__(f"Could not sync with {label}: {cause}. Local data is intact; try again.")


class StorageError(SomtumError):
    """A database cannot be read or written."""


class BusyError(StorageError):
    def __init__(self, path: str) -> None:
        super().__init__(f"{path} is locked by another process. Try again in a moment.")


class DamagedStoreError(StorageError):
    def __init__(self, path: str, cause: object) -> None:
        super().__init__(f"{path} is damaged ({cause}). `somtum doctor --fix` recovers it.")
        self.cause = cause


class NewerStoreError(StorageError):
    def __init__(self, path: str, version: int) -> None:
        super().__init__(
            f"{path} was written by a later version of Somtum (format {version}). "
            "If you have just upgraded, restart this agent or window. Otherwise upgrade Somtum. "
            "The file was left untouched."
        )
