"""What sync needs of a remote, and the simplest remote: a folder."""

from contextlib import suppress
from pathlib import Path
from typing import Protocol

from somtum.core import home
from somtum.core.errors import RemoteError


class Mailbox(Protocol):
    """Files by name, such as `sync/mailbox.json`. It knows nothing of what they hold."""

    # The address, without any password.
    label: str

    def listing(self) -> dict[str, int]:
        """The size of each file in `sync/`, and of each JSON or JSONL file beside that folder."""

    def read(self, name: str) -> bytes | None:
        """None if it has gone."""

    def write(self, name: str, content: bytes, temporary: str) -> None:
        """All or nothing, by way of the temporary name where one is needed."""

    def remove(self, name: str) -> None: ...

    def flush(self) -> None:
        """Deliver any changes that were held back. A run calls it before it reports success."""
        return

    def drop_history(self) -> bool:
        """Leave no earlier version, if the remote keeps any. False if it refuses that."""
        return True

    def neighbours(self) -> list[str]:
        """What lies beside a mailbox that is a folder."""
        return []

    def close(self) -> None:
        return


class FolderMailbox(Mailbox):
    def __init__(self, folder: str) -> None:
        self.label, self.folder = folder, Path(folder)

    def listing(self) -> dict[str, int]:
        # A share that is not mounted must not pass for an empty remote.
        if (
            not any(above.is_dir() for above in list(self.folder.parents)[:2])
            or self.folder.is_file()
        ):
            raise RemoteError(self.label, "there is no such folder")
        names = [f"sync/{name}" for name in home.names_in(str(self.folder / "sync"))]
        names += [name for name in home.names_in(str(self.folder)) if ".json" in name]
        sizes = {}
        for name in names:
            with suppress(FileNotFoundError):
                sizes[name] = (self.folder / name).stat().st_size
        return sizes

    def neighbours(self) -> list[str]:
        try:
            return home.names_in(str(self.folder.parent))
        except PermissionError:
            return []

    def read(self, name: str) -> bytes | None:
        try:
            return home.retry_while_in_use((self.folder / name).read_bytes)
        except FileNotFoundError:
            return None

    def write(self, name: str, content: bytes, temporary: str) -> None:
        partial = self.folder / temporary
        partial.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            partial.write_bytes(content)
            home.replace(partial, self.folder / name)
        finally:
            partial.unlink(missing_ok=True)

    def remove(self, name: str) -> None:
        home.remove(str(self.folder / name))
