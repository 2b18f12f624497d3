"""A turn with all that belongs to it, as it enters a store: by capture, import, sync or a merge."""

from dataclasses import dataclass

from somtum.core.records.journal import Conversation, JournalTurn, OpenItem, Passage
from somtum.store import markers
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
    turn = entry.turn
    if turn.created_at <= markers.purged_until(store, entry.conversation.id):
        return True
    ids = {turn.id, markers.of_turn(turn.id), *entry.memory_ids}
    return any(markers.is_set(store, each) for each in ids)


def _extent(turn: JournalTurn) -> tuple[int, int, int, bool]:
    return turn.messages, turn.places, turn.facts.steps, turn.ending == "interrupted"


def _hiding(turn: JournalTurn) -> tuple[int, int, bool]:
    """Of two states the later wins, and in a tie the one that hides more."""
    return turn.revision, turn.deleted_at or 0, turn.rewound


def _passage_hiding(passage: Passage) -> tuple[int, int, str]:
    return passage.revision, passage.deleted_at or 0, passage.superseded_by or ""


def _layout(its: list[Passage]) -> list[tuple[int, str, str]]:
    return [(each.place, each.kind, each.text) for each in its]


def misplaced(ours: list[Passage], theirs: list[Passage]) -> list[Passage]:
    """Those of ours that another capture of the turn numbered differently.

    That happens when a hook gave the answer before the transcript held what led up to it.
    A passage that was only redacted differently is still the same one.
    """
    at = {each.place: each for each in theirs}
    their_texts, our_texts = ({(each.kind, each.text) for each in its} for its in (theirs, ours))

    def differs(own: Passage, other: Passage | None) -> bool:
        if other is None:
            return (own.kind, own.text) in their_texts
        return (other.kind, other.text) != (own.kind, own.text) and (
            (own.kind, own.text) in their_texts
            or (other.kind, other.text) in our_texts
            or (other.kind, other.step) != (own.kind, own.step)
        )

    return [each for each in ours if differs(each, at.get(each.place))]


def merge(store: Store, entry: Entry, keep_hiding: bool = False) -> int | None:
    """Take in an entry. Returns the number of new passages, or None if nothing changed.

    The result is the same in any order: the fuller capture gives the content, and the higher
    revision of the turn, and of each passage, decides what is hidden. With `keep_hiding`, what is
    forgotten or restored here stays so.
    """
    if is_purged(store, entry):
        journal_writer.mark_gaps(store, entry.conversation)
        return None
    turn, stored = entry.turn, turns.get(store, entry.turn.id)
    if stored is None:
        return _add_content(store, _save(store, turn, entry), entry)
    ours = passages.of_turn(store, stored, include_forgotten=True)
    displaced = misplaced(ours, entry.passages)
    is_fuller = _extent(turn) > _extent(stored) or bool(
        displaced and _extent(turn) == _extent(stored) and _layout(entry.passages) > _layout(ours)
    )
    hiding = stored if keep_hiding else max(stored, turn, key=_hiding)
    rival_states = [] if keep_hiding else _later_states(ours, entry.passages, displaced)
    new_links = set(entry.memory_ids) - set(turns.memories_of(store, stored))
    added = 0
    if _extent(turn) == _extent(stored) and not displaced:
        # An export leaves forgotten passages out, so a turn may be as long and still lack some.
        added = _add_passages(store, stored, entry)
    is_marked = open_items.take_marks(store, stored, entry.open_items)
    if not (is_fuller or hiding is not stored or rival_states or new_links or added or is_marked):
        return None
    merged = (turn if is_fuller else stored).replace(
        deleted_at=hiding.deleted_at, rewound=hiding.rewound, revision=hiding.revision
    )
    turn = _save(store, merged, entry)
    journal_writer.take_states(store, turn, rival_states)
    if is_fuller:
        if displaced:
            ours = passages.of_turn(store, turn, include_forgotten=True)
            journal_writer.remove_passages(store, displaced)
        added = _add_content(store, turn, entry)
        if displaced:
            journal_writer.take_states(store, turn, _later_states(entry.passages, ours, displaced))
    return added


def _later_states(
    ours: list[Passage], theirs: list[Passage], displaced: list[Passage]
) -> list[Passage]:
    """Their passages whose state wins over ours, each at our place for it."""
    by_place = {each.place: each for each in theirs}
    by_text = {(each.kind, each.text): each for each in theirs}
    moved = {each.place for each in displaced}
    later = []
    for own in ours:
        in_its_place = None if own.place in moved else by_place.get(own.place)
        other = by_text.get((own.kind, own.text), in_its_place)
        if other and _passage_hiding(other) > _passage_hiding(own):
            later.append(other.replace(place=own.place))
    return later


def _save(store: Store, turn: JournalTurn, entry: Entry) -> JournalTurn:
    key = journal_writer.save_conversation(store, entry.conversation)
    turn = journal_writer.save_turn(store, turn, key)
    journal_writer.link(store, turn, entry.memory_ids)
    return turn


def _add_content(store: Store, turn: JournalTurn, entry: Entry) -> int:
    if lost_a_passage := markers.covers_a_passage_of(store, turn.id):
        journal_writer.mark_gaps(store, entry.conversation)
    edits.save(store, turn, entry.edits)
    open_items.save(store, turn, [] if lost_a_passage else entry.open_items)
    return _add_passages(store, turn, entry)


def _add_passages(store: Store, turn: JournalTurn, entry: Entry) -> int:
    may_sum_up = not journal_writer.has_gaps(store, entry.conversation.id)
    kept = (passage for passage in entry.passages if may_sum_up or passage.kind != "summary")
    return journal_writer.add_passages(store, turn, kept)
