"""The writes that record what a prompt hook told the agent.

A server that answers for a command hook cannot know whether the hook is still waiting. So it
collects these writes, and the hook makes them as it takes the answer. Otherwise they happen at once.
"""

from __future__ import annotations

import os

from somtum.core import home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from somtum.core.state_files import LockedFile


class CannotDefer(BaseException):
    """The hook must do this work itself. Not an `Exception`, which a handler would log as a failure."""


class Writes:
    """As a context, it collects this process's writes."""

    collecting: Writes | None = None

    def __init__(self) -> None:
        # Each state file's content as it was read, and as it should be.
        self.states: dict[str, tuple[bytes, bytes]] = {}
        self.removals: list[str] = []
        self.lines: list[tuple[str, str]] = []

    def __enter__(self) -> Writes:
        Writes.collecting = self
        return self

    def __exit__(self, *_: object) -> None:
        Writes.collecting = None

    def apply(self) -> bool:
        """Make them all; or none, if another hook is changing or has changed what they rest on."""
        import fcntl

        held = []
        try:
            for file, (before, after) in self.states.items():
                home.make_folder(os.path.dirname(file))
                stream = os.fdopen(os.open(file, os.O_RDWR | os.O_CREAT, 0o600), "r+b", buffering=0)
                held.append((stream, before, after))
                fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
                if stream.read() != before:
                    return False
            if not all(map(os.path.exists, self.removals)):
                return False
            for stream, before, after in held:
                if after != before:
                    stream.seek(0)
                    stream.write(after.ljust(len(before)))
            for file in self.removals:
                home.remove(file)
        except OSError:
            return False
        finally:
            for stream, _, _ in held:
                stream.close()
        for file, line in self.lines:
            try:
                home.append(file, line)
            except OSError:
                continue  # The answer now counts as given, so a log must not hold it up.
        return True


def require_immediate() -> None:
    if Writes.collecting:
        raise CannotDefer


def append(file: str, line: str) -> int:
    """As `home.append`."""
    if not Writes.collecting:
        return home.append(file, line)
    Writes.collecting.lines.append((file, line))
    return home.size(file)


def remove(file: str) -> bool:
    """As `home.remove`."""
    if not Writes.collecting:
        return home.remove(file)
    Writes.collecting.removals.append(file)
    return True


def state_file(file: str) -> LockedFile:
    if Writes.collecting:
        from somtum.core.state_copy import StateCopy

        return StateCopy(file, Writes.collecting.states)
    from somtum.core.state_files import LockedFile

    return LockedFile(file)
