"""What is sent of the journal, how what arrives is merged, and what leaves this device's files.

Turns go in segments of their own, which a device that does not take the journal never reads.
Purges go with the memories, so they reach every device.
"""

import json
from collections.abc import Iterator
from typing import Any

from somtum.core.errors import SomtumError
from somtum.core.records.journal import Passage
from somtum.store import markers, purge
from somtum.store.database import Store
from somtum.store.journal import (
    entries,
    expiry,
    journal_writer,
    open_items,
    passages,
    skipped_turns,
    turns,
)
from somtum.store.journal.entries import Entry
from somtum.store.workspace import Workspace
from somtum.transfer import journal_records
from somtum.transfer.sync import segments

_BATCH = 200


def unsent(
    workspace: Workspace, sent_to: int, resend_to: int, mailbox_id: str
) -> Iterator[tuple[int, str]]:
    """Each change's number and its line, which is empty if there is nothing to send."""
    store, oldest = workspace.store, _oldest_kept(workspace)
    for turn in turns.changed_after(store, sent_to):
        is_theirs = turn.seq > resend_to and turns.came_from(store, turn) == mailbox_id
        if is_theirs or max(turn.created_at, turn.ended_at) < oldest:
            yield turn.seq, ""
        else:
            # Again, since a pattern may be newer than the text.
            entry = journal_records.redacted(entries.of_turn(store, turn), workspace.redact)
            yield turn.seq, segments.line_of(journal_records.to_record(entry))


def _oldest_kept(workspace: Workspace) -> int:
    return expiry.oldest_kept(workspace.settings.journal_keep_days)


def _apply_purges(store: Store, entry: Entry) -> None:
    """Erase what a purge here would have taken, had this store known the entry by then."""
    stored = turns.get(store, entry.turn.id)
    if entries.is_purged(store, entry):
        # The entry may link the turn to a purged memory that the turn here is not linked to.
        if stored:
            purge.purge(store, [markers.of_turn(stored.id)])
    elif stored and markers.covers_a_passage_of(store, stored.id):
        # Where the two are numbered differently, either passage may be the one that was meant.
        ours = passages.of_turn(store, stored, include_forgotten=True)
        if disputed := entries.misplaced(ours, entry.passages):
            purge.purge(store, [each.id for each in disputed])


def _state(entry: Entry) -> dict[str, Any]:
    return journal_records.to_record(entry) | {"conversation_title": None}


def _merge_one(store: Store, entry: Entry, mailbox_id: str) -> bool:
    _apply_purges(store, entry)
    if skipped_turns.has_any(store, [entry.turn.id]) and not turns.get(store, entry.turn.id):
        return False
    known = turns.conversation(store, entry.conversation.id)
    if known and not known.title:
        journal_writer.save_conversation(store, entry.conversation)
    elif known and turns.after(store, entry.turn, 1):
        entry.conversation = known  # An earlier turn carries an earlier title.
    if entries.merge(store, entry) is None:
        return False
    merged = turns.get(store, entry.turn.id)
    if merged and _state(entries.of_turn(store, merged)) == _state(entry):
        journal_writer.mark_origin(store, merged, mailbox_id)
    return True


def merge(
    workspace: Workspace, found: list[dict[str, Any]], mailbox_id: str
) -> tuple[set[str], list[str]]:
    """The ids of the turns that changed here, and what was wrong with any record."""
    store, oldest = workspace.store, _oldest_kept(workspace)
    changed, problems = set(), []
    for start in range(0, len(found), _BATCH):
        batch = []
        for record in found[start : start + _BATCH]:
            try:
                incoming = journal_records.IncomingTurn.checked(record)
            except SomtumError as error:
                problems.append(str(error))
                continue
            if max(incoming.created_at, incoming.ended_at) >= oldest:
                batch.append(journal_records.to_entry(incoming, workspace.redact))
        with store.writing():
            changed |= {each.turn.id for each in batch if _merge_one(store, each, mailbox_id)}
    return changed, problems


def _may_stay(store: Store, entry: Entry, passage: Passage) -> bool:
    if markers.is_set(store, passage.id):
        return False
    if passage.kind != "summary" or turns.get(store, entry.turn.id):
        return True
    # Its turn is not here, so no purge could mark it, though it may repeat what was purged.
    return not (
        entry.turn.facts.opens_with_summary or journal_writer.has_gaps(store, entry.conversation.id)
    )


def without_erased(workspace: Workspace, line: str) -> str:
    """A line of this device's, less what was purged or has expired. Empty if nothing is left."""
    store = workspace.store
    entry = journal_records.to_entry(journal_records.IncomingTurn.checked(json.loads(line)), str)
    turn = entry.turn
    if max(turn.created_at, turn.ended_at) < _oldest_kept(workspace):
        return ""
    if entries.is_purged(store, entry):
        return ""
    before = journal_records.to_record(entry)
    entry.passages = [each for each in entry.passages if _may_stay(store, entry, each)]
    if markers.covers_a_passage_of(store, turn.id):
        stored = turns.get(store, turn.id)
        kept = [each.text for each in open_items.of_turn(store, stored)] if stored else []
        entry.open_items = [each for each in entry.open_items if each.text in kept]
    if journal_writer.has_gaps(store, turn.conversation):
        entry.conversation = entry.conversation.replace(title=None)
    after = journal_records.to_record(entry)
    return line if after == before else segments.line_of(after)
