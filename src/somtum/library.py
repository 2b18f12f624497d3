"""The public library. It does what the command line does."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Self

from somtum.app import forgetting, journal, memories, search, service
from somtum.app.ingest import backfill
from somtum.app.lifecycle import project_at
from somtum.core.errors import SomtumError
from somtum.core.memory import Memory

__all__ = ["Memory", "Somtum", "SomtumError", "open"]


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
        files, tags = ([given] if isinstance(given, str) else given for given in (files, tags))
        with service.writing(self._project) as workspace:
            return memories.remember(
                workspace,
                text,
                title=title,
                kind=kind,
                files=files,
                tags=tags,
                pinned=pinned,
                scope=scope,
            )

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
        return [hit.memory for hit in found.hits]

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
