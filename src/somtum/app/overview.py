"""Summaries of one store, for the dashboard."""

from dataclasses import dataclass
from typing import Any

from somtum.core import dates, home
from somtum.core.memory import Memory
from somtum.core.text import strings
from somtum.store import memory_reader, statistics
from somtum.store.workspace import Workspace


@dataclass
class NamedFile:
    path: str
    count: int
    # The newest live memories that name it.
    memory_ids: list[str]


class Overview:
    """Of the project's store, or with `everywhere` the global one."""

    def __init__(self, workspace: Workspace, everywhere: bool) -> None:
        self._store = workspace.global_store if everywhere else workspace.store
        self.project_id = self._store.project_id

    def conversations(self, limit: int, offset: int) -> list[dict[str, Any]]:
        return statistics.conversations(self._store, limit, offset)

    def daily(self, days: int, minutes_east: int) -> tuple[int, dict[str, list[int]]]:
        """The start of the first day, and each series."""
        shift = minutes_east * 60_000
        start = ((home.now() + shift) // dates.DAY - days + 1) * dates.DAY - shift
        return start, statistics.daily(self._store, start, days)

    def most_named_files(self, limit: int) -> list[NamedFile]:
        return [NamedFile(*row) for row in statistics.most_named_files(self._store, limit)]

    def memories_of(self, files: list[NamedFile], each: int) -> list[Memory]:
        ids = strings.distinct(name for file in files for name in file.memory_ids[:each])
        return [memory for name in ids if (memory := memory_reader.get(self._store, name))]

    def recorded_estimates(self) -> tuple[int, int]:
        return statistics.recorded_estimates(self._store)
