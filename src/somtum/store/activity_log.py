"""What hooks injected, and the counters kept about it.

A hook never waits for the database's write lock. It appends to a log, which the next
process with time to spare moves into the database.
"""

import json
import os
from typing import Any

from somtum.core import home, locks
from somtum.core.errors import BusyError
from somtum.store.database import Store

_FILE = "activity.jsonl"
# The exact texts: the file that is written, and the one that it replaces when it is full.
SENT_FILES = ("sent.jsonl", "sent.1.jsonl")
SENT_FILE_BYTES = 2_000_000


def record(folder: str, event: str, session_id: str, tokens: int = 0, **details: Any) -> None:
    entry = {"at": home.now(), "event": event, "session_id": session_id, "tokens": tokens}
    try:
        locks.append(os.path.join(folder, _FILE), json.dumps({**entry, **details}))
    except (OSError, BusyError):
        return  # A full disk costs the count, not the answer.


def record_sent(folder: str, entry: dict[str, Any]) -> None:
    """`sent_log` reads these. The writing is here to spare hooks an import."""
    newer, older = (os.path.join(folder, name) for name in SENT_FILES)
    try:
        if locks.append(newer, json.dumps(entry)) > SENT_FILE_BYTES:
            os.replace(newer, older)
    except (OSError, BusyError):
        return  # A full disk costs the record, not the answer.


def add_to_ledger(store: Store, event: str, tokens: int, session_id: str | None, at: int) -> None:
    store.run(
        "INSERT INTO token_ledger (project_id, session_id, event, tokens, created_at)"
        " VALUES (?, ?, ?, ?, ?)",
        *(store.project_id, session_id, event, tokens, at),
    )


def _count_search(store: Store, strategy: str, at: int) -> None:
    store.run(
        "INSERT INTO retrieval_stats VALUES (?1, ?2, 1, ?3)"
        " ON CONFLICT (project_id, strategy) DO UPDATE SET call_count = call_count + 1, last_called_at = ?3",
        *(store.project_id, strategy, at),
    )


def flush(store: Store, shared: Store) -> None:
    """Move the log into the database. `shared` is the global store."""
    log = os.path.join(store.folder, _FILE)
    if not os.path.exists(log):
        return
    taken = log + ".taken"
    with store.writing():
        try:
            os.replace(log, taken)
        except OSError:
            return  # Another process took it first or, on Windows, has it open.
        with open(taken, "rb") as lines:
            for line in lines:
                try:
                    _store_entry(store, shared, json.loads(line))
                except (ValueError, KeyError, TypeError, AttributeError):
                    continue  # Cut short by a full disk.
        home.remove(taken)


def _store_entry(store: Store, shared: Store, entry: dict[str, Any]) -> None:
    from somtum.store import cached_answers, memory_writer

    at, event, session_id = entry["at"], entry["event"], entry["session_id"]
    if entry["tokens"]:
        add_to_ledger(store, "injection", entry["tokens"], session_id, at)
    for name, tokens in entry.get("ledger", {}).items():
        add_to_ledger(store, name, tokens, session_id, at)
    if event == "search":
        _count_search(store, entry["strategy"], at)
    for holder in (store, shared) if event == "read" else ():
        memory_writer.confirm(holder, entry["ids"], at)
    if event.startswith("cache_"):
        cached_answers.count(store, event, entry.get("entry"), at)
    if "candidates" in entry:
        injected = [found for found in entry["candidates"] if found["told"]]
        memory_writer.confirm(store, [found["id"] for found in injected], at)
        memory_writer.confirm(shared, [found["id"] for found in injected if found["global"]], at)


def has_entries(folder: str) -> bool:
    return os.path.exists(os.path.join(folder, _FILE))


def last_injection_at(store: Store) -> int | None:
    sql = "SELECT created_at FROM token_ledger WHERE event = 'injection' ORDER BY id DESC LIMIT 1"
    time: int | None = store.value(sql)
    return time
