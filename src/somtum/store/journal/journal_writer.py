"""Adding to the journal, and hiding parts of it. Call these inside `store.writing()`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from somtum.core.journal import Conversation, JournalTurn, Passage
from somtum.store import metadata
from somtum.store.database import Store, marks
from somtum.store.journal import turns
from somtum.store.memory_rows import compact_json

_PURGED_CONVERSATION = "conversation:"


def purge_marker(conversation_id: str, until: int) -> str:
    """Stands among the purged ids for all that a conversation had said by a time."""
    return f"{_PURGED_CONVERSATION}{conversation_id}@{until}"


def conversation_in(marker: str) -> tuple[str, int] | None:
    conversation_id, _, until = marker.removeprefix(_PURGED_CONVERSATION).rpartition("@")
    is_marker = (
        marker.startswith(_PURGED_CONVERSATION)
        and until.isascii()
        and until.isdigit()
        and len(until) < 16
    )
    return (conversation_id, int(until)) if is_marker else None


def purged_until(store: Store, conversation_id: str) -> int:
    """The time up to which the conversation was purged; -1 if it never was."""
    start = f"{_PURGED_CONVERSATION}{conversation_id}@"
    markers = store.column("SELECT id FROM purged WHERE id > ?1 AND id < ?1 || 'a'", start)
    return max((found[1] for marker in markers if (found := conversation_in(marker))), default=-1)


def _next_seq(store: Store) -> int:
    metadata.JOURNAL_SEQ.set(store, seq := metadata.JOURNAL_SEQ.get(store) + 1)
    return seq


def save_conversation(store: Store, conversation: Conversation) -> int:
    """Returns its key. A known one only takes the title."""
    store.run(
        """INSERT INTO conversations (id, agent, title) VALUES (?1, ?2, ?3)
        ON CONFLICT (id) DO UPDATE SET title = ?3 WHERE ?3 IS NOT NULL AND NOT has_gaps""",
        *(conversation.id, conversation.agent, conversation.title or None),
    )
    return int(store.value("SELECT key FROM conversations WHERE id = ?", conversation.id))


def mark_gaps(store: Store, conversation: Conversation) -> None:
    key = save_conversation(store, conversation.replace(title=None))
    store.run("UPDATE conversations SET has_gaps = 1, title = NULL WHERE key = ?", key)


def has_gaps(store: Store, conversation_id: str) -> bool:
    return bool(store.value("SELECT has_gaps FROM conversations WHERE id = ?", conversation_id))


def save_turn(store: Store, turn: JournalTurn, conversation_key: int) -> JournalTurn:
    """Add a turn, or replace all but the conversation of a known one."""
    turn = turn.replace(seq=_next_seq(store))
    facts = {name: value for name, value in turn.facts.fields().items() if value}
    values: dict[str, Any] = {name: getattr(turn, name) for name in turns.COLUMNS if name != "key"}
    values |= {"files": compact_json(turn.files), "facts": compact_json(facts)}
    store.run(
        f"""INSERT INTO turns (conversation, {", ".join(values)}) VALUES (?, {marks(values)})
        ON CONFLICT (id) DO UPDATE SET {", ".join(f"{name} = excluded.{name}" for name in values)}""",
        *(conversation_key, *values.values()),
    )
    return turn.replace(key=store.value("SELECT key FROM turns WHERE id = ?", turn.id))


def add_passages(store: Store, turn: JournalTurn, passages: Iterable[Passage]) -> int:
    """One whose place is taken, or was purged, is left out. Returns how many were added."""
    rows = [
        (
            turn.key,
            each.place,
            each.kind,
            each.text,
            each.created_at,
            each.step,
            each.deleted_at,
            each.superseded_by,
            each.id,
        )
        for each in passages
    ]
    sql = """INSERT OR IGNORE INTO passages (turn, place, kind, text, created_at, step, deleted_at, superseded_by)
        SELECT ?, ?, ?, ?, ?, ?, ?, ? WHERE NOT EXISTS (SELECT 1 FROM purged WHERE id = ?)"""
    return store.run_many(sql, rows) if rows else 0


def has_lost_a_passage(store: Store, turn: JournalTurn) -> bool:
    return bool(
        store.value("SELECT 1 FROM purged WHERE id > ?1 || '.' AND id < ?1 || '/'", turn.id)
    )


def link(store: Store, turn: JournalTurn, memory_ids: Iterable[str]) -> None:
    store.run_many(
        "INSERT OR IGNORE INTO turn_memories VALUES (?, ?)",
        [(turn.key, each) for each in memory_ids],
    )


def link_like(store: Store, memory_id: str, other_id: str) -> None:
    """Give a memory the turns of another."""
    store.run(
        "INSERT OR IGNORE INTO turn_memories SELECT turn, ? FROM turn_memories WHERE memory = ?",
        memory_id,
        other_id,
    )


def _change(store: Store, turn: JournalTurn, values: Mapping[str, Any]) -> None:
    settings = "".join(f"{name} = ?, " for name in values)
    sql = f"UPDATE turns SET {settings}revision = revision + 1, seq = ? WHERE key = ?"
    store.run(sql, *values.values(), _next_seq(store), turn.key)


def set_forgotten(store: Store, found: Iterable[JournalTurn], deleted_at: int | None) -> None:
    for turn in list(found):
        if (turn.deleted_at is None) != (deleted_at is None):
            _change(store, turn, {"deleted_at": deleted_at})


def set_rewound(store: Store, turn: JournalTurn, rewound: bool) -> None:
    _change(store, turn, {"rewound": rewound})


def set_passage_forgotten(store: Store, passage: Passage, deleted_at: int | None) -> None:
    store.run("UPDATE passages SET deleted_at = ? WHERE doc = ?", deleted_at, passage.doc)
    _change(store, passage.turn, {})


def set_passage_superseded(store: Store, passage: Passage, memory_id: str | None) -> None:
    store.run("UPDATE passages SET superseded_by = ? WHERE doc = ?", memory_id, passage.doc)
    _change(store, passage.turn, {})


def take_forgettings(store: Store, turn: JournalTurn, passages: Sequence[Passage]) -> None:
    """Make a turn's passages forgotten, superseded or neither, as another store has them."""
    sql = "UPDATE passages SET deleted_at = ?, superseded_by = ? WHERE turn = ? AND place = ?"
    rows = [(each.deleted_at, each.superseded_by, turn.key, each.place) for each in passages]
    store.run_many(sql, rows)


def set_conversation_forgotten(
    store: Store, conversation: Conversation, deleted_at: int | None
) -> None:
    key = save_conversation(store, conversation)
    store.run("UPDATE conversations SET deleted_at = ? WHERE key = ?", deleted_at, key)
