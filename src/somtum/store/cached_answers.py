"""The prompt cache's rows."""

import json
from typing import Any

from somtum.core.light_dataclass import Record
from somtum.store.database import Store, marks


class Answer(Record):
    id: str
    prompt_hash: str
    prompt_text: str
    response: str
    model: str
    created_at: int
    hit_count: int = 0
    false_hit_count: int = 0
    tokens: int = 0
    gist: str | None = None
    # Hashes by path. None in the original Somtum's entries, which have the next two instead.
    rests_on: dict[str, str] | None = None
    context_fingerprint: str = ""
    files_touched: list[str]


_FIELDS = tuple(Answer.__annotations__)
# An answer goes with its turn and its memory: one that the user forgot or corrected is not served.
_USABLE = """NOT invalidated AND NOT EXISTS (SELECT 1 FROM observations AS memory
    WHERE memory.id = coalesce((SELECT of FROM repeats WHERE id = cache_entries.id), cache_entries.id)
    AND coalesce(deleted_at, edited_at) IS NOT NULL)
    AND NOT EXISTS (SELECT 1 FROM turns JOIN passages ON turn = key WHERE turns.id = cache_entries.id
    AND coalesce(turns.deleted_at, passages.deleted_at, passages.superseded_by) IS NOT NULL)"""


def _where(store: Store, clause: str, *parameters: Any) -> list[Answer]:
    sql = f"SELECT {', '.join(_FIELDS)} FROM cache_entries WHERE {_USABLE} AND {clause}"
    found = [dict(zip(_FIELDS, row, strict=True)) for row in store.rows(sql, *parameters)]
    for fields in found:
        for name in ("rests_on", "files_touched"):
            fields[name] = fields[name] and json.loads(fields[name])
    return [Answer(**fields) for fields in found]


def by_hash(store: Store, prompt_hash: str) -> list[Answer]:
    return _where(store, "prompt_hash = ?", prompt_hash)


def by_id(store: Store, entry_id: str) -> Answer | None:
    return next(iter(_where(store, "id = ?", entry_id)), None)


def by_gist(store: Store, gist: str) -> list[Answer]:
    return _where(store, "gist = ? ORDER BY created_at DESC LIMIT 3", gist)


def usable(store: Store) -> list[Answer]:
    return _where(store, "1 ORDER BY last_hit_at DESC")


def count_usable(store: Store) -> int:
    return int(store.value(f"SELECT count(*) FROM cache_entries WHERE {_USABLE}"))


def save(store: Store, answer: Answer) -> None:
    fields = answer.fields() | {"last_hit_at": answer.created_at}
    fields |= {name: json.dumps(fields[name]) for name in ("rests_on", "files_touched")}
    sql = f"INSERT OR REPLACE INTO cache_entries ({', '.join(fields)}) VALUES ({marks(fields)})"
    store.run(sql, *fields.values())


def was_retired(store: Store, entry_id: str) -> bool:
    return bool(store.value("SELECT invalidated FROM cache_entries WHERE id = ?", entry_id))


def retire(store: Store, entry_id: str) -> bool:
    return bool(store.run("UPDATE cache_entries SET invalidated = 1 WHERE id = ?", entry_id))


def reinstate(store: Store, entry_id: str) -> bool:
    return bool(store.run("UPDATE cache_entries SET invalidated = 0 WHERE id = ?", entry_id))


def count(store: Store, event: str, entry_id: str | None, at: int) -> None:
    """Count a `cache_hit`, `cache_miss`, `cache_stale` or `cache_false_hit`."""
    if event in ("cache_stale", "cache_false_hit") and entry_id:
        retire(store, entry_id)
    if event == "cache_false_hit":
        store.run(
            "UPDATE cache_entries SET false_hit_count = false_hit_count + 1 WHERE id = ?", entry_id
        )
        return
    hit = event == "cache_hit"
    if hit:
        store.run(
            "UPDATE cache_entries SET hit_count = hit_count + 1, last_hit_at = ? WHERE id = ?",
            at,
            entry_id,
        )
    store.run(
        """INSERT INTO cache_hit_stats VALUES (?1, ?2, 1 - ?2, ?3) ON CONFLICT (project_id) DO UPDATE SET
        hit_count = hit_count + ?2, miss_count = miss_count + 1 - ?2, last_hit_at = coalesce(?3, last_hit_at)""",
        *(store.project_id, hit, at if hit else None),
    )


def prune(store: Store, made_before: int, most: int) -> None:
    store.run("DELETE FROM cache_entries WHERE created_at < ?", made_before)
    kept = "SELECT id FROM cache_entries ORDER BY invalidated, last_hit_at DESC LIMIT ?"
    store.run(f"DELETE FROM cache_entries WHERE id NOT IN ({kept})", most)


def clear(store: Store) -> int:
    return store.run("DELETE FROM cache_entries")


def has_any(store: Store) -> bool:
    return bool(store.value("SELECT 1 FROM cache_entries WHERE NOT invalidated"))
