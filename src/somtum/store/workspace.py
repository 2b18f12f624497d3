"""A project with its settings and its stores."""

from collections.abc import Callable
from functools import cached_property

from somtum.core import home
from somtum.core.config.loader import Settings
from somtum.core.project import Project
from somtum.core.records.memory import GLOBAL_ID, Memory
from somtum.store.connection import connect, is_there, reusable, verified
from somtum.store.database import TIMEOUT, Store


def database_of(project_id: str) -> str:
    if project_id == GLOBAL_ID:
        return home.path("global.db")
    return home.path("projects", project_id, "db.sqlite")


class ProjectView:
    """A project's stores as they are, if they exist. It never makes or migrates one.

    A server passes `pool`, where connections wait between calls: opening one costs a millisecond.
    """

    def __init__(
        self, project: Project, timeout: float = TIMEOUT, pool: dict[str, Store] | None = None
    ) -> None:
        self.project, self.timeout, self._pool = project, timeout, pool
        self.settings = Settings(project)
        self._open: dict[str, Store] = {}

    @cached_property
    def redact(self) -> Callable[[str], str]:
        from somtum.core.text.redaction import Redactor

        return Redactor(self.settings.redact_patterns())

    def reload_settings(self) -> None:
        self.settings = Settings(self.project)
        vars(self).pop("redact", None)

    def existing(self, project_id: str) -> Store | None:
        """A store of any format."""
        if project_id not in self._open and is_there(path := database_of(project_id)):
            pooled = self._pool.pop(path, None) if self._pool else None
            pooled = pooled and reusable(pooled)
            self._open[project_id] = verified(pooled or connect(path, project_id, self.timeout))
        return self._open.get(project_id)

    def existing_stores(self) -> list[Store]:
        return [store for name in (self.project.id, GLOBAL_ID) if (store := self.existing(name))]

    def ready_stores(self) -> list[Store]:
        """The project's and the global store, where they are of today's format."""
        return [store for store in self.existing_stores() if store.is_current]

    def ready_store(self) -> Store | None:
        """The project's own store, if it is of today's format."""
        store = self.existing(self.project.id)
        return store if store and store.is_current else None

    def journal(self) -> Store | None:
        """The store whose journal may be injected. With the journal off, it is only searched."""
        return self.ready_store() if self.settings.journal_enabled else None

    def close(self) -> None:
        while self._open:
            store = self._open.popitem()[1]
            if self._pool is None:
                store.close()
            else:
                self._pool[store.path] = store


class Workspace(ProjectView):
    """A project with both stores open. Constructing one makes or migrates them where needed.

    `stand_in` is an open store to use in place of the one in the home.
    """

    def __init__(
        self, project: Project, timeout: float = TIMEOUT, stand_in: Store | None = None
    ) -> None:
        super().__init__(project, timeout)
        if stand_in:
            self._open[stand_in.project_id] = stand_in
        try:
            self.store = self._create_or_open(project.id)
            self.global_store = self._create_or_open(GLOBAL_ID)
        except BaseException:
            self.close()
            raise
        # Where there is no project at all, the global store stands in for one.
        is_global = project.id == GLOBAL_ID
        self.stores = (self.store,) if is_global else (self.store, self.global_store)

    def _create_or_open(self, project_id: str) -> Store:
        store = self.existing(project_id)
        if store is None or not store.is_current:
            from somtum.store.schema.migrations import open_store

            if store:
                self._open.pop(project_id).close()
            store = open_store(database_of(project_id), project_id, self.redact, self.timeout)
            self._open[project_id] = store
        if not store.identity:
            from somtum.store import lasting

            lasting.apply(store)  # It has no stamp, so it is new or was put back by hand.
        return store

    def store_of(self, memory: Memory) -> Store:
        return self.global_store if memory.project_id == GLOBAL_ID else self.store
