"""Live memories by the exact paths that they name."""

import json
from collections.abc import Sequence

from somtum.store.database import Store

# Forgotten memories have no lookups.
_NAMING = """observations WHERE +superseded_by IS NULL AND rowid IN (
    SELECT doc FROM lookups WHERE key IN (SELECT 'file:' || value FROM json_each(?)))"""


def counts(store: Store) -> dict[str, int]:
    sql = """SELECT substr(key, 6), count(*) FROM lookups WHERE key > 'file:' AND key < 'file;'
        AND doc NOT IN (SELECT rowid FROM observations WHERE superseded_by IS NOT NULL) GROUP BY key"""
    return dict(store.rows(sql))


def count(store: Store, paths: Sequence[str]) -> int:
    """A memory that names several of the paths counts once."""
    return int(store.value(f"SELECT count(*) FROM {_NAMING}", json.dumps(paths)))


def newest_docs(store: Store, paths: Sequence[str], limit: int, offset: int) -> list[int]:
    sql = f"SELECT rowid FROM {_NAMING} ORDER BY +created_at DESC, id DESC LIMIT ? OFFSET ?"
    return store.column(sql, json.dumps(paths), limit, offset)
