"""Making a database, or bringing an older one up to today's format."""

import os
import shutil
from collections.abc import Callable

from somtum.core import home
from somtum.core.errors import StorageError
from somtum.core.locks import Lock
from somtum.core.state import upgrade_notice
from somtum.store import backups
from somtum.store.connection import connect, is_there, verified
from somtum.store.database import FORMAT, TIMEOUT, Store
from somtum.store.schema import legacy, versions


def open_store(
    path: str, project_id: str, redact: Callable[[str], str], timeout: float = TIMEOUT
) -> Store:
    # One that holds data already must stay readable.
    if home.is_open_to_others() and not home.names_in(home.path("projects")):
        raise StorageError(
            f"{home.path()} is outside your user profile, so other users could read it. "
            "Set SOMTUM_HOME to a folder inside the profile."
        )
    home.make_folder(os.path.dirname(path))
    # Turning WAL on ignores SQLite's busy timeout, so first openers take turns here.
    with Lock(path + ".lock", timeout):
        if not is_there(path):
            os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
        store = verified(connect(path, project_id, timeout))
        try:
            migrate(store, redact)
        except StorageError:
            store.close()
            raise
    return store


def migrate(store: Store, redact: Callable[[str], str], keep_backup: bool = True) -> None:
    if store.is_current:
        return
    if not store.has_memories_table:
        # Most of the sixty tables and indexes of a young store fit in one page each.
        store.run("PRAGMA page_size = 2048")
    store.run("PRAGMA journal_mode = WAL")
    if store.has_memories_table:
        if store.format == 0:
            # Before the backup, which must not keep the secrets either.
            _redact_cache(store, redact)
        if keep_backup:
            backups.take(store, f"format-{store.format}")
        if keep_backup and store.format < 2:
            upgrade_notice.post()
        # Caches that format 2 kept, one of them made from the vectors.
        for cache in (os.path.join(store.folder, "signs"), home.path("models", "mapped")):
            shutil.rmtree(cache, ignore_errors=True)
    with store.writing():
        legacy.complete(store)
        # The original kept an imported record's own project id, which hid the record.
        store.run(
            "UPDATE observations SET project_id = ?1 WHERE project_id != ?1", store.project_id
        )
        for statements in versions.VERSIONS[store.format :]:
            for statement in statements:
                store.run(statement)
        store.run(f"PRAGMA user_version = {FORMAT}")
    store.format = FORMAT


def _redact_cache(store: Store, redact: Callable[[str], str]) -> None:
    """The original stored cached prompts and answers as typed."""
    store.db.create_function("redact", 1, redact)
    store.run(
        "UPDATE cache_entries SET prompt_text = redact(prompt_text), response = redact(response)"
    )
    backups.drop_free_pages(store)
