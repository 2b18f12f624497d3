"""Homes as the original Somtum wrote them, at any of its schema versions."""

import sqlite3
from contextlib import closing

from somtum.store.schema import legacy


def write_store(path, project_id, titles, version=7):
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(
            "CREATE TABLE schema_migrations (version INTEGER PRIMARY KEY,"
            " name TEXT NOT NULL, applied_at INTEGER NOT NULL)"
        )
        for number, (name, statements) in enumerate(list(legacy.VERSIONS.items())[:version], 1):
            for statement in statements:
                db.execute(statement)
            db.execute("INSERT INTO schema_migrations VALUES (?, ?, 1)", (number, name))
    for title in titles:
        add_row(path, project_id, title)


def add_row(path, project_id, title):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(
            "INSERT INTO observations (id, project_id, session_id, kind, title, body, created_at)"
            " VALUES (upper(hex(randomblob(13))), ?, 's', 'decision', ?, ?, 1772000000000)",
            (project_id, title, f"Because {title.lower()}."),
        )


def dump(path):
    """Every row of every ordinary table, by column name."""
    with closing(sqlite3.connect(path)) as db:
        db.row_factory = sqlite3.Row
        tables = [
            row[0] for row in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
        ]
        ordinary = (
            name
            for name in tables
            if "_fts" not in name and not name.startswith(("sqlite_", "keywords"))
        )
        return {
            name: [dict(row) for row in db.execute(f"SELECT * FROM {name}")] for name in ordinary
        }
