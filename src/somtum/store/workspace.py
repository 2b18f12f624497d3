"""A project with its settings and its stores: what every job works on."""

from __future__ import annotations

import os
from functools import cached_property

from somtum.core import home
from somtum.core.config.loader import Settings
from somtum.core.memory import GLOBAL_ID
from somtum.store.connection import connect
from somtum.store.database import PATIENCE, Store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from somtum.core.memory import Memory
    from somtum.core.project import Project


def database_of(project_id: str) -> str:
    if project_id == GLOBAL_ID:
        return home.path("global.db")
    return home.path("projects", project_id, "db.sqlite")


class Workspace:
    """Stores are opened, and made or migrated if need be, on first use."""

    def __init__(self, project: Project, patience: float = PATIENCE) -> None:
        self.project = project
        self.patience = patience
        self.settings = Settings(project)
        self._open: dict[str, Store] = {}
        # A resident server keeps connections between calls, by path: opening one costs a millisecond.
        self.spare: dict[str, Store] = {}

    @cached_property
    def redact(self) -> Callable[[str], str]:
        from somtum.core.text.redaction import Redactor

        return Redactor(self.settings.redact_patterns())

    def read_settings_again(self) -> None:
        self.settings = Settings(self.project)
        vars(self).pop("redact", None)

    def connected(self, project_id: str) -> Store | None:
        """A store as it is, if it exists."""
        if project_id not in self._open and os.path.exists(path := database_of(project_id)):
            kept = self.spare.pop(path, None)
            if kept and not kept.is_still_there():
                kept.close()
                kept = None
            self._open[project_id] = kept or connect(path, project_id, self.patience)
        return self._open.get(project_id)

    def _store(self, project_id: str) -> Store:
        store = self.connected(project_id)
        if store is None or not store.is_current:
            from somtum.store.schema.migrations import open_store

            if store:
                self._open.pop(project_id).close()
            store = open_store(database_of(project_id), project_id, self.redact, self.patience)
            self._open[project_id] = store
        return store

    @property
    def store(self) -> Store:
        return self._store(self.project.id)

    @property
    def global_store(self) -> Store:
        return self._store(GLOBAL_ID)

    def existing_stores(self) -> list[Store]:
        """The project's and the global store as they are: nothing is made or migrated."""
        return [store for name in (self.project.id, GLOBAL_ID) if (store := self.connected(name))]

    def ready_stores(self) -> list[Store]:
        """The stores that can be searched without making or migrating anything."""
        return [store for store in self.existing_stores() if store.is_current]

    def store_of(self, memory: Memory) -> Store:
        return self._store(GLOBAL_ID if memory.project_id == GLOBAL_ID else self.project.id)

    def keep_connections(self) -> None:
        self.spare.update((store.path, store) for store in self._open.values())
        self._open.clear()

    def close(self) -> None:
        while self._open:
            self._open.popitem()[1].close()
