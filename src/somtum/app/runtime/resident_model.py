"""Keeping the model loaded while it is of use."""

import ctypes
import gc
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from typing import TYPE_CHECKING

from somtum.app.runtime import embeddings
from somtum.core import log
from somtum.core.errors import SomtumError
from somtum.core.project import Project
from somtum.core.state import job_queue
from somtum.recall.embedding import model_files
from somtum.recall.embedding.model_files import ModelFiles
from somtum.store.database import Store
from somtum.store.workspace import ProjectView

if TYPE_CHECKING:
    from somtum.recall.embedding.vector_index import Meaning

IDLE_SECONDS = 1_800
_RETRY_SECONDS, _LOCK_TIMEOUT = 60, 0.2


class ResidentModel:
    def __init__(self, project: Project, clock: Callable[[], float] = time.monotonic) -> None:
        self.project, self.clock = project, clock
        self.connections: dict[str, Store] = {}
        self._meaning: Meaning | None = None
        self._files: tuple[ModelFiles, ...] = ()
        self._loader: threading.Thread | None = None
        self._used_at = clock()
        self._failed_at = float("-inf")

    def view(self) -> ProjectView:
        """For the thread that answers hooks, whose connections are kept open between calls."""
        return ProjectView(self.project, _LOCK_TIMEOUT, self.connections)

    def meaning(self, view: ProjectView, wait: float = 0) -> "Meaning | None":
        return self.of(model_files.all_available(view.settings), wait)

    def of(self, files: tuple[ModelFiles, ...], wait: float = 0) -> "Meaning | None":
        """The model, if it is loaded within `wait` seconds. Loading begins if there is need."""
        self._used_at = self.clock()
        if self._meaning and self._files != files:
            self._meaning = None
        if (
            files
            and not self._meaning
            and not self.is_loading
            and self._used_at - self._failed_at > _RETRY_SECONDS
        ):
            self._loader = threading.Thread(target=self._load, args=(files,), daemon=True)
            self._loader.start()
        self.finish_loading(wait)
        return self._meaning

    @property
    def is_loading(self) -> bool:
        return bool(self._loader and self._loader.is_alive())

    def _load(self, files: tuple[ModelFiles, ...]) -> None:
        models = []
        try:
            from somtum.recall.embedding.vector_index import Meaning

            for each in files:
                models.append(embeddings.open_model(each))
        except (SomtumError, ImportError) as error:
            how = "without the multilingual model" if models else "by keywords alone"
            log.write("warning", "mcp", f"ranking {how}: {error}", self.project.id)
        if not models:
            self._failed_at = self.clock()
            return
        meaning = Meaning(*models)
        # A store in trouble is reported by the hooks; the model is of use regardless.
        with suppress(Exception), closing(ProjectView(self.project, 1)) as view:
            for store in view.ready_stores():
                meaning.load(store)
            if embeddings.queue_missing(view):
                job_queue.start_worker()
        return_freed_memory()
        self._files, self._meaning = files, meaning

    def finish_loading(self, timeout: float) -> None:
        if self._loader:
            self._loader.join(timeout)

    def release_if_idle(self) -> None:
        is_model_idle = self._meaning and self.clock() - self._used_at > IDLE_SECONDS
        if not (self.connections or is_model_idle):
            return
        # On Windows an open database cannot be removed or replaced, so none stays open for long.
        while self.connections:
            self.connections.popitem()[1].close()
        if is_model_idle:
            self._meaning = None
            gc.collect()
        return_freed_memory()


def return_freed_memory() -> None:
    """glibc keeps freed pages until asked. Other C libraries have no such call."""
    with suppress(AttributeError, OSError, TypeError):
        ctypes.CDLL(None).malloc_trim(0)
