"""Reading conversations and turns."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from somtum.core.records.journal import COMMIT, Conversation, JournalTurn, TurnFacts
from somtum.core.records.memory import NO_CONVERSATION, Memory
from somtum.store.database import Store, marks

COLUMNS = """key id created_at ended_at branch folder files ending continues facts messages places
    rewound deleted_at revision seq thread""".split()
_FIELDS = ("conversation", *COLUMNS)
SELECTED = ", ".join(["conversations.id", *(f"turns.{name}" for name in COLUMNS)])
FROM = "turns JOIN conversations ON conversations.key = turns.conversation"
_LINKED = """FROM turn_memories CROSS JOIN observations AS memory ON memory.id = turn_memories.memory
    WHERE turn_memories.turn = turns.key"""
# A memory that was forgotten at the same moment as a passage or turn of its own only went with that.
_WENT_WITH_ITS_SOURCE = """EXISTS (SELECT 1 FROM turn_memories AS link JOIN turns AS source ON source.key = link.turn
    WHERE link.memory = memory.id AND (source.deleted_at = memory.deleted_at OR EXISTS (
        SELECT 1 FROM passages AS said WHERE said.turn = source.key AND said.deleted_at = memory.deleted_at)))"""
# Otherwise a forgotten memory takes its turns with it.
NOT_FORGOTTEN = f"""turns.deleted_at IS NULL AND NOT EXISTS (
    SELECT 1 {_LINKED} AND +memory.deleted_at IS NOT NULL AND NOT {_WENT_WITH_ITS_SOURCE})"""
_HAS_FORGOTTEN = f"""(NOT ({NOT_FORGOTTEN})
    OR EXISTS (SELECT 1 FROM passages WHERE turn = turns.key AND deleted_at IS NOT NULL))"""
# A test of `conversations`. A fork holds all that its original had said.
SAW_SOMETHING_FORGOTTEN = f"""EXISTS (SELECT 1 FROM turns WHERE NOT turns.rewound AND {_HAS_FORGOTTEN}
    AND turns.conversation IN (SELECT conversations.key UNION SELECT original.key
        FROM forks JOIN conversations AS original ON original.id = forks.of WHERE forks.id = conversations.id))"""
VISIBLE = f"NOT turns.rewound AND {NOT_FORGOTTEN}"
# It is no commit. A turn has no thread until the end of the transaction that saves it.
IS_TALK = "coalesce(turns.thread, 0) >= 0"


def from_row(row: Sequence[Any]) -> JournalTurn:
    turn = JournalTurn.from_row(_FIELDS, row)
    turn.files, facts = json.loads(f"[{turn.files},{turn.facts}]")
    turn.facts = TurnFacts.from_row(list(facts), list(facts.values()))
    turn.continues, turn.rewound = bool(turn.continues), bool(turn.rewound)
    return turn


def _where(store: Store, clause: str, *parameters: Any) -> Iterator[JournalTurn]:
    return map(from_row, store.stream(f"SELECT {SELECTED} FROM {FROM} WHERE {clause}", *parameters))


def get(store: Store, turn_id: str) -> JournalTurn | None:
    return next(iter(list(_where(store, "turns.id = ?", turn_id))), None)


def by_key(store: Store, keys: Sequence[int], visible_only: bool = False) -> dict[int, JournalTurn]:
    clause = f"turns.key IN ({marks(keys)}) AND {VISIBLE if visible_only else 1}"
    return {turn.key: turn for turn in _where(store, clause, *keys)}


def of_conversation(
    store: Store, conversation_id: str, visible_only: bool = False
) -> list[JournalTurn]:
    """In order."""
    clause = f"conversations.id = ? AND {VISIBLE if visible_only else 1} ORDER BY turns.created_at, turns.key"
    return list(_where(store, clause, conversation_id))


def from_time(store: Store, conversation_key: int, since: int) -> list[JournalTurn]:
    """In order, hidden ones too."""
    clause = "turns.conversation = ? AND turns.created_at >= ? ORDER BY turns.created_at, turns.key"
    return list(_where(store, clause, conversation_key, since))


def of_threads(store: Store, numbers: Sequence[int], visible_only: bool) -> list[JournalTurn]:
    shown = VISIBLE if visible_only else "NOT turns.rewound"
    clause = f"thread IN ({marks(numbers)}) AND {shown} ORDER BY +turns.created_at, turns.key"
    return list(_where(store, clause, *numbers))


def ended_nearest(store: Store, time: int, within: int) -> JournalTurn | None:
    near = "turns.ended_at BETWEEN ?1 - ?2 AND ?1 + ?2"
    clause = f"{near} AND {IS_TALK} ORDER BY abs(turns.ended_at - ?1) LIMIT 1"
    return next(iter(list(_where(store, clause, time, within))), None)


def of_memory(store: Store, memory_id: str) -> list[JournalTurn]:
    """The turns that made a memory, and then those that said it again."""
    linked = "SELECT turn FROM turn_memories WHERE memory = ?"
    return list(
        _where(store, f"turns.key IN ({linked}) ORDER BY turns.created_at, turns.key", memory_id)
    )


def memories_of(store: Store, turn: JournalTurn) -> list[str]:
    return store.column("SELECT memory FROM turn_memories WHERE turn = ? ORDER BY memory", turn.key)


def newest(
    store: Store, since: int | None = None, until: int | None = None, branch: str | None = None
) -> Iterator[JournalTurn]:
    """The visible turns of a period, newest first."""
    return _where(
        store,
        f"""turns.created_at BETWEEN ?1 AND ?2 AND (?3 IS NULL OR turns.branch = ?3) AND {VISIBLE}
        AND {IS_TALK} ORDER BY turns.created_at DESC, turns.key DESC""",
        *(since or 0, 2**62 if until is None else until, branch),
    )


def changed_after(store: Store, seq: int, since: int = 0) -> Iterator[JournalTurn]:
    """Hidden ones too, in the order of their changes. Commits belong to git, and are left out."""
    clause = f"turns.seq > ? AND +turns.created_at >= ? AND {IS_TALK} ORDER BY turns.seq LIMIT 200"
    while batch := list(_where(store, clause, seq, since)):
        yield from batch
        seq = batch[-1].seq


def came_from(store: Store, turn: JournalTurn) -> str | None:
    """The remote that this very state came from, which need not be sent it back."""
    mailbox_id: str | None = store.value("SELECT came_from FROM turns WHERE key = ?", turn.key)
    return mailbox_id


def conversation(store: Store, conversation_id: str) -> Conversation | None:
    sql = "SELECT agent, title, deleted_at FROM conversations WHERE id = ?"
    for agent, title, deleted_at in store.rows(sql, conversation_id):
        return Conversation(id=conversation_id, agent=agent, title=title, deleted_at=deleted_at)
    return None


def conversation_ids_with(store: Store, part: str, limit: int) -> list[str]:
    """Also of conversations that only memories tell of. A commit is known by the start of its hash."""
    start = COMMIT + part.removeprefix(COMMIT).lower()
    return store.column(
        f"""SELECT id FROM conversations
        WHERE iif(id GLOB '{COMMIT}*',
            length(?3) >= {len(COMMIT) + 7} AND instr(id, ?3) = 1, instr(lower(id), lower(?1)))
        AND EXISTS (SELECT 1 FROM turns WHERE conversation = conversations.key)
        UNION SELECT session_id FROM (SELECT DISTINCT session_id FROM observations)
        WHERE instr(lower(session_id), lower(?1)) AND session_id NOT IN {NO_CONVERSATION} LIMIT ?2""",
        *(part, limit, start),
    )


def forgotten_conversations(store: Store) -> list[Conversation]:
    """Those that were forgotten whole and not purged since, the last forgotten first."""
    rows = store.rows(
        """SELECT id, agent, title, deleted_at FROM conversations WHERE deleted_at IS NOT NULL AND (
            EXISTS (SELECT 1 FROM turns WHERE conversation = conversations.key AND deleted_at IS NOT NULL)
            OR EXISTS (SELECT 1 FROM observations
                WHERE session_id = conversations.id AND +deleted_at IS NOT NULL))
        ORDER BY deleted_at DESC, key"""
    )
    return [
        Conversation(id=name, agent=agent, title=title, deleted_at=deleted_at)
        for name, agent, title, deleted_at in rows
    ]


def forgotten(store: Store) -> list[JournalTurn]:
    """In order. Those that are hidden only by a forgotten memory are not among them."""
    return list(_where(store, "turns.deleted_at IS NOT NULL ORDER BY turns.created_at, turns.key"))


def branches(store: Store) -> list[tuple[str, int, int]]:
    """Each branch that was worked on, its number of turns and the time of the last; the latest first."""
    return store.rows(
        f"""SELECT branch, count(*), max(created_at) FROM turns
        WHERE branch IS NOT NULL AND {IS_TALK} AND {VISIBLE} GROUP BY 1 ORDER BY 3 DESC"""
    )


def count_conversations(store: Store) -> int:
    sql = f"SELECT count(DISTINCT conversation) FROM turns WHERE {IS_TALK} AND {VISIBLE}"
    return int(store.value(sql))


def forgotten_with_conversation(store: Store, conversation_id: str, said_at: int) -> int | None:
    """When the conversation was forgotten, if that covers what was said at this time."""
    sql = "SELECT deleted_at FROM conversations WHERE id = ? AND deleted_at >= ?"
    deleted_at: int | None = store.value(sql, conversation_id, said_at)
    return deleted_at


def has_forgotten(store: Store, conversation_id: str) -> bool:
    """Whether any turn or passage of the conversation, or of one that it forked from, is forgotten."""
    sql = f"SELECT 1 FROM conversations WHERE id = ? AND {SAW_SOMETHING_FORGOTTEN}"
    return bool(store.value(sql, conversation_id))


def before(store: Store, turn: JournalTurn) -> JournalTurn | None:
    """The visible turn that came before it in its conversation."""
    clause = f"conversations.id = ? AND turns.created_at < ? AND {VISIBLE} ORDER BY turns.created_at DESC LIMIT 1"
    return next(iter(list(_where(store, clause, turn.conversation, turn.created_at))), None)


def after(store: Store, turn: JournalTurn, limit: int) -> list[JournalTurn]:
    """The visible turns that followed it in its conversation."""
    clause = f"conversations.id = ? AND turns.created_at > ? AND {VISIBLE} ORDER BY turns.created_at LIMIT ?"
    return list(_where(store, clause, turn.conversation, turn.created_at, limit))


def is_forgotten(store: Store, turn: JournalTurn) -> bool:
    return not store.value(f"SELECT 1 FROM turns WHERE key = ? AND {NOT_FORGOTTEN}", turn.key)


def went_with_a_correction(store: Store, memory: Memory) -> bool:
    """It is superseded only because a passage of its own was, which leaves the rest of its turns standing."""
    sql = """SELECT 1 FROM turn_memories JOIN passages USING (turn) WHERE memory = ? AND superseded_by = ?"""
    return bool(memory.superseded_by and store.value(sql, memory.id, memory.superseded_by))


def in_journal(store: Store, memory_ids: Sequence[str]) -> set[str]:
    """Those memories whose turns the journal holds."""
    sql = f"SELECT memory FROM turn_memories WHERE memory IN ({marks(memory_ids)})"
    return set(store.column(sql, *memory_ids))


def began_at(store: Store, conversation_id: str) -> int | None:
    sql = f"SELECT min(created_at) FROM {FROM} WHERE conversations.id = ?"
    time: int | None = store.value(sql, conversation_id)
    return time


def has_conversations(store: Store, count: int) -> bool:
    sql = "SELECT 1 FROM conversations WHERE agent != 'git' LIMIT 1 OFFSET ?"
    return bool(store.value(sql, count - 1))
