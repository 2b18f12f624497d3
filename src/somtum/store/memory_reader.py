"""Reading memories."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from somtum.core.records.memory import BRIEF, Memory
from somtum.store.database import Store, marks
from somtum.store.filters import RowFilter, file_test
from somtum.store.memory_rows import COLUMNS, from_row

# The unary plus keeps SQLite off the indexes on these columns, which nearly every row matches.
_LIVE_ROW = "+deleted_at IS NULL AND +superseded_by IS NULL"
_OUTSIDE_JOURNAL = "NOT EXISTS (SELECT 1 FROM turn_memories WHERE memory = id)"
STATES = {
    "live": _LIVE_ROW,
    "kept": "+deleted_at IS NULL",
    "pinned": f"pinned AND {_LIVE_ROW}",
    "superseded": "superseded_by IS NOT NULL AND +deleted_at IS NULL",
    "forgotten": "deleted_at IS NOT NULL",
    "all": "1",
}
_SELECT = f"SELECT {', '.join(COLUMNS)}, length(embedding), rowid FROM observations"
_FIELDS = (*COLUMNS, "embedding_bytes")


def _memory(row: Sequence[Any]) -> Memory:
    return from_row(_FIELDS, row)


def _where(store: Store, clause: str, *parameters: Any) -> list[Memory]:
    return [_memory(row) for row in store.rows(f"{_SELECT} WHERE {clause}", *parameters)]


def get(store: Store, memory_id: str) -> Memory | None:
    return next(iter(_where(store, "id = ?", memory_id)), None)


def by_doc(store: Store, docs: Sequence[int]) -> dict[int, Memory]:
    rows = store.rows(f"{_SELECT} WHERE rowid IN ({marks(docs)})", *docs)
    return {row[-1]: _memory(row) for row in rows}


def with_ids(store: Store, ids: Sequence[str]) -> list[Memory]:
    return _where(store, f"id IN ({marks(ids)})", *ids)


def original_vector(store: Store, memory_id: str) -> bytes:
    return store.value("SELECT embedding FROM observations WHERE id = ?", memory_id) or b""


def with_id_part(store: Store, part: str, limit: int) -> list[Memory]:
    ids = "SELECT id FROM observations WHERE instr(upper(id), upper(?)) LIMIT ?"
    return _where(store, f"id IN ({ids})", part, limit)


def looked_up(
    store: Store, keys: Sequence[str], limit: int, kinds: Sequence[str] = ()
) -> list[Memory]:
    """The newest memories under keys of `lookups`, forgotten ones aside."""
    kind = "SELECT kind FROM observations WHERE observations.rowid = doc"
    of_kind = f"AND ({kind}) IN ({marks(kinds)})" if kinds else ""
    docs = (
        f"SELECT doc FROM lookups WHERE key IN ({marks(keys)}) {of_kind} ORDER BY doc DESC LIMIT ?"
    )
    return _where(store, f"rowid IN ({docs}) ORDER BY created_at DESC", *keys, *kinds, limit)


class Filter(RowFilter):
    """Which memories to take. Times are inclusive."""

    text = "title || ' ' || body"

    def __init__(
        self,
        state: str = "live",
        *,
        kind: str | None = None,
        file: str | None = None,
        tag: str | None = None,
        branch: str | None = None,
        session_id: str | None = None,
        since: int | None = None,
        until: int | None = None,
    ) -> None:
        folded_tag = tag and tag.casefold()
        given = {
            "kind = ?": kind,
            **file_test("files", file),
            "EXISTS (SELECT 1 FROM json_each(tags) WHERE casefold(value) = ?)": folded_tag,
            "git_branch = ?": branch,
            "session_id = ?": session_id,
            "created_at >= ?": since,
            "created_at <= ?": until,
        }
        super().__init__(STATES[state], given)
        self.narrows |= state in ("pinned", "superseded")


class NoteFilter(Filter):
    """The live memories that no thread speaks for: written, imported, distilled or edited ones."""

    def __init__(self, threads_are_told: bool) -> None:
        super().__init__()
        self.sql += f" AND session_id != '{BRIEF}'"
        if threads_are_told:
            self.sql += f" AND (edited_at OR source IS 'distilled' OR {_OUTSIDE_JOURNAL})"


def newest(
    store: Store, wanted: Filter, limit: int = -1, offset: int = 0, outside_journal: bool = False
) -> Iterator[Memory]:
    unlinked = f"AND {_OUTSIDE_JOURNAL}" if outside_journal else ""
    sql = f"{_SELECT} WHERE {wanted.sql} {unlinked} ORDER BY created_at DESC, id DESC LIMIT ? OFFSET ?"
    return map(_memory, store.stream(sql, *wanted.parameters, limit, offset))


def is_wanted(store: Store, memory: Memory, wanted: Filter) -> bool:
    sql = f"SELECT 1 FROM observations WHERE id = ? AND {wanted.sql}"
    return bool(store.value(sql, memory.id, *wanted.parameters))


def ids(store: Store, wanted: Filter) -> list[str]:
    """Newest first."""
    sql = f"SELECT id FROM observations WHERE {wanted.sql} ORDER BY created_at DESC, id DESC"
    return store.column(sql, *wanted.parameters)


def forgotten(store: Store, wanted: Filter, batch: int = 500) -> Iterator[list[Memory]]:
    """Those of the wanted that are forgotten, in batches, the last stored first."""
    sql = f"SELECT rowid FROM observations WHERE deleted_at IS NOT NULL AND {wanted.sql}"
    found = sorted(store.column(sql, *wanted.parameters), reverse=True)
    for start in range(0, len(found), batch):
        loaded = by_doc(store, found[start : start + batch])
        yield [loaded[doc] for doc in sorted(loaded, reverse=True)]


def docs(store: Store, wanted: Filter) -> list[int]:
    return store.column(f"SELECT rowid FROM observations WHERE {wanted.sql}", *wanted.parameters)


def count(store: Store, wanted: Filter | None = None) -> int:
    wanted = wanted or Filter()
    sql = f"SELECT count(*) FROM observations WHERE {wanted.sql}"
    return int(store.value(sql, *wanted.parameters))


def one_for_each_branch(store: Store, limit: int = 200) -> list[Memory]:
    latest = """SELECT max(rowid) FROM observations WHERE git_branch IS NOT NULL
        GROUP BY project_id, git_branch ORDER BY 1 DESC LIMIT ?"""
    return _where(store, f"rowid IN ({latest})", limit)


def known_among(store: Store, ids: Sequence[str]) -> list[str]:
    """Those that are stored or purged, the memories that the others repeated, and their distilled notes."""
    return store.column(
        """WITH given (id) AS (SELECT value FROM json_each(?))
        SELECT id FROM observations WHERE id IN given UNION SELECT id FROM purged WHERE id IN given
        UNION SELECT of FROM repeats WHERE id IN given
        UNION SELECT note.id FROM observations AS plain CROSS JOIN observations AS note USING (created_at)
        WHERE plain.id IN given AND note.source = 'distilled'""",
        json.dumps(ids),
    )


def superseded_by(store: Store, memory_id: str) -> list[Memory]:
    return _where(store, "superseded_by = ?", memory_id)


def of_turns(store: Store, turn_keys: Sequence[int]) -> list[tuple[int, Memory]]:
    """Each turn's key with each of its memories, oldest first."""
    links = store.rows(
        f"SELECT turn, memory FROM turn_memories WHERE turn IN ({marks(turn_keys)})", *turn_keys
    )
    found = {each.id: each for each in with_ids(store, list({name for _, name in links}))}
    pairs = [(key, found[name]) for key, name in links if name in found]
    return sorted(pairs, key=lambda pair: pair[1].created_at)
