"""Homes as the original Somtum wrote them, at any of its schema versions.

The schema is in `fixtures/original-schema.sql`, apart from the product's, so that a mistake in
one cannot hide behind the other.
"""

import re
import sqlite3
from contextlib import closing

from somtum.core.records.memory import GLOBAL_ID
from support import ROOT


def _run(path, name, version, project_id=""):
    sections = re.split(
        r"(?m)^-- version \d\n", (ROOT / "tests/fixtures" / name).read_text(encoding="utf-8")
    )
    with closing(sqlite3.connect(path)) as db:
        db.executescript("".join(sections[: version + 1]).replace("{id}", project_id))


def write_store(path, project_id, titles, version=7):
    path.parent.mkdir(parents=True, exist_ok=True)
    _run(path, "original-schema.sql", version)
    add_row(path, project_id, *titles)


def write_full_store(path, project_id, version):
    """With rows in every table."""
    write_store(path, project_id, [], version)
    _run(path, "original-rows.sql", version, project_id)


def write_home(home, project_id, version):
    write_full_store(home / "projects" / project_id / "db.sqlite", project_id, version)
    write_store(home / "global.db", GLOBAL_ID, ["Prefer small commits"], version)
    (home / "config.json").write_text('{"injection": {"k": 5}}')


def add_row(path, project_id, *titles):
    with closing(sqlite3.connect(path)) as db, db:
        db.executemany(
            "INSERT INTO observations (id, project_id, session_id, kind, title, body, created_at)"
            " VALUES (upper(hex(randomblob(13))), ?, 's', 'decision', ?, ?, 1772000000000)",
            [(project_id, title, f"Because {title.lower()}.") for title in titles],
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
