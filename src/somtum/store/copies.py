"""The readable Markdown copies: one file for each live memory, and `index.md`."""

import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from somtum import front_matter, home, text
from somtum.locks import locked
from somtum.memory import KINDS, Memory
from somtum.project import id_of
from somtum.store import changes, memories
from somtum.store.database import Store
from somtum.store.memories import Filter

_HEADINGS = ("Decisions", "Learnings", "Bugfixes", "File summaries", "Commands", "Other")
_PLAIN = re.compile(r"[0-9A-Za-z][0-9A-Za-z_-]{15,63}")
_ENDINGS = "endings.jsonl"
_WEEK = 7 * 86_400_000


def file_of(store: Store, memory_id: str, created_at: int) -> str:
    # An imported id can be any text, so only a plain one may name a file.
    name = memory_id if _PLAIN.fullmatch(memory_id) else f"id-{id_of(memory_id)}"
    return os.path.join(store.folder, "memories", home.iso(created_at)[:7], f"{name}.md")


def render(memory: Memory) -> str:
    optional = (
        "files",
        "tags",
        "pinned",
        "folder",
        "author",
        "session_id",
        "source",
        "git_branch",
        "git_commit",
    )
    # JSON is valid YAML, and keeps any value on its own line.
    front = [
        f"id: {memory.id if _PLAIN.fullmatch(memory.id) else text.as_json(memory.id)}",
        f"kind: {memory.kind}",
        f"created: {home.iso(memory.created_at)}",
        *(
            f"{name}: {text.as_json(value)}"
            for name in optional
            if (value := getattr(memory, name))
        ),
        *([f"edited_at: {memory.edited_at}"] if memory.edited_at else []),
        f"tokens_saved: {memory.tokens_saved}",
        f"tokens_spent: {memory.tokens_spent}",
    ]
    title, body = text.one_line(memory.title), text.printable(memory.body)
    return "\n".join(["---", *front, "---", "", f"# {title}", "", body, ""])


def parse(copy: str) -> Memory:
    """For recovery alone. The original Somtum's copies have fewer fields."""
    fields, rest = front_matter.split(copy)
    title, _, body = rest.removeprefix("# ").partition("\n")
    known = {name: value for name, value in fields.items() if name in memories.FIELDS}
    for name in known.keys() & {"edited_at", "tokens_saved", "tokens_spent"}:
        known[name] = int(known[name])
    created_at = round(datetime.fromisoformat(fields["created"]).timestamp() * 1000)
    return Memory(**known).replace(title=title, body=body.strip("\n"), created_at=created_at)


def catch_up(store: Store, name: str, advance: Callable[[int], object] = bool) -> None:
    """Follow every change since the last call, whichever process made it or died making it."""
    index = os.path.join(store.folder, "index.md")
    if store.noted("copied_to", 0) >= changes.latest(store) and os.path.exists(index):
        return
    with locked(os.path.join(store.folder, "copies.lock"), 600):
        copied_to = store.noted("copied_to", 0)
        for batch in changes.after(store, copied_to):
            for change in batch:
                memory = memories.get(store, change.id)
                if memory and memory.live:
                    home.write(file_of(store, memory.id, memory.created_at), render(memory))
                    continue
                if change.created_at is not None:
                    home.remove(file_of(store, change.id, change.created_at))
                ending = memory and {
                    name: getattr(memory, name) for name in ("deleted_at", "superseded_by")
                }
                home.append(os.path.join(store.folder, _ENDINGS), json.dumps([change.id, ending]))
            copied_to = batch[-1].seq
            advance(len(batch))
        home.write(index, "\n\n".join(_index_blocks(store, name)) + "\n")
        store.note("copied_to", copied_to)


def endings(store: Store) -> dict[str, dict[str, Any] | None]:
    """How each memory last lost its copy: forgotten or superseded, or with None, purged."""
    file = Path(store.folder, _ENDINGS)
    found: dict[str, dict[str, Any] | None] = {}
    for line in file.read_bytes().splitlines() if file.exists() else ():
        with suppress(ValueError):
            found.update([json.loads(line)])
    return found


def on_disk(store: Store) -> set[str]:
    return {str(file) for file in Path(store.folder, "memories").glob("*/*.md")}


def expected(store: Store) -> set[str]:
    rows = store.rows(f"SELECT id, created_at FROM observations WHERE {memories.LIVE}")
    return {file_of(store, *row) for row in rows}


def rebuild(store: Store, name: str) -> None:
    for stray in on_disk(store) - expected(store):
        home.remove(stray)
    store.note("copied_to", 0)
    home.remove(os.path.join(store.folder, _ENDINGS))
    home.remove(os.path.join(store.folder, "index.md"))
    catch_up(store, name)


def _entry(memory: Memory) -> str:
    line = f"- [{home.iso(memory.created_at)[:10]}] `{memory.id}` {memory.title}"
    files = ", ".join(f"`{file}`" for file in memory.files[:10])
    return text.one_line(f"{line} — {files}" if files else line)


def _index_blocks(store: Store, name: str) -> Iterator[str]:
    counts = dict(
        store.rows(f"SELECT kind, count(*) FROM observations WHERE {Filter().sql} GROUP BY +kind")
    )
    total = sum(counts.values())
    per_kind = 20 if total >= 1000 else -1
    yield "<!-- Generated by Somtum and overwritten often. Change a memory with `somtum edit ID`. -->"
    yield f"# {text.one_line(name)} Memory Index"
    yield f"Last updated: {home.iso(home.now())}. {text.count(total)}."
    yield "## By kind"
    for kind, heading in zip(KINDS, _HEADINGS, strict=True):
        if counts.get(kind):
            entries = [
                _entry(memory) for memory in memories.newest(store, Filter(kind=kind), per_kind)
            ]
            if rest := counts[kind] - len(entries):
                entries.append(f"- and {rest:,} more: `somtum list --kind {kind}`")
            yield f"### {heading} ({counts[kind]})"
            yield "\n".join(entries)
    if files := most_named_files(store, 20):
        yield "## By file (most-referenced)"
        yield "\n".join(
            text.one_line(f"- `{file}` — {text.count(count)}: " + ", ".join(f"`{i}`" for i in ids))
            for file, count, ids in files
        )
    recent = memories.newest(store, Filter(since=home.now() - _WEEK), 100)
    yield "## Recent (last 7 days)"
    yield "\n".join(map(_entry, recent)) or "- _none_"


def most_named_files(store: Store, limit: int) -> list[tuple[str, int, list[str]]]:
    """Each file, how many live memories name it, and the newest ten of their ids."""
    rows = store.rows(
        """SELECT key, count(*) FROM lookups WHERE key > 'file:' AND key < 'file;'
        AND doc NOT IN (SELECT rowid FROM observations WHERE superseded_by IS NOT NULL)
        GROUP BY key ORDER BY 2 DESC, 1 LIMIT ?""",
        limit,
    )
    return [
        (key[5:], count, [found.id for found in memories.looked_up(store, [key], 10) if found.live])
        for key, count in rows
    ]
