"""The files that a store's memories name, each under the path that it has today."""

import os
import re
from collections import defaultdict
from dataclasses import dataclass

from somtum.core.git.history import History
from somtum.core.project import Project, below
from somtum.core.records.memory import Memory
from somtum.core.text import strings
from somtum.store import memory_reader, named_files
from somtum.store.database import Store
from somtum.store.journal import edits

_GIT_SECONDS, _MOST_MEANT = 5, 5


@dataclass
class File:
    path: str
    # The paths that memories know it by.
    names: list[str]
    # The live memories that name it.
    count: int


class Files:
    def __init__(self, project: Project, store: Store) -> None:
        self._store = store
        # A global memory's paths belong to no checkout.
        is_here = project.located and store.project_id == project.id
        self._root = project.root if is_here else None
        self._moves = History(project, _GIT_SECONDS).moves if is_here and project.git_dir else {}
        self._counts = named_files.counts(store)
        self._names = defaultdict(list)
        for name in self._counts:
            self._names[self.path_of(name)].append(name)

    def path_of(self, name: str) -> str:
        """Where a file is today. A path that has been used again names the new file."""
        if not self._root:
            return name
        # The original Somtum recorded absolute paths.
        path = (os.path.isabs(name) and below(self._root, name)) or name
        moved = self._moves.get(path)
        return moved if moved and not os.path.exists(os.path.join(self._root, path)) else path

    def get(self, name: str) -> File:
        """By any path that it has had."""
        return self._at(self.path_of(strings.well_formed(name)))

    def _at(self, path: str) -> File:
        names = self._names.get(path, [])
        if len(names) == 1:
            return File(path, names, self._counts[names[0]])
        return File(path, names, named_files.count(self._store, names))

    def most_named(self, containing: str = "") -> list[File]:
        """`containing` is looked for in a file's present and former paths, in any case."""
        part = containing.casefold()
        found = (
            self._at(path)
            for path, names in self._names.items()
            if any(part in name.casefold() for name in (path, *names))
        )
        return sorted(found, key=lambda file: (-file.count, file.path))

    def memories_of(self, file: File, limit: int, offset: int = 0) -> list[Memory]:
        """Newest first."""
        docs = named_files.newest_docs(self._store, file.names, limit, offset)
        found = memory_reader.by_doc(self._store, docs)
        return [found[doc] for doc in docs if doc in found]


def meant_by(project: Project, store: Store, words: str) -> list[str]:
    """The files that a search names, if it is a path or the end of one, with or without `:LINE`."""
    typed = re.sub(r"(:\d+)+:?$", "", strings.well_formed(words).strip(' "`')).removeprefix("./")
    typed = (os.path.isabs(typed) and below(project.root, typed)) or typed
    is_here = project.is_on_disk and ".." not in typed and not os.path.isabs(typed)
    found = [typed] if is_here and os.path.isfile(os.path.join(project.root, typed)) else []
    if not (found or re.search(r"\w[./]\w", typed)):
        return []
    found += edits.files_ending(store, typed, _MOST_MEANT)
    found += [name for name in named_files.counts(store) if f"/{name}".endswith(f"/{typed}")]
    if not found:
        return []
    return strings.distinct(map(Files(project, store).path_of, found))[:_MOST_MEANT]
