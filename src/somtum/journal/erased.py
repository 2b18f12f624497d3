"""Keeping what was purged or hidden out of all that is made from a transcript, whichever copy is read."""

from collections.abc import Iterator
from dataclasses import replace

from somtum.core.records.redacted_turn import RedactedMessage, RedactedTurn, TurnGroup, memory_ids
from somtum.core.records.withheld import Withheld
from somtum.core.text import tokenizer
from somtum.journal import splitter
from somtum.store import markers, memory_reader
from somtum.store.database import Store
from somtum.store.journal import passages, turns
from somtum.turns.turn_reader import TurnReader

Piece = tuple[RedactedMessage, str]


def _copies_of_purged(store: Store, turn: RedactedTurn) -> list[Piece]:
    """Codex gives the turns that it forks or imports new ids, so only their text tells."""
    if not turn.may_be_a_copy or turns.get(store, turn.id):
        return []
    return [
        (message, text)
        for message, text in splitter.pieces(turn)
        if markers.is_set(store, markers.of_text(text)) and tokenizer.has_topic(text)
    ]


def _is_purged(store: Store, turn: RedactedTurn) -> bool:
    return (
        markers.is_set(store, markers.of_turn(turn.id))
        or turn.asks[0].at <= markers.purged_until(store, turn.session_id)
        or {"prompt", "prose"} <= {message.kind for message, _ in _copies_of_purged(store, turn)}
    )


def _purged_pieces(store: Store, turn: RedactedTurn) -> list[Piece]:
    if not markers.covers_a_passage_of(store, turn.id):
        return _copies_of_purged(store, turn)
    # A second reading may number the passages differently.
    return [
        (message, text)
        for place, (message, text) in enumerate(splitter.pieces(turn))
        if markers.is_set(store, f"{turn.id}.{place}")
        or markers.is_set(store, markers.of_text(text))
    ]


def _hidden_pieces(store: Store, turn: RedactedTurn) -> list[Piece]:
    stored = turns.get(store, turn.id)
    said = passages.of_turn(store, stored, include_forgotten=True) if stored else []
    hidden = {each.text for each in said if each.deleted_at or each.superseded_by}
    return [piece for piece in splitter.pieces(turn) if piece[1] in hidden] if hidden else []


def _with_withheld(store: Store, group: TurnGroup, has_purged: bool) -> TurnGroup:
    purged = [piece for turn in group.turns if has_purged for piece in _purged_pieces(store, turn)]
    gone = purged + [piece for turn in group.turns for piece in _hidden_pieces(store, turn)]
    if not gone:
        return group
    texts = {text for _, text in gone}
    kept = [text for turn in group.turns for _, text in splitter.pieces(turn) if text not in texts]
    # Whole messages, since a passage leaves out the bulk of a paste.
    withheld = Withheld({message.text for message, _ in gone}).less(kept)
    return replace(group, withheld=withheld, purged_texts=frozenset(text for _, text in purged))


def left_out_of(reader: TurnReader, store: Store) -> Iterator[TurnGroup]:
    """The reader's groups without the purged turns, each with what it must withhold."""
    has_purged, follows_gap = markers.any_is_set(store), False
    for group in reader:
        kept = group.turns
        if has_purged:
            took_all = any(markers.is_set(store, each) for each in group.memory_ids())
            kept = tuple(turn for turn in kept if not (took_all or _is_purged(store, turn)))
        if len(kept) < len(group.turns):
            # Its turns are not noted as kept out: a fork's are also its original's.
            reader.has_gaps = follows_gap = True
        if kept:
            yield _with_withheld(
                store, TurnGroup(kept, follows_gap or group.follows_gap), has_purged
            )
            follows_gap = False


def is_forgotten(store: Store, turn: RedactedTurn) -> bool:
    if stored := turns.get(store, turn.id):
        return turns.is_forgotten(store, stored)
    its_memories = memory_reader.with_ids(store, memory_ids(turn.asks))
    with_conversation = turns.forgotten_with_conversation(store, turn.session_id, turn.asks[0].at)
    return bool(with_conversation or any(each.deleted_at for each in its_memories))
