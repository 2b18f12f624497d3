"""What was purged or kept out, as noted beside the database. It outlives a loss, a backup and a reset."""

import json
import os
from collections.abc import Sequence

from somtum.core import home
from somtum.store import hidden_log, markers, purge
from somtum.store.database import Store
from somtum.store.journal import skipped_turns
from somtum.store.markdown import copies

FILES = (copies.ENDINGS, hidden_log.SKIPPED)


def _purged(folder: str) -> list[str]:
    return [name for name, ending in copies.endings(folder).items() if ending is None]


def purge_again(store: Store) -> None:
    if missing := set(_purged(store.folder)).difference(markers.all_in(store)):
        purge.purge(store, sorted(missing), is_news=False)


def apply(store: Store) -> None:
    """For a database that is new, or was put back from a backup."""
    purge_again(store)
    if kept_out := hidden_log.turns_kept_out(store.folder):
        with store.writing():
            skipped_turns.add(store, kept_out)


def gather(folders: Sequence[str]) -> None:
    """Before a reset: keep in the first folder what all of them note, less what was only forgotten."""
    purged = [json.dumps([name, None]) + "\n" for each in folders for name in _purged(each)]
    turns = [name for each in folders for name in hidden_log.turns_kept_out(each)]
    kept_out = json.dumps({"turns": turns, "conversations": []}) if turns else ""
    for name, content in zip(FILES, ("".join(purged), kept_out), strict=True):
        if content:
            home.write(os.path.join(folders[0], name), content)
        for folder in folders[bool(content) :]:
            home.remove(os.path.join(folder, name))
