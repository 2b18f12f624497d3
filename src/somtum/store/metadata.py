"""Small facts about a store, each with a name and a type, kept in the table `notes`."""

from typing import Generic, TypeVar

from somtum.store.database import Store

Value = TypeVar("Value", int, str)


class _Entry(Generic[Value]):
    unset: Value

    def __init__(self, name: str) -> None:
        self.name = name

    def get(self, store: Store) -> Value:
        value = store.value("SELECT value FROM notes WHERE name = ?", self.name)
        return value if isinstance(value, type(self.unset)) else self.unset

    def set(self, store: Store, value: Value) -> None:
        store.run("INSERT OR REPLACE INTO notes VALUES (?, ?)", self.name, value)


class Number(_Entry[int]):
    unset = 0

    def add(self, store: Store, change: int) -> int:
        self.set(store, total := self.get(store) + change)
        return total


class Text(_Entry[str]):
    unset = ""


# Random, and new whenever the database is made afresh.
IDENTITY = Text("identity")
# The last change that the Markdown copies show.
COPIED_TO = Number("copied_to")
# Between these two changes, new memories may still lack their copies, which the worker writes.
COPIES_OWED_AFTER = Number("copies_owed_after")
COPIES_OWED_TO = Number("copies_owed_to")
# Set from a purge until its text has left the file, the WAL and the backups.
NEEDS_SCRUB = Number("unscrubbed")
INDEXED_DOCS = Number("indexed_docs")
INDEXED_TERMS = Number("indexed_terms")
INDEXED_PASSAGES = Number("indexed_passages")
# The last passage in the search index.
PASSAGES_INDEXED_TO = Number("passages_indexed_to")
# The number of the latest change to a turn.
JOURNAL_SEQ = Number("journal_seq")
# When text was last erased for good, and the time before which the backups hold no expired turn.
ERASED_AT, EXPIRED_TO = Number("erased_at"), Number("expired_to")
# The tips whose commits are stored; the same once all of them are; and the settings they were read by.
COMMIT_TIPS, COMMITS_READ_TO = Text("commit_tips"), Text("commits_read_to")
COMMIT_SETTINGS = Text("commit_settings")
COMMIT_PASSAGES = Number("commit_passages")
# The last change to turns that was checked for commits that they made.
COMMITS_JOINED_TO = Number("commits_joined_to")
# As JSON: the ids of the turns with remarks that may yet prove habits, and what the last update changed.
BRIEF_WATCHED, BRIEF_CHANGES = Text("brief_watched"), Text("brief_changes")
BRIEF_FAILURES = Number("brief_failures")
MODELS_SEEN = Number("models_seen")
# The ids of rules that the user chose not to pin, one on each line.
DECLINED_PINS = Text("declined_pins")


def was_merged(identity: str) -> Number:
    return Number(f"merged:{identity}")


def model_number(name: str) -> Number:
    """Stands for a model's name beside each of a passage's vectors."""
    return Number(f"model:{name}")


def embedded_to(name: str) -> Number:
    """Every passage up to this one has its vector."""
    return Number(f"embedded_to:{name}")


def vouched_at(memory_id: str) -> Number:
    """When the user said that a memory still holds, whatever had been committed by then."""
    return Number(f"vouched:{memory_id}")


def was_imported(blob: str) -> Number:
    """A transcript in the repository, by git's id for its content."""
    return Number(f"imported:{blob}")
