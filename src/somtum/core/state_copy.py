"""A state file whose writes are deferred."""

import json
from typing import TypeVar

from somtum.core.light_dataclass import Record
from somtum.core.state_files import LockedFile

State = TypeVar("State", bound=Record)


class StateCopy(LockedFile):
    """It takes no lock, so that a server that stalls keeps no hook waiting."""

    def __init__(self, file: str, states: dict[str, tuple[bytes, bytes]]) -> None:
        self._file, self._states = file, states
        if file not in states:
            try:
                with open(file, "rb") as stream:
                    content = stream.read()
            except FileNotFoundError:
                content = b""
            states[file] = content, content

    def close(self) -> None:
        """Nothing is held open."""

    def read(self, kind: type[State]) -> State:
        try:
            return kind.from_json(json.loads(self._states[self._file][1]))
        except (ValueError, RecursionError):
            return kind()

    def write(self, state: Record) -> None:
        content = json.dumps(state.fields(), separators=(",", ":")).encode()
        self._states[self._file] = self._states[self._file][0], content
