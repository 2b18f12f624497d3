"""Adding to the journal, and hiding parts of it. Call these inside `store.writing()`."""

from collections.abc import Iterable, Sequence
from typing import Any

from somtum.core.records.journal import Conversation, JournalTurn, Passage
from somtum.store import metadata
from somtum.store.database import Store, marks
from somtum.store.index import passage_indexer
from somtum.store.journal import turns
from somtum.store.memory_rows import compact_json

_PASSAGE_COLUMNS = "place kind text created_at step deleted_at superseded_by revision".split()


def log_change(store: Store, turn_key: int) -> None:
    sql = "UPDATE turns SET seq = ?, came_from = NULL WHERE key = ?"
    store.run(sql, metadata.JOURNAL_SEQ.add(store, 1), turn_key)


def save_conversation(store: Store, conversation: Conversation) -> int:
    """Returns its key. A known one only takes the title."""
    # A new title travels with the conversation's last turn.
    if conversation.title and (
        last := store.value(
            f"""SELECT turns.key FROM {turns.FROM} WHERE conversations.id = ? AND title IS NOT ?
            AND NOT has_gaps ORDER BY created_at DESC LIMIT 1""",
            *(conversation.id, conversation.title),
        )
    ):
        log_change(store, last)
    store.run(
        """INSERT INTO conversations (id, agent, title) VALUES (?1, ?2, ?3)
        ON CONFLICT (id) DO UPDATE SET title = ?3 WHERE ?3 IS NOT NULL AND NOT has_gaps""",
        *(conversation.id, conversation.agent, conversation.title or None),
    )
    return int(store.value("SELECT key FROM conversations WHERE id = ?", conversation.id))


def note_fork(store: Store, conversation_id: str, original_id: str) -> None:
    if conversation_id != original_id:
        store.run("INSERT OR IGNORE INTO forks VALUES (?, ?)", conversation_id, original_id)


def mark_gaps(store: Store, conversation: Conversation) -> None:
    key = save_conversation(store, conversation.replace(title=None))
    store.run("UPDATE conversations SET has_gaps = 1, title = NULL WHERE key = ?", key)


def has_gaps(store: Store, conversation_id: str) -> bool:
    return bool(store.value("SELECT has_gaps FROM conversations WHERE id = ?", conversation_id))


def save_turn(store: Store, turn: JournalTurn, conversation_key: int) -> JournalTurn:
    """Add a turn, or replace all but the conversation of a known one."""
    turn = turn.replace(seq=metadata.JOURNAL_SEQ.add(store, 1))
    facts = {name: value for name, value in turn.facts.fields().items() if value}
    values: dict[str, Any] = {name: getattr(turn, name) for name in turns.COLUMNS if name != "key"}
    values |= {"files": compact_json(turn.files), "facts": compact_json(facts), "came_from": None}
    values["thread"] = None
    store.run(
        f"""INSERT INTO turns (conversation, {", ".join(values)}) VALUES (?, {marks(values)})
        ON CONFLICT (id) DO UPDATE SET {", ".join(f"{name} = excluded.{name}" for name in values)}""",
        *(conversation_key, *values.values()),
    )
    if turn.commit:
        store.run("UPDATE turns SET thread = -key WHERE id = ?", turn.id)
    return turn.replace(key=store.value("SELECT key FROM turns WHERE id = ?", turn.id))


def add_passages(store: Store, turn: JournalTurn, passages: Iterable[Passage]) -> int:
    """One whose place is taken, or was purged, is left out. Returns how many were added."""
    rows = [
        (turn.key, *(getattr(each, name) for name in _PASSAGE_COLUMNS), each.id)
        for each in passages
    ]
    sql = f"""INSERT OR IGNORE INTO passages (turn, {", ".join(_PASSAGE_COLUMNS)})
        SELECT ?, {marks(_PASSAGE_COLUMNS)} WHERE NOT EXISTS (SELECT 1 FROM purged WHERE id = ?)"""
    return store.run_many(sql, rows) if rows else 0


def link(store: Store, turn: JournalTurn, memory_ids: Iterable[str]) -> None:
    rows = [(turn.key, each) for each in memory_ids]
    if rows and store.run_many("INSERT OR IGNORE INTO turn_memories VALUES (?, ?)", rows):
        log_change(store, turn.key)


def _change(store: Store, turn: JournalTurn, column: str, value: int | None) -> None:
    sql = f"UPDATE turns SET {column} = ?, revision = revision + 1 WHERE key = ?"
    store.run(sql, value, turn.key)
    log_change(store, turn.key)


def set_forgotten(store: Store, found: Iterable[JournalTurn], deleted_at: int | None) -> None:
    for turn in list(found):
        if (turn.deleted_at is None) != (deleted_at is None):
            _change(store, turn, "deleted_at", deleted_at)


def set_rewound(store: Store, turn: JournalTurn, rewound: bool) -> None:
    _change(store, turn, "rewound", rewound)


def _change_passage(store: Store, passage: Passage, column: str, value: int | str | None) -> None:
    sql = f"UPDATE passages SET {column} = ?, revision = revision + 1 WHERE doc = ?"
    store.run(sql, value, passage.doc)
    log_change(store, passage.turn.key)


def set_passage_forgotten(store: Store, passage: Passage, deleted_at: int | None) -> None:
    _change_passage(store, passage, "deleted_at", deleted_at)


def set_passage_superseded(store: Store, passage: Passage, memory_id: str | None) -> None:
    _change_passage(store, passage, "superseded_by", memory_id)


def take_states(store: Store, turn: JournalTurn, passages: Sequence[Passage]) -> None:
    """Make a turn's passages forgotten, superseded or neither, as another store has them."""
    store.run_many(
        "UPDATE passages SET deleted_at = ?, superseded_by = ?, revision = ? WHERE turn = ? AND place = ?",
        [
            (each.deleted_at, each.superseded_by, each.revision, turn.key, each.place)
            for each in passages
        ],
    )


def remove_passages(store: Store, passages: Sequence[Passage]) -> None:
    docs = sorted(each.doc for each in passages)
    passage_indexer.unindex(store, docs)
    for table in ("passage_vectors", "passages"):
        store.run_many(f"DELETE FROM {table} WHERE doc = ?", zip(docs))


def mark_origin(store: Store, turn: JournalTurn, mailbox_id: str) -> None:
    store.run("UPDATE turns SET came_from = ? WHERE key = ?", mailbox_id, turn.key)


def set_conversation_forgotten(
    store: Store, conversation: Conversation, deleted_at: int | None
) -> None:
    key = save_conversation(store, conversation)
    store.run("UPDATE conversations SET deleted_at = ? WHERE key = ?", deleted_at, key)
