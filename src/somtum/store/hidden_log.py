"""What is hidden or kept out of the journal, noted outside the database so that it outlives it.

The files hold ids, times and 16-bit checksums, and no text.
"""

import json
import os
import zlib
from typing import Any

from somtum.core import home, json_lines, locks
from somtum.core.records.journal import Conversation, JournalTurn, Passage
from somtum.store import markers, metadata, purge
from somtum.store.database import Store
from somtum.store.journal import journal_writer, passages, skipped_turns, turns

_HIDDEN, SKIPPED = "hidden.jsonl", "skipped.json"
_LOGGED_TO = metadata.Number("hidden_logged_to")
_PURGES_LOGGED_TO = metadata.Number("purges_logged_to")
_SKIPPED_LOGGED = metadata.Number("skipped_logged")
_CONVERSATIONS = "SELECT id, agent, deleted_at FROM conversations WHERE deleted_at IS NOT NULL"


def _checksum(passage: Passage) -> int:
    return zlib.crc32(passage.text.encode("utf-8", "replace")) & 0xFFFF


def _state(store: Store, turn: JournalTurn) -> dict[str, Any]:
    its = passages.of_turn(store, turn, include_forgotten=True)
    return {
        "turn": turn.id,
        "deleted_at": turn.deleted_at,
        "rewound": turn.rewound,
        "revision": turn.revision,
        "lost_a_passage": markers.covers_a_passage_of(store, turn.id),
        # A second reading of a transcript may number the passages differently.
        "passages": [
            [_checksum(each), each.deleted_at, each.superseded_by, each.revision] for each in its
        ],
    }


def _progress(store: Store) -> dict[metadata.Number, int]:
    return {
        _LOGGED_TO: metadata.JOURNAL_SEQ.get(store),
        _PURGES_LOGGED_TO: store.value("SELECT count(*) FROM purged"),
        _SKIPPED_LOGGED: store.value("SELECT count(*) FROM skipped_turns"),
    }


def is_current(store: Store) -> bool:
    return all(entry.get(store) == value for entry, value in _progress(store).items())


def update(store: Store) -> None:
    if is_current(store):
        return
    # The write lock keeps the lines in the order of the changes.
    with store.writing():
        progress = _progress(store)
        keys = store.column(
            """SELECT key FROM turns WHERE seq > ? AND (revision OR rewound OR deleted_at OR EXISTS (
            SELECT 1 FROM passages WHERE turn = key AND (passages.revision OR passages.deleted_at)))""",
            _LOGGED_TO.get(store),
        )
        keys += store.column(
            """SELECT DISTINCT key FROM purged CROSS JOIN turns
            ON turns.id = substr(purged.id, 1, instr(purged.id, '.') - 1) WHERE ? OR seq > ?""",
            *(progress[_PURGES_LOGGED_TO] != _PURGES_LOGGED_TO.get(store), _LOGGED_TO.get(store)),
        )
        for key in keys:
            state = _state(store, turns.by_key(store, [key])[key])
            locks.append(os.path.join(store.folder, _HIDDEN), json.dumps(state))
        if keys or progress[_SKIPPED_LOGGED] != _SKIPPED_LOGGED.get(store):
            kept_out = {
                "turns": store.column("SELECT id FROM skipped_turns"),
                "conversations": store.rows(_CONVERSATIONS),
            }
            home.write(os.path.join(store.folder, SKIPPED), json.dumps(kept_out))
        for entry, value in progress.items():
            entry.set(store, value)


def keep_out_again(store: Store) -> None:
    """Call it before the transcripts are read again."""
    for kept_out in json_lines.read(os.path.join(store.folder, SKIPPED)):
        store.run("UPDATE conversations SET deleted_at = NULL")
        skipped_turns.add(store, kept_out["turns"])
        for name, agent, deleted_at in kept_out["conversations"]:
            conversation = Conversation(id=name, agent=agent)
            journal_writer.set_conversation_forgotten(store, conversation, deleted_at)


def turns_kept_out(folder: str) -> list[str]:
    kept_out = json_lines.read(os.path.join(folder, SKIPPED))
    return [name for each in kept_out for name in each["turns"]]


def last_passage(store: Store) -> int:
    return int(store.value("SELECT max(doc) FROM passages") or 0)


def hide_again(store: Store, reread_after: int) -> None:
    """Call it last. The passages after the row `reread_after` were cut from transcripts anew."""
    states = json_lines.read(os.path.join(store.folder, _HIDDEN))
    for name, state in {each["turn"]: each for each in states}.items():
        if turn := turns.get(store, name):
            _hide(store, turn, state, reread_after)
        elif (
            state["deleted_at"]
            or state["lost_a_passage"]
            or any(deleted_at for _, deleted_at, *_ in state["passages"])
        ):
            skipped_turns.add(store, [name])  # No later backfill may bring it back.


def _hide(store: Store, turn: JournalTurn, state: dict[str, Any], reread_after: int) -> None:
    known = {
        checksum: rest for checksum, *rest in sorted(state["passages"], key=lambda p: bool(p[1]))
    }
    forgotten_at = max(filter(None, (each[1] for each in state["passages"])), default=None)
    its = passages.of_turn(store, turn, include_forgotten=True)
    # A passage that was not seen before may be the hidden one, cut differently.
    strangers = [each for each in its if each.doc > reread_after and _checksum(each) not in known]
    for each in its:
        if seen := known.get(_checksum(each)):
            each.deleted_at, each.superseded_by, each.revision = seen
        else:
            each.deleted_at = each.deleted_at or forgotten_at
    journal_writer.take_states(store, turn, its)
    turn = turn.replace(
        deleted_at=state["deleted_at"],
        rewound=state["rewound"],
        revision=max(state["revision"], turn.revision),
    )
    conversation = store.value("SELECT conversation FROM turns WHERE key = ?", turn.key)
    journal_writer.save_turn(store, turn, conversation)
    if state["lost_a_passage"] and strangers:
        purge.purge(store, [each.id for each in strangers], is_news=False)
