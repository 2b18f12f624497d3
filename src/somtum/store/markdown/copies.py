"""The readable Markdown copies: one file for each live memory, and `index.md`."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from somtum.core import dates, home, locks
from somtum.core.locks import Lock
from somtum.core.progress import Advance, no_progress
from somtum.core.project import id_of
from somtum.core.records.memory import GLOBAL_ID, Memory
from somtum.core.text import front_matter, strings
from somtum.store import change_log, markers, memory_reader, metadata
from somtum.store.change_log import Change
from somtum.store.database import Store, marks
from somtum.store.markdown import index_page

_PLAIN = re.compile(r"[0-9A-Za-z][0-9A-Za-z_-]{15,63}")
ENDINGS = "endings.jsonl"
_REPEATS = "SELECT id FROM repeats WHERE of = ?"
_LIVE = memory_reader.STATES["live"]
_OPTIONAL = "files tags pinned folder author session_id source git_branch git_commit".split()
_OWED_AT_ONCE = 1_000


def _name_of(memory_id: str) -> str:
    # An imported id can be any text, so only a plain one may name a file.
    return f"{memory_id}.md" if _PLAIN.fullmatch(memory_id) else f"id-{id_of(memory_id)}.md"


def file_of(store: Store, memory_id: str, created_at: int) -> str:
    return os.path.join(store.folder, "memories", home.iso(created_at)[:7], _name_of(memory_id))


def render(memory: Memory) -> str:
    # JSON is valid YAML, and keeps any value on its own line.
    front = [
        f"id: {memory.id if _PLAIN.fullmatch(memory.id) else strings.as_json(memory.id)}",
        f"kind: {memory.kind}",
        f"created: {home.iso(memory.created_at)}",
        *(
            f"{name}: {strings.as_json(value)}"
            for name in _OPTIONAL
            if (value := getattr(memory, name))
        ),
        *([f"edited_at: {memory.edited_at}"] if memory.edited_at else []),
        f"tokens_saved: {memory.tokens_saved}",
        f"tokens_spent: {memory.tokens_spent}",
    ]
    title, body = strings.one_line(memory.title), strings.printable(memory.body)
    return "\n".join(["---", *front, "---", "", f"# {title}", "", body, ""])


def parse(copy: str) -> Memory:
    """For recovery alone. The original Somtum's copies have fewer fields."""
    fields, rest = front_matter.split(copy)
    title, _, body = rest.removeprefix("# ").partition("\n")
    known = {name: value for name, value in fields.items() if name in Memory.field_types}
    for name in known.keys() & {"edited_at", "tokens_saved", "tokens_spent"}:
        known[name] = int(known[name])
    created_at = dates.parse_iso(fields["created"])
    known |= {"title": title, "body": body.strip("\n"), "created_at": created_at}
    return Memory(**known)


def are_current(store: Store) -> bool:
    if store.project_id == GLOBAL_ID and not change_log.latest(store):
        return True
    has_index = os.path.exists(os.path.join(store.folder, "index.md"))
    return has_index and metadata.COPIED_TO.get(store) >= change_log.latest(store)


def _locked(store: Store) -> Lock:
    return Lock(os.path.join(store.folder, "copies.lock"), 600)


def _write(store: Store, memory: Memory) -> None:
    home.write(file_of(store, memory.id, memory.created_at), render(memory))


def _end(store: Store, change: Change, memory: Memory | None) -> None:
    if change.created_at is not None:
        home.remove(file_of(store, change.id, change.created_at))
    if not (memory or markers.is_set(store, change.id)) and markers.covers_memory(store, change.id):
        return  # It went alone, and that marker has a line of its own.
    ending = memory and {name: getattr(memory, name) for name in ("deleted_at", "superseded_by")}
    locks.append(os.path.join(store.folder, ENDINGS), json.dumps([change.id, ending]))
    # A turn that only repeated a purged memory would make it again, under its own id.
    for repeat in () if memory else store.column(_REPEATS, change.id):
        locks.append(os.path.join(store.folder, ENDINGS), json.dumps([repeat, None]))


def _follow(store: Store, changes: list[Change]) -> None:
    found = {each.id: each for each in memory_reader.with_ids(store, [each.id for each in changes])}
    for change in changes:
        if (memory := found.get(change.id)) and memory.live:
            _write(store, memory)
        else:
            _end(store, change, memory)


def _without_new(store: Store, changes: list[Change], present: set[str]) -> list[Change]:
    """Less the live memories that have no copy yet. `present` has the names of the copies."""
    ids = [change.id for change in changes]
    sql = f"SELECT id FROM observations WHERE id IN ({marks(ids)}) AND {_LIVE}"
    live = set(store.column(sql, *ids))
    return [each for each in changes if each.id not in live or _name_of(each.id) in present]


def update(
    store: Store, name: str, advance: Advance = no_progress, *, postpone_new: bool = False
) -> None:
    """Follow every change since the last call, whichever process made it or died making it.

    With `postpone_new`, new copies are left to `write_owed`. None is ever left out of date.
    """
    if are_current(store):
        return
    with _locked(store):
        copied_to = start = metadata.COPIED_TO.get(store)
        present = set(map(os.path.basename, on_disk(store))) if postpone_new else set()
        for batch in change_log.after(store, start):
            _follow(store, _without_new(store, batch, present) if postpone_new else batch)
            copied_to = batch[-1].seq
            advance(len(batch))
        home.write(os.path.join(store.folder, "index.md"), index_page.render(store, name))
        if postpone_new:
            if not are_owed(store):
                metadata.COPIES_OWED_AFTER.set(store, start)
            metadata.COPIES_OWED_TO.set(store, copied_to)
        metadata.COPIED_TO.set(store, copied_to)


def are_owed(store: Store) -> bool:
    return metadata.COPIES_OWED_AFTER.get(store) < metadata.COPIES_OWED_TO.get(store)


def write_owed(store: Store) -> None:
    """Write one batch of the copies that were postponed."""
    with _locked(store):
        after, end = metadata.COPIES_OWED_AFTER.get(store), metadata.COPIES_OWED_TO.get(store)
        batch = next(change_log.after(store, after, _OWED_AT_ONCE), [])
        for memory in memory_reader.with_ids(store, [each.id for each in batch if each.seq <= end]):
            if memory.live:
                _write(store, memory)
        metadata.COPIES_OWED_AFTER.set(store, min(batch[-1].seq, end) if batch else end)


def endings(folder: str) -> dict[str, dict[str, Any] | None]:
    """How each memory last lost its copy: forgotten or superseded, or with None, purged."""
    file = Path(folder, ENDINGS)
    found: dict[str, dict[str, Any] | None] = {}
    for line in file.read_bytes().splitlines() if file.exists() else ():
        with suppress(ValueError):
            found.update([json.loads(line)])
    return found


def on_disk(store: Store) -> set[str]:
    return {str(file) for file in Path(store.folder, "memories").glob("*/*.md")}


def expected(store: Store) -> set[str]:
    rows = store.rows(f"SELECT id, created_at FROM observations WHERE {_LIVE}")
    return {file_of(store, *row) for row in rows}


def orphans(store: Store) -> set[str]:
    """The files that stand for no memory that the database has or has purged."""
    if not (strays := on_disk(store) - expected(store)):
        return set()
    ids = [*store.column("SELECT id FROM observations"), *markers.purged_ids(store)]
    known = set(map(_name_of, ids))
    return {file for file in strays if not known & {os.path.basename(file), _own_name(file)}}


def _own_name(file: str) -> str | None:
    """The name that a renamed copy had."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        return _name_of(parse(Path(file).read_text("utf-8")).id)
    return None


def rebuild(store: Store, name: str) -> None:
    """An orphan stays: it may be the last copy."""
    for stray in on_disk(store) - expected(store) - orphans(store):
        home.remove(stray)
    metadata.COPIED_TO.set(store, 0)
    home.remove(os.path.join(store.folder, "index.md"))
    update(store, name)
