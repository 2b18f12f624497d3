"""The stored cursor of each transcript."""

import json

from somtum.core import home
from somtum.core.records.transcript_cursor import Cursor
from somtum.core.text import strings
from somtum.store.database import Store, marks

_FIELDS = list(Cursor.field_types)


def get(store: Store, location: str) -> Cursor:
    sql = f"SELECT {', '.join(_FIELDS)} FROM transcripts WHERE path = ?"
    for row in store.rows(sql, strings.well_formed(location)):
        fields = dict(zip(_FIELDS, row, strict=True))
        fields["context"] = json.loads(fields["context"]) or {}
        return Cursor(**fields)
    return Cursor()


def save(store: Store, location: str, cursor: Cursor) -> None:
    row = cursor.fields() | {"path": strings.well_formed(location), "read_at": home.now()}
    row["context"] = json.dumps(cursor.context)
    sql = f"INSERT OR REPLACE INTO transcripts ({', '.join(row)}) VALUES ({marks(row)})"
    store.run(sql, *row.values())


def read_since(store: Store, time: int) -> list[str]:
    return store.column("SELECT path FROM transcripts WHERE read_at >= ?", time)


def read_without_journal(store: Store) -> list[str]:
    return store.column("SELECT path FROM transcripts WHERE unjournaled")


def last_read_at(store: Store) -> int | None:
    time: int | None = store.value("SELECT max(read_at) FROM transcripts")
    return time


def drop_file_names(store: Store) -> None:
    """A cursor names the files that its conversation last saw. Without them, it assumes any."""
    store.run(
        """UPDATE transcripts SET context = json_replace(context, '$.in_focus', json('[]'),
        '$.cache.files', json('{}'), '$.cache.saw_everything', json('true'))"""
    )


def client_versions(store: Store) -> list[tuple[str, str]]:
    """Each agent's name, with the version that wrote the transcript that was read last."""
    rows = store.rows(
        """SELECT json_extract(context, '$.agent') AS agent, json_extract(context, '$.version'),
        max(read_at) FROM transcripts WHERE agent IS NOT NULL GROUP BY agent"""
    )
    return [(agent, str(version or "")) for agent, version, _ in rows]
