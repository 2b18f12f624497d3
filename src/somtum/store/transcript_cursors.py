"""The stored cursor of each transcript."""

import json

from somtum.core import home
from somtum.core.records.transcript_cursor import Cursor
from somtum.core.text import strings
from somtum.store.database import Store


def get(store: Store, location: str) -> Cursor:
    sql = "SELECT resume_at, read_to, mark, context, unjournaled FROM transcripts WHERE path = ?"
    for resume_at, read_to, mark, context, unjournaled in store.rows(
        sql, strings.well_formed(location)
    ):
        return Cursor(
            resume_at=resume_at,
            read_to=read_to,
            mark=mark,
            unjournaled=unjournaled,
            context=json.loads(context) or {},
        )
    return Cursor()


def save(store: Store, location: str, cursor: Cursor) -> None:
    store.run(
        "INSERT OR REPLACE INTO transcripts VALUES (?, ?, ?, ?, ?, ?, ?)",
        strings.well_formed(location),
        *(
            cursor.resume_at,
            cursor.read_to,
            cursor.mark,
            json.dumps(cursor.context),
            home.now(),
            cursor.unjournaled,
        ),
    )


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
