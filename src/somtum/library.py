"""The public library. It does what the command line does."""

import os
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Self

from somtum.app import memories, search, service
from somtum.app.browsing import journal
from somtum.app.correcting import forgetting
from somtum.app.ingest import backfill
from somtum.app.runtime.lifecycle import project_at
from somtum.core.errors import SomtumError
from somtum.core.records import edit_merge
from somtum.core.records.memory import Memory

__all__ = ["Memory", "Somtum", "SomtumError", "open"]


def _listed(given: Iterable[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


def _warn_if_long(title: str | None) -> None:
    if note := edit_merge.long_title_note(title):
        warnings.warn(note, stacklevel=3)


class Somtum:
    """One project's memories. Each call opens and closes the store, so any thread may call."""

    def __init__(self, path: str | os.PathLike[str] = ".") -> None:
        self._project = project_at(path)

    @property
    def project_id(self) -> str:
        return self._project.id

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """There is nothing to close."""

    def remember(
        self,
        text: str,
        *,
        title: str | None = None,
        kind: str = "other",
        files: Iterable[str] = (),
        tags: Iterable[str] = (),
        pinned: bool = False,
        scope: str = "project",
    ) -> Memory:
        """Store a memory, redacted. With `scope="global"` it holds in every project."""
        _warn_if_long(title)
        with service.writing(self._project) as workspace:
            return memories.remember(
                workspace,
                text,
                title=title,
                kind=kind,
                files=_listed(files),
                tags=_listed(tags),
                pinned=pinned,
                scope=scope,
            )

    def edit(
        self,
        memory: Memory,
        *,
        text: str | None = None,
        title: str | None = None,
        kind: str | None = None,
        files: Iterable[str] | None = None,
        tags: Iterable[str] | None = None,
    ) -> Memory:
        """Change a memory as it was read. It fails if the same field has been changed since."""
        _warn_if_long(title)
        given = {
            "body": text,
            "title": title,
            "kind": kind,
            "files": files and memories.project_paths(self._project, _listed(files)),
            "tags": tags and _listed(tags),
        }
        asked = {name: value for name, value in given.items() if value is not None}
        with service.writing(self._project) as workspace:
            return memories.edit(workspace, memory, **asked)

    def search(
        self,
        query: str,
        *,
        k: int | None = None,
        kind: str | None = None,
        strategy: str | None = None,
    ) -> list[Memory]:
        """The best matches among this project's and the global memories, best first."""
        with service.reading(self._project) as workspace:
            found = search.find(
                workspace, query, search.Criteria(kind=kind), limit=k, strategy=strategy
            )
        return [hit.item for hit in found.hits]

    def forget(self, id: str) -> bool:
        """Forget a memory, passage or conversation by its id or a unique part. False if it already was."""
        with service.writing(self._project) as workspace:
            return forgetting.forget(workspace, journal.find(workspace, id))

    def capture(self, transcript: str | os.PathLike[str]) -> int:
        """Capture a transcript into this project. Returns the number of new memories."""
        with service.writing(self._project) as workspace:
            return backfill.one_file(workspace, Path(transcript)).added


def open(path: str | os.PathLike[str] = ".") -> Somtum:
    """The project that `path` lies in."""
    return Somtum(path)
