"""Adding and changing memories. Call these inside `store.writing()`."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from operator import attrgetter
from typing import Any

from somtum.core import home
from somtum.core.records.memory import Memory
from somtum.store import markers
from somtum.store.database import Store, marks
from somtum.store.memory_rows import COLUMNS, compact_json, to_column

# The parts of a memory that change independently. Each has a counter in `revisions`.
PARTS = {
    "text": ("kind", "title", "body", "files", "tags", "edited_at", "extent"),
    "place": ("folder", "anchors", "git_branch", "git_commit", "git_before_first_commit"),
    "forgotten": ("deleted_at",),
    "superseded": ("superseded_by",),
    "pinned": ("pinned",),
    "shared": ("shared",),
}
WORDING = ("kind", "title", "body", "files", "tags")

_INSERT = f"INSERT INTO observations ({', '.join(COLUMNS)}) VALUES"
# SQLite takes 32,766 parameters.
_ROWS_IN_A_STATEMENT = 1_000
_PROJECT_COLUMN = COLUMNS.index("project_id")
_PLAIN_TYPES = (str, int)
_column_values = attrgetter(*COLUMNS)


def _row(store: Store, memory: Memory) -> list[object]:
    row = list(_column_values(memory))
    row[_PROJECT_COLUMN] = store.project_id
    for at, value in enumerate(row):
        if value is not None and not isinstance(value, _PLAIN_TYPES):
            row[at] = to_column(COLUMNS[at], value)
    return row


def insert(store: Store, memory: Memory) -> bool:
    """False if the id is taken, or was purged."""
    return insert_many(store, [memory])[0]


def insert_many(store: Store, memories: Sequence[Memory]) -> list[bool]:
    """Whether each was added. A statement of many rows is several times as fast as one for each."""
    inserted = []
    for start in range(0, len(memories), _ROWS_IN_A_STATEMENT):
        some = memories[start : start + _ROWS_IN_A_STATEMENT]
        ids = [memory.id for memory in some]
        sql = f"SELECT id FROM observations WHERE id IN ({marks(ids)})"
        taken = {*store.column(sql, *ids), *markers.covered_among(store, ids)}
        rows = []
        for memory in some:
            inserted.append(memory.id not in taken)
            if inserted[-1]:
                taken.add(memory.id)
                rows.append(_row(store, memory))
        if rows:
            values = ",".join([f"({marks(COLUMNS)})"] * len(rows))
            store.run(f"{_INSERT} {values}", *chain.from_iterable(rows))
    return inserted


def overwrite(store: Store, memory_id: str, values: Mapping[str, Any]) -> None:
    settings = [f"{name} = ?" for name in values]
    if "title" in values or "body" in values:
        settings.append("embedding = NULL")
    store.run(
        f"UPDATE observations SET {', '.join(settings)} WHERE id = ?",
        *(to_column(name, value) for name, value in values.items()),
        memory_id,
    )


def update(store: Store, memory: Memory, *, keep_history: bool = True, **changes: Any) -> Memory:
    """Change a memory as read in this transaction, counting the change for sync."""
    changes = {name: value for name, value in changes.items() if value != getattr(memory, name)}
    if not changes:
        return memory
    if keep_history and changes.keys() & WORDING:
        add_version(store, memory.id, version_of(memory))
    revisions = dict(memory.revisions or {})
    for part, names in PARTS.items():
        if changes.keys() & names:
            revisions[part] = revisions.get(part, 0) + 1
    overwrite(store, memory.id, {**changes, "revisions": revisions})
    return memory.replace(**changes, revisions=revisions)


def wording(memory: Memory) -> dict[str, Any]:
    return {name: getattr(memory, name) for name in WORDING}


def digest(words: Mapping[str, Any]) -> str:
    return hashlib.sha256(compact_json([words[name] for name in WORDING]).encode()).hexdigest()[:16]


def version_of(memory: Memory, rival: bool = False) -> dict[str, Any]:
    """A memory's present wording, as an entry of its history."""
    revision = (memory.revisions or {}).get("text", 0)
    return {**wording(memory), "revision": revision, "rival": rival, "replaced_at": home.now()}


def version_key(version: Mapping[str, Any]) -> tuple[str, int]:
    """What tells one entry of a history from another."""
    return digest(version), version["revision"]


def add_version(store: Store, memory_id: str, version: Mapping[str, Any]) -> bool:
    words = compact_json({name: version[name] for name in WORDING})
    row = (*version_key(version), version["rival"], version["replaced_at"], words)
    sql = "INSERT OR IGNORE INTO history VALUES (?, ?, ?, ?, ?, ?)"
    return bool(store.run(sql, memory_id, *row))


def history(store: Store, memory_id: str) -> list[dict[str, Any]]:
    """Earlier and rival wordings, oldest first."""
    rows = store.rows(
        "SELECT version, revision, rival, replaced_at FROM history WHERE id = ?"
        " ORDER BY revision, digest",
        memory_id,
    )
    return [
        {**json.loads(version), "revision": revision, "rival": bool(rival), "replaced_at": at}
        for version, revision, rival, at in rows
    ]


def confirm(store: Store, memory_ids: Iterable[str], time: int) -> None:
    store.run_many(
        "UPDATE observations SET last_confirmed_at = max(?, coalesce(last_confirmed_at, 0))"
        " WHERE id = ?",
        [(time, memory_id) for memory_id in memory_ids],
    )


def note_repeat(store: Store, repeat: Memory, original: Memory) -> None:
    store.run(
        "INSERT OR REPLACE INTO repeats VALUES (?, ?, ?, ?)",
        *(repeat.id, original.id, repeat.session_id, repeat.extent),
    )
    confirm(store, [original.id], repeat.created_at)


def is_known_repeat(store: Store, memory: Memory) -> bool:
    sql = "SELECT 1 FROM repeats WHERE id = ? AND extent >= ?"
    return bool(store.value(sql, memory.id, memory.extent))


def was_corrected(store: Store, memory: Memory) -> bool:
    """A change of kind, tags or files corrects nothing that was said."""
    if not memory.edited_at:
        return False
    earlier = history(store, memory.id)
    return not earlier or (earlier[0]["title"], earlier[0]["body"]) != (memory.title, memory.body)
