"""Writing redacted turns into the journal."""

from collections.abc import Collection
from dataclasses import dataclass

from somtum.core.records.journal import Conversation, JournalTurn, Passage, TurnFacts
from somtum.core.records.redacted_turn import RedactedMessage, RedactedTurn, TurnGroup
from somtum.core.text import strings
from somtum.journal import open_work, splitter
from somtum.store import markers, memory_reader
from somtum.store.journal import entries, expiry, journal_writer, passages, skipped_turns, turns
from somtum.store.journal.edits import Edit
from somtum.store.workspace import Workspace
from somtum.turns import attempts, passage_content
from somtum.turns.provenance import Provenance

_MOST_FILES = 40


@dataclass
class _Prepared:
    entry: entries.Entry
    # Each passage's text, with the message that it was cut from.
    texts: list[tuple[RedactedMessage, str]]
    # Whether something before or in the turn was kept out.
    has_gaps: bool


def _edits(turn: RedactedTurn) -> list[Edit]:
    """What the turn did to each file in the end: a line that it wrote and removed again is in neither set."""
    by_file: dict[str, Edit] = {}
    for step in turn.file_edits:
        edit = by_file.get(step.target) or Edit(
            file=step.target, wrote=frozenset(), erased=frozenset()
        )
        by_file[step.target] = edit.replace(
            wrote=(edit.wrote - step.erased) | (step.wrote - edit.erased),
            erased=(edit.erased - step.wrote) | (step.erased - edit.wrote),
        )
    return list(by_file.values())


class JournalWriter:
    """It runs after the memories are stored, and links each turn to them.

    `undated` is the time for a turn whose records have none.
    """

    def __init__(self, workspace: Workspace, provenance: Provenance, undated: int) -> None:
        self._store, self._provenance, self._undated = workspace.store, provenance, undated
        self._oldest = expiry.oldest_kept(workspace.settings.journal_keep_days)
        self._pending: list[tuple[TurnGroup, list[_Prepared]]] = []
        self._conversations: set[str] = set()
        self.added = 0

    def add(self, group: TurnGroup) -> None:
        # A command of the client's own, such as /model, is no part of the conversation.
        kept = (
            turn
            for turn in group.turns
            if (turn.ended_at or self._undated) >= self._oldest
            and (not turn.secondhand or any(message.kind != "prompt" for message in turn.messages))
        )
        self._pending.append((group, [self._prepare(turn, group) for turn in kept]))

    def _prepare(self, turn: RedactedTurn, group: TurnGroup) -> _Prepared:
        # Ticking off a to-do after the answer does not make the answer a passing remark.
        last_step = max(
            (at for at, step in enumerate(turn.steps, 1) if step.action != "plan"), default=0
        )
        row = JournalTurn(
            id=turn.id,
            conversation=turn.session_id,
            created_at=turn.asks[0].at or self._undated,
            ended_at=turn.ended_at or self._undated,
            branch=self._provenance.branch_of(turn),
            folder=turn.folder,
            files=strings.distinct(step.target for step in turn.file_edits)[:_MOST_FILES],
            ending=open_work.ending_of(turn),
            continues=turn is not group.turns[0],
            facts=TurnFacts(
                steps=last_step,
                passed=open_work.jobs_passed(turn),
                ticked=open_work.todos_ticked(turn),
                has_todo_list=turn.todos is not None,
                acted=bool(turn.done("edit") or turn.done("command")),
                opens_with_summary=not turn.asks[0].text,
                author=turn.author,
                ruled_out=sorted(attempts.overtaken_steps(turn)),
            ),
            messages=max(
                (each.number + 1 for each in turn.messages if each.number is not None), default=0
            ),
        )
        conversation = Conversation(id=turn.session_id, agent=turn.agent, title=turn.title)
        items = [] if turn.author else open_work.left_by(turn)
        if group.purged_texts and group.withheld:
            items = [each for each in items if not group.withheld.is_in(each.text)]
        entry = entries.Entry(conversation, row, [], [], _edits(turn), items)
        return _Prepared(
            entry,
            list(splitter.pieces(turn)),
            group.follows_gap or turn.has_private or bool(group.purged_texts),
        )

    def flush(self) -> None:
        for group, prepared in self._pending:
            # The group's own id counts even with no memory here: another device may have made one.
            memory_ids = sorted(
                {group.turns[0].id, *memory_reader.known_among(self._store, group.memory_ids())}
            )
            for each in prepared:
                each.entry.memory_ids = memory_ids
                self._save(each, group.purged_texts)
        self._pending.clear()

    def _save(self, prepared: _Prepared, purged_texts: Collection[str]) -> None:
        store, entry = self._store, prepared.entry
        # A summary that opens a conversation sums up another one, and nothing says which.
        if prepared.has_gaps or (
            entry.turn.facts.opens_with_summary and self._has_kept_anything_out()
        ):
            journal_writer.mark_gaps(store, entry.conversation)
        # A fork's copied records may keep the id of its original.
        self._conversations.add(entry.conversation.id)
        for each in self._conversations:
            journal_writer.note_fork(store, entry.conversation.id, each)
        texts, first_place = prepared.texts, 0
        if stored := turns.get(store, entry.turn.id):
            # What is stored never changes, so a passage keeps its id whatever the settings are by now.
            known = {each.text for each in passages.of_turn(store, stored, include_forgotten=True)}
            first_place = stored.places
            texts = [
                (message, text)
                for message, text in texts
                if (message.number is None or message.number >= stored.messages)
                and text not in known
            ]
            journal_writer.link(store, stored, entry.memory_ids)
            journal_writer.note_fork(store, entry.conversation.id, stored.conversation)
            if entry.conversation.title and stored.conversation == entry.conversation.id:
                journal_writer.save_conversation(store, entry.conversation)
        elif forgotten_at := turns.forgotten_with_conversation(
            store, entry.conversation.id, entry.turn.created_at
        ):
            entry.turn = entry.turn.replace(deleted_at=forgotten_at, revision=1)
        entry.turn = turn = entry.turn.replace(places=first_place + len(texts))
        entry.passages = [
            Passage(
                turn=turn,
                place=place,
                kind=message.kind,
                text=text,
                created_at=message.at or turn.created_at,
                step=message.step,
            )
            for place, (message, text) in enumerate(texts, first_place)
        ]
        turn.facts.muted = (stored.facts.muted if stored else []) + [
            passage.place
            for passage, (message, _) in zip(entry.passages, texts, strict=True)
            if not passage_content.is_lasting(passage, message.text)
        ]
        entry.passages = [each for each in entry.passages if each.text not in purged_texts]
        self.added += entries.merge(store, entry) or 0

    def _has_kept_anything_out(self) -> bool:
        return not skipped_turns.is_empty(self._store) or markers.any_is_set(self._store)
