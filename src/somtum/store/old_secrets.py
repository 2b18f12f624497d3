"""Finding what today's rules would redact in a database and its backups, and scrubbing it.

A scrub is no edit: it adds no history and raises no counter. Sync redacts what arrives by the same
rules, so another device's older copy comes to the same text, and a real edit made there still wins.
"""

import json
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

from somtum.core import home
from somtum.core.errors import DamagedStoreError
from somtum.core.text.rescan import Rescanner
from somtum.store import backups, memory_writer, metadata, purge, sent_log
from somtum.store.database import Store, marks
from somtum.store.index import indexer
from somtum.store.memory_rows import compact_json

# How often the store was scrubbed. Each remote follows it.
SCRUBS = metadata.Number("secret_scrubs")


class _Source(NamedTuple):
    table: str
    columns: str
    # SQL for the id by which a user can look at the row, if there is one.
    shown_as: str = "NULL"
    key: str = "rowid"
    # The row can be made again, and holds hashes or vectors of its text, so all of it goes.
    is_disposable: bool = False


_PASSAGE_ID = "(SELECT id FROM turns WHERE key = turn) || '.' || place"
SOURCES = (
    _Source("observations", "title body files tags anchors folder git_branch source author", "id"),
    _Source("history", "version", "id"),
    _Source("passages", "text", _PASSAGE_ID),
    _Source("turns", "files branch folder"),
    _Source("conversations", "title"),
    _Source("edits", "file"),
    _Source("commit_marks", "file", key="turn, mark"),
    _Source("open_items", "text", key="turn, number"),
    _Source("distill_queue", "text"),
    _Source("cache_entries", "prompt_text response", is_disposable=True),
    _Source("file_fingerprints", "summary", is_disposable=True),
)
_JSON_COLUMNS = ("files", "tags", "anchors", "version")


class Finding(NamedTuple):
    source: _Source
    id: str | None
    key: list[Any]
    redacted: dict[str, str]


def _redacted(column: str, value: Any, rescanner: Rescanner) -> Any:
    if not isinstance(value, str):
        return value
    if column in _JSON_COLUMNS:
        with suppress(ValueError):
            stored = json.loads(value)
            redacted = rescanner.field(column, stored)
            return value if redacted == stored else compact_json(redacted)
    return rescanner.text(value)


def find(store: Store, rescanner: Rescanner) -> Iterator[Finding]:
    """The database may be of an earlier format, which lacks some tables and columns."""
    for source in SOURCES:
        present = store.column("SELECT name FROM pragma_table_info(?)", source.table)
        if not (columns := [name for name in source.columns.split() if name in present]):
            continue
        sql = f"SELECT {source.shown_as}, {', '.join(columns)}, {source.key} FROM {source.table}"
        for shown_as, *values in store.stream(sql):
            if changes := {
                column: redacted
                for column, value in zip(columns, values, strict=False)
                if (redacted := _redacted(column, value, rescanner)) != value
            }:
                yield Finding(source, shown_as, values[len(columns) :], changes)


def backups_with_secrets(store: Store, rescanner: Rescanner) -> list[Path]:
    found = []
    for file in backups.of(store):
        with suppress(DamagedStoreError), closing(backups.connect(file)) as backup:
            if any(find(backup, rescanner)):
                found.append(file)
    return found


def _rewrite(store: Store, finding: Finding) -> None:
    source, changes = finding.source, dict[str, Any](finding.redacted)
    row = f"({source.key}) = ({marks(finding.key)})"
    if source.is_disposable:
        store.run(f"DELETE FROM {source.table} WHERE {row}", *finding.key)
        return
    if source.table == "history":
        changes["digest"] = memory_writer.digest(json.loads(changes["version"]))
    elif source.table == "observations":
        changes["embedding"] = None
        # Naming the title fires the trigger that has the Markdown copy written again.
        changes.setdefault(
            "title", store.value(f"SELECT title FROM observations WHERE {row}", *finding.key)
        )
        if store.format >= 1:
            store.run("DELETE FROM vectors WHERE doc = ?", *finding.key)
    elif source.table == "passages":
        store.run("DELETE FROM passage_vectors WHERE doc = ?", *finding.key)
    settings = ", ".join(f"{column} = ?" for column in changes)
    sql = f"UPDATE OR REPLACE {source.table} SET {settings} WHERE {row}"
    store.run(sql, *changes.values(), *finding.key)


def _rewrite_all(store: Store, rescanner: Rescanner) -> None:
    with store.writing():
        for finding in list(find(store, rescanner)):
            _rewrite(store, finding)
        if store.format >= 1:
            # These name the words that matched, without the context that shows one to be a secret.
            store.run("DELETE FROM injections")
            store.run("DELETE FROM notes WHERE name GLOB ?", metadata.embedded_to("*").name)
            indexer.clear(store)


def scrub(store: Store, rescanner: Rescanner) -> None:
    """Free pages, the WAL and the indexes' dead terms are left to a purge's own last step.

    That step is marked as due first, so the next command finishes it if this one is killed.
    """
    metadata.NEEDS_SCRUB.set(store, 1)
    sent_log.clear(store)
    for file in backups_with_secrets(store, rescanner):
        with closing(backups.connect(file)) as backup:
            _rewrite_all(backup, rescanner)
    with store.writing():
        _rewrite_all(store, rescanner)
        metadata.NEEDS_SCRUB.set(store, 1)
        metadata.ERASED_AT.set(store, home.now())
        SCRUBS.add(store, 1)
    purge.scrub(store)
