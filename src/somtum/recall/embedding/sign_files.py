"""A large corpus's signs in a file, which every window maps in place of reading all the vectors.

The file is a cache. It counts only while the store holds exactly the vectors that it was made from,
and any that came later.
"""

import os
import sys
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from somtum.core import home
from somtum.core.project import id_of
from somtum.store import metadata
from somtum.store.database import Store
from somtum.store.index import vectors
from somtum.store.index.vectors import Corpus


class Saved(NamedTuple):
    read_to: int
    words: NDArray[np.uint64]
    present: NDArray[np.bool_]
    not_english: NDArray[np.bool_]


class SignFile:
    def __init__(self, store: Store, corpus: Corpus, model: str) -> None:
        self._store, self._corpus = store, corpus
        self._folder, self._name = vectors.signs_folder(store), f"{corpus.table}_{id_of(model)}.npy"
        self._path = os.path.join(self._folder, self._name)

    def fingerprint(self, read_to: int) -> str:
        summary = self._corpus.summary(self._store, read_to)
        return id_of(repr([metadata.IDENTITY.get(self._store), summary]))

    def read(self) -> Saved | None:
        """What is written to the arrays stays in this process."""
        try:
            # On Windows, a purge could not remove a mapped file.
            file = np.load(self._path, mmap_mode=None if sys.platform == "win32" else "c")
            read_to, *arrays = (np.asarray(file[name])[0] for name in Saved._fields)
            if file["fingerprint"][0] == self.fingerprint(int(read_to)):
                return Saved(int(read_to), *arrays)
        except (OSError, ValueError, EOFError, IndexError):
            pass
        return None

    def write(self, signs: Saved, fingerprint: str) -> None:
        """`fingerprint` was taken before the vectors were read. A full disk does no harm."""
        parts = {**signs._asdict(), "fingerprint": fingerprint}
        layout = [(name, np.asarray(part).dtype, np.shape(part)) for name, part in parts.items()]
        record = np.array([tuple(parts.values())], np.dtype(layout, align=True))
        draft = os.path.join(self._folder, f".{self._name}.{os.getpid()}.tmp")
        with suppress(OSError):
            try:
                home.make_folder(self._folder)
                with open(draft, "wb", opener=partial(os.open, mode=0o600)) as file:
                    np.save(file, record)
                    file.flush()
                    os.fsync(file.fileno())
                home.replace(draft, self._path)
            finally:
                home.remove(draft)
            # A text may have been purged meanwhile.
            if fingerprint != self.fingerprint(signs.read_to):
                home.remove(self._path)
