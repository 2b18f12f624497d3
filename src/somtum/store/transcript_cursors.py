"""How far each transcript has been read."""

import json
from typing import Any, NamedTuple

from somtum.core import home
from somtum.core.text import strings
from somtum.store.database import Store


class Cursor(NamedTuple):
    # The start of the last turn, which may yet grow.
    resume_at: int = 0
    read_to: int = 0
    # A checksum of the bytes before `read_to`, to notice a file that was rewritten.
    mark: str = ""
    # What the reader knew at `resume_at` and could not learn from later lines.
    context: dict[str, Any] | None = None


def get(store: Store, path: str) -> Cursor:
    sql = "SELECT resume_at, read_to, mark, context FROM transcripts WHERE path = ?"
    for resume_at, read_to, mark, context in store.rows(sql, strings.well_formed(path)):
        return Cursor(resume_at, read_to, mark, json.loads(context))
    return Cursor()


def save(store: Store, path: str, cursor: Cursor) -> None:
    store.run(
        "INSERT OR REPLACE INTO transcripts VALUES (?, ?, ?, ?, ?, ?)",
        strings.well_formed(path),
        *cursor[:3],
        json.dumps(cursor.context),
        home.now(),
    )


def lately_read(store: Store, since: int) -> list[str]:
    return store.column("SELECT path FROM transcripts WHERE read_at >= ?", since)
