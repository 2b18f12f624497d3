"""A turn with all that belongs to it, as it enters a store: by capture, import, sync or a merge."""

from dataclasses import dataclass

from somtum.core.journal import Conversation, JournalTurn, OpenItem, Passage
from somtum.store import memory_writer
from somtum.store.database import Store
from somtum.store.journal import edits, journal_writer, open_items, passages, turns
from somtum.store.journal.edits import Edit


@dataclass
class Entry:
    conversation: Conversation
    turn: JournalTurn
    passages: list[Passage]
    memory_ids: list[str]
    edits: list[Edit]
    open_items: list[OpenItem]


def of_turn(store: Store, turn: JournalTurn) -> Entry:
    return Entry(
        turns.conversation(store, turn.conversation) or Conversation(id=turn.conversation),
        turn,
        passages.of_turn(store, turn, include_forgotten=True),
        turns.memories_of(store, turn),
        edits.of_turn(store, turn),
        open_items.of_turn(store, turn),
    )


def is_purged(store: Store, entry: Entry) -> bool:
    if entry.turn.created_at <= journal_writer.purged_until(store, entry.conversation.id):
        return True
    return any(memory_writer.is_purged(store, each) for each in {entry.turn.id, *entry.memory_ids})


def _extent(turn: JournalTurn) -> tuple[int, int, int, bool]:
    return turn.messages, turn.places, turn.facts.steps, turn.ending == "interrupted"


def _hiding(
    turn: JournalTurn, its: list[Passage]
) -> tuple[int, bool, bool, list[int], list[tuple[int, str]]]:
    """Of two states the later wins, and in a tie the one that hides more."""
    forgotten = [passage.place for passage in its if passage.deleted_at]
    superseded = [(each.place, each.superseded_by) for each in its if each.superseded_by]
    return turn.revision, turn.deleted_at is not None, turn.rewound, forgotten, superseded


def merge(store: Store, entry: Entry) -> int | None:
    """Take in an entry. Returns the number of new passages, or None if nothing changed.

    The result is the same in any order: the fuller capture gives the content, and the higher
    revision decides what is hidden.
    """
    if is_purged(store, entry):
        journal_writer.mark_gaps(store, entry.conversation)
        return None
    turn, stored = entry.turn, turns.get(store, entry.turn.id)
    is_fuller = stored is None or _extent(turn) > _extent(stored)
    takes_hiding = stored is None or (
        turn.revision > 0
        and _hiding(turn, entry.passages)
        > _hiding(stored, passages.of_turn(store, stored, include_forgotten=True))
    )
    if not (is_fuller or takes_hiding):
        return None
    content, hiding = (
        turn if is_fuller else stored or turn,
        turn if takes_hiding else stored or turn,
    )
    merged = content.replace(
        deleted_at=hiding.deleted_at, rewound=hiding.rewound, revision=hiding.revision
    )
    turn = journal_writer.save_turn(
        store, merged, journal_writer.save_conversation(store, entry.conversation)
    )
    journal_writer.link(store, turn, entry.memory_ids)
    added = _add_content(store, turn, entry) if is_fuller else 0
    if takes_hiding and stored:
        journal_writer.take_forgettings(store, turn, entry.passages)
    return added


def _add_content(store: Store, turn: JournalTurn, entry: Entry) -> int:
    if lost_a_passage := journal_writer.has_lost_a_passage(store, turn):
        journal_writer.mark_gaps(store, entry.conversation)
    may_sum_up = not journal_writer.has_gaps(store, entry.conversation.id)
    edits.save(store, turn, entry.edits)
    open_items.save(store, turn, [] if lost_a_passage else entry.open_items)
    kept = (passage for passage in entry.passages if may_sum_up or passage.kind != "summary")
    return journal_writer.add_passages(store, turn, kept)
