"""Summaries of one store, for the dashboard."""

from dataclasses import dataclass

from somtum.store import statistics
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
        self.store = workspace.global_store if everywhere else workspace.store
        self.project_id = self.store.project_id

    def most_named_files(self, limit: int) -> list[NamedFile]:
        return [NamedFile(*row) for row in statistics.most_named_files(self.store, limit)]

    def recorded_estimates(self) -> tuple[int, int]:
        return statistics.recorded_estimates(self.store)
