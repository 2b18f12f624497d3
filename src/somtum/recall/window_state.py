"""What one window of the client has been told, so that it is never told twice."""

from __future__ import annotations

from somtum.core import home
from somtum.core.project import id_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from somtum.core.project import Project

_KEPT = 2_000
_TWIN_MS = 5_000


class Window:
    """Use as a context: the state is locked inside it and saved on leaving.

    A subagent has a context of its own, and so a window of its own.
    """

    def __init__(self, project: Project, session_id: str, agent_id: str = "") -> None:
        self.session_id = session_id
        self.is_subagent = bool(agent_id)
        self.key = id_of(session_id + agent_id)
        self._file = home.path("session", f"win_{project.id}_{self.key}.json")
        self._lock = home.BriefLock(self._file)
        self._state: dict[str, Any] = {}
        self._changed = False

    def __enter__(self) -> Window:
        # Without a session there is no telling windows apart, so nothing is kept.
        if self.session_id:
            self._lock.__enter__()
            self._state = home.read_state(self._file)
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        if self.session_id:
            try:
                if self._changed and not failure:
                    home.overwrite_state(self._file, self._state)
            finally:
                self._lock.__exit__()

    def _set(self, **values: Any) -> None:
        self._state.update(values)
        self._changed = True

    @property
    def compacted_at(self) -> int:
        return int(self._state.get("compacted_at", 0))

    @property
    def is_changing_files(self) -> bool:
        return bool(self._state.get("changing"))

    @is_changing_files.setter
    def is_changing_files(self, changing: bool) -> None:
        self._set(changing=changing)

    def knows(self, key: str) -> bool:
        return key in self._state.get("told", ())

    def learn(self, keys: Iterable[str]) -> None:
        if keys := list(keys):
            self._set(told=[*self._state.get("told", ()), *keys][-_KEPT:])

    def first_to_handle(self, event_key: str) -> bool:
        """False when a second install's hook has just handled this very event."""
        key, at = self._state.get("event", ("", 0))
        if key == event_key and home.now() - at < _TWIN_MS:
            return False
        self._set(event=(event_key, home.now()))
        return True

    def begin_compaction(self) -> None:
        self._set(told=[], compacted_at=home.now(), compacting=True)

    def end_compaction(self) -> None:
        """Start afresh if PreCompact went unheard, but not for a second install's hook."""
        if not self._state.get("compacting") and home.now() - self.compacted_at > _TWIN_MS:
            self._set(told=[])
        self._set(compacted_at=home.now(), compacting=False)
