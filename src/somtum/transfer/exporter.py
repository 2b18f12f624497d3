"""Writing memories and turns out, one at a time."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from typing import Any

from somtum.core import dates, home
from somtum.core.errors import InputError
from somtum.core.records.journal import SPEAKERS
from somtum.core.records.memory import GLOBAL_ID
from somtum.core.text import markdown, strings
from somtum.store import catalog, memory_reader, memory_writer
from somtum.store.database import Store
from somtum.store.journal import entries, passages, turns
from somtum.store.schema.migrations import open_store
from somtum.store.workspace import Workspace, database_of
from somtum.transfer import journal_records
from somtum.transfer.records import to_record

Record = dict[str, Any]


def _journal_of(store: Store, include_deleted: bool) -> Iterator[Record]:
    for turn in turns.changed_after(store, 0):
        entry = entries.of_turn(store, turn)
        if not include_deleted:
            entry.passages = [] if turn.rewound else passages.of_turn(store, turn)
            if turns.has_forgotten(store, turn.conversation):
                entry.conversation, entry.open_items = entry.conversation.replace(title=None), []
        if entry.passages:
            yield journal_records.to_record(entry)


def of_store(store: Store, include_deleted: bool, journal: bool = False) -> Iterator[Record]:
    for memory in memory_reader.newest(
        store, memory_reader.Filter("all" if include_deleted else "kept")
    ):
        history = memory_writer.history(store, memory.id)
        # An earlier wording may quote a passage that is forgotten.
        if history and not include_deleted and turns.has_forgotten(store, memory.session_id):
            history = []
        yield to_record(memory, history)
    if journal:
        yield from _journal_of(store, include_deleted)


def of_all_stores(workspace: Workspace, include_deleted: bool, journal: bool) -> Iterator[Record]:
    """Each record names its store, which is how `import` knows to put it back there."""
    for name in [*catalog.store_ids(), GLOBAL_ID]:
        with closing(open_store(database_of(name), name, workspace.redact)) as store:
            origin = {"id": name, **catalog.description_of(name).fields()}
            for record in of_store(store, include_deleted, journal):
                yield {**record, "store": origin}


def _as_jsonl(records: Iterable[Record]) -> Iterator[str]:
    return (strings.as_json(record) + "\n" for record in records)


def _as_json(records: Iterable[Record]) -> Iterator[str]:
    before = "[\n  "
    for record in records:
        yield before + strings.as_json(record, indent=2).replace("\n", "\n  ")
        before = ",\n  "
    yield "[]\n" if before[0] == "[" else "\n]\n"


def _turn_as_markdown(record: Record) -> str:
    name = markdown.escaped(record["conversation"])
    heading = f"{dates.local_time(record['created_at'])}, conversation {name}"
    said = "".join(
        f"**{SPEAKERS[each['kind']]}:**\n\n{markdown.code_block(each['text'])}\n\n"
        for each in record["passages"]
    )
    return f"# {heading}\n\n{said}---\n"


def _as_markdown(records: Iterable[Record]) -> Iterator[str]:
    for record in records:
        if journal_records.is_turn(record):
            yield _turn_as_markdown(record)
            continue
        facts = {
            "id": record["id"],
            "kind": record["kind"],
            "created": home.iso(record["created_at"]),
            "files": ", ".join(record["files"]),
            "tags": ", ".join(record["tags"]),
        }
        lines = "".join(
            f"**{name}:** {markdown.inline(fact)}  \n" for name, fact in facts.items() if fact
        )
        yield f"# {markdown.inline(record['title'])}\n\n{lines}\n{markdown.block(record['body'])}\n\n---\n"


_FORMATS = {"json": _as_json, "jsonl": _as_jsonl, "markdown": _as_markdown}


def formatter(name: str) -> Callable[[Iterable[Record]], Iterator[str]]:
    if name not in _FORMATS:
        raise InputError(f"{name!r} is not a format. Choose from: {', '.join(_FORMATS)}.")
    return _FORMATS[name]


def of_project(workspace: Workspace, include_deleted: bool, journal: bool) -> Iterator[Record]:
    return of_store(workspace.store, include_deleted, journal)
