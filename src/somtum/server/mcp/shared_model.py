"""One server holds the model, and the others ask it, as command hooks do."""

import sys
import threading
import time
from contextlib import closing, suppress
from typing import Any

from somtum.app import service
from somtum.app.runtime.resident_model import ResidentModel
from somtum.core import home
from somtum.core.errors import BusyError
from somtum.core.locks import Lock
from somtum.core.project import id_of, is_id
from somtum.hooks import server_sockets
from somtum.recall.embedding import model_files
from somtum.recall.embedding.model_files import ModelFiles
from somtum.recall.nearness import Nearness

# A holder that is silent for this long is suspended, and may stay so.
PATIENCE_SECONDS = 10


class SharedModel:
    def __init__(self, own: ResidentModel) -> None:
        self.own, self.project, self.connections = own, own.project, own.connections
        self._files: tuple[ModelFiles, ...] = ()
        self._lock: Lock | None = None
        self._electing = threading.Lock()
        self._silent_since: float | None = None
        # Now, since an upgrade may replace the files while this process runs.
        self._build = server_sockets.build()

    @property
    def is_holder(self) -> bool:
        return self._lock is not None

    def _tries_to_hold(self, files: tuple[ModelFiles, ...]) -> bool:
        """The lock is kept until this server ends, or the project's settings choose another model."""
        with self._electing:
            if self._lock and files != self._files:
                self._lock.close()
                self._lock = None
            if files and not self._lock:
                name = id_of(repr([self._build, files]))
                with suppress(BusyError, OSError):
                    self._lock, self._files = Lock(home.path("models", f"{name}.lock"), 0), files
            return self.is_holder

    def take_over(self) -> None:
        """Become the holder, if there is none."""
        with closing(service.ProjectView(self.project)) as view:
            files, was_holder = model_files.all_available(view.settings), self.is_holder
        if self._tries_to_hold(files) and not was_holder:
            self.own.of(files)

    def meaning(self, view: service.ProjectView, wait: float = 0) -> Nearness | None:
        if not (files := model_files.all_available(view.settings)):
            return None
        if sys.platform == "win32" or self._tries_to_hold(files):
            return self.own.of(files, wait)
        from somtum.hooks.server_meaning import ServerMeaning

        deadline = time.monotonic() + wait
        while True:
            holder = ServerMeaning(view.settings, server_sockets.listening())
            if holder.is_ready():
                self._silent_since = None
                return holder
            if time.monotonic() >= deadline or (
                self._silent_since is not None and not holder.is_loading
            ):
                break
            time.sleep(0.05)
        if holder.is_loading or self._silent_since is None:
            self._silent_since = self.own.clock()
        is_given_up = self.own.clock() - self._silent_since > PATIENCE_SECONDS
        return self.own.of(files, wait) if is_given_up else None

    def answer(self, question: dict[str, Any]) -> object:
        """For a command hook or another server. Nothing is written."""
        files = model_files.chosen(question["model"], question["multilingual"])
        if not (self.is_holder and files == self._files):
            return server_sockets.DECLINED
        if not (meaning := self.own.of(files)):
            return server_sockets.LOADING if self.own.is_loading else server_sockets.DECLINED
        if "other" in question:
            return meaning.likeness(question["words"], question["other"])
        if "store" not in question:
            if "words" in question:
                meaning.start_reading(question["words"])
            return True
        meaning = meaning.in_any_language() if question["in_any_language"] else meaning
        with closing(self.own.view()) as view:
            store = view.existing(question["store"]) if is_id(question["store"]) else None
            if not (store and store.is_current):
                return {}
            corpus, limit, among, also = question["rows"]
            return meaning.nearest(store, corpus, question["words"], limit, among, also)
