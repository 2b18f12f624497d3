"""Reading memories."""

from __future__ import annotations

from somtum.core.memory import Memory
from somtum.core.text.strings import well_formed
from somtum.store.database import marks
from somtum.store.memory_rows import COLUMNS, from_row

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

    from somtum.store.database import Store

LIVE = "deleted_at IS NULL AND superseded_by IS NULL"
# The unary plus keeps SQLite off the indexes on these columns, which nearly every row matches.
_LIVE_ROW = "+deleted_at IS NULL AND +superseded_by IS NULL"
STATES = {
    "live": _LIVE_ROW,
    "kept": "+deleted_at IS NULL",
    "pinned": f"pinned AND {_LIVE_ROW}",
    "superseded": "superseded_by IS NOT NULL AND +deleted_at IS NULL",
    "forgotten": "deleted_at IS NOT NULL",
    "all": "1",
}
_SELECT = f"SELECT rowid, length(embedding), {', '.join(COLUMNS)} FROM observations"
_SELECTED = ("rowid", "embedding_bytes", *COLUMNS)


def _memory(row: Sequence[Any]) -> Memory:
    return from_row(dict(zip(_SELECTED, row, strict=True)))


def _where(store: Store, clause: str, *parameters: Any) -> list[Memory]:
    return [_memory(row) for row in store.rows(f"{_SELECT} WHERE {clause}", *parameters)]


def get(store: Store, memory_id: str) -> Memory | None:
    return next(iter(_where(store, "id = ?", memory_id)), None)


def by_doc(store: Store, docs: Sequence[int]) -> dict[int, Memory]:
    rows = store.rows(f"{_SELECT} WHERE rowid IN ({marks(docs)})", *docs)
    return {row[0]: _memory(row) for row in rows}


def original_vector(store: Store, memory_id: str) -> bytes:
    return store.value("SELECT embedding FROM observations WHERE id = ?", memory_id) or b""


def with_id_part(store: Store, part: str, limit: int) -> list[Memory]:
    ids = "SELECT id FROM observations WHERE instr(upper(id), upper(?)) LIMIT ?"
    return _where(store, f"id IN ({ids})", part, limit)


def looked_up(
    store: Store, keys: Sequence[str], limit: int, kinds: Sequence[str] = ()
) -> list[Memory]:
    """The newest memories under keys of `lookups`, forgotten ones aside."""
    of_kind = f"AND +kind IN ({marks(kinds)})" if kinds else ""
    docs = f"""SELECT doc FROM lookups JOIN observations ON observations.rowid = doc
        WHERE key IN ({marks(keys)}) {of_kind} ORDER BY doc DESC LIMIT ?"""
    return _where(store, f"rowid IN ({docs}) ORDER BY created_at DESC", *keys, *kinds, limit)


class Filter:
    """Which memories to take. `file` names a file or a folder; times are inclusive."""

    def __init__(
        self,
        state: str = "live",
        *,
        kind: str | None = None,
        file: str | None = None,
        tag: str | None = None,
        branch: str | None = None,
        session_id: str | None = None,
        containing: str | None = None,
        since: int | None = None,
        until: int | None = None,
    ) -> None:
        given = {
            "kind = ?": kind,
            "EXISTS (SELECT 1 FROM json_each(files) WHERE instr('/' || value || '/', ?))": (
                file and f"/{file.strip('/')}/"
            ),
            "EXISTS (SELECT 1 FROM json_each(tags) WHERE value = ?)": tag,
            "git_branch = ?": branch,
            "session_id = ?": session_id,
            "instr(lower(title || ' ' || body), lower(?))": containing,
            "created_at >= ?": since,
            "created_at <= ?": until,
        }
        tests = {test: value for test, value in given.items() if value is not None}
        self.narrows = bool(tests) or state in ("pinned", "superseded")
        self.sql = " AND ".join([STATES[state], *tests])
        self.parameters = tuple(
            well_formed(value) if isinstance(value, str) else value for value in tests.values()
        )


def newest(store: Store, wanted: Filter, limit: int = -1, offset: int = 0) -> Iterator[Memory]:
    sql = f"{_SELECT} WHERE {wanted.sql} ORDER BY created_at DESC, id DESC LIMIT ? OFFSET ?"
    return map(_memory, store.stream(sql, *wanted.parameters, limit, offset))


def docs(store: Store, wanted: Filter) -> list[int]:
    return store.column(f"SELECT rowid FROM observations WHERE {wanted.sql}", *wanted.parameters)


def count(store: Store, wanted: Filter | None = None) -> int:
    wanted = wanted or Filter()
    sql = f"SELECT count(*) FROM observations WHERE {wanted.sql}"
    return int(store.value(sql, *wanted.parameters))


def last_conversation(store: Store, besides: str) -> str | None:
    session_id: str | None = store.value(
        f"""SELECT session_id FROM observations
        WHERE {_LIVE_ROW} AND session_id NOT IN (?, 'manual', 'import') AND author IS NULL
        ORDER BY created_at DESC LIMIT 1""",
        besides,
    )
    return session_id


def one_for_each_branch(store: Store, limit: int = 200) -> list[Memory]:
    latest = """SELECT max(rowid) FROM observations WHERE git_branch IS NOT NULL
        GROUP BY project_id, git_branch ORDER BY 1 DESC LIMIT ?"""
    return _where(store, f"rowid IN ({latest})", limit)
