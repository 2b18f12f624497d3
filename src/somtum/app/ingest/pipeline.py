"""Reading a transcript on from its cursor, and handing each redacted turn to every consumer."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Protocol

from somtum.agents.protocol import Transcript
from somtum.capture.distill.queue_writer import QueueWriter
from somtum.capture.writer import Captured, MemoryWriter
from somtum.core.records.journal import Conversation
from somtum.core.records.redacted_turn import TurnGroup
from somtum.core.records.transcript_cursor import Cursor
from somtum.core.records.turn import Turn
from somtum.core.state import notices
from somtum.journal import erased, open_work, rewinds
from somtum.journal.writer import JournalWriter
from somtum.recall.cache.writer import CacheWriter, TurnEnd
from somtum.recall.file_summaries.outlines import OutlineWriter
from somtum.store import memory_reader, transcript_cursors
from somtum.store.database import Store
from somtum.store.journal import commit_writer, journal_writer, skipped_turns
from somtum.store.workspace import Workspace
from somtum.turns.provenance import Provenance
from somtum.turns.turn_reader import TurnReader, ids_of
from somtum.turns.turn_redactor import TurnRedactor

UNREADABLE = "unreadable"
# In a cursor's context: each turn that was left out, from the transcript's start on, is on record.
_IS_EXACT = "is_exact"
_GROUPS_IN_A_TRANSACTION = 200
# A transcript this long holds more than the client's bookkeeping.
_SURELY_A_CONVERSATION = 100_000


class Consumer(Protocol):
    def add(self, group: TurnGroup) -> None:
        """Prepare what the group gives. No lock is held."""

    def flush(self) -> None:
        """Store what was prepared. All consumers flush in one transaction, in order."""


def cursor_of(store: Store, transcript: Transcript) -> Cursor:
    """A transcript that was rewritten is read again from its start."""
    cursor = transcript_cursors.get(store, transcript.location)
    return cursor if cursor.mark == transcript.checksum(cursor.read_to) else Cursor()


def unread(store: Store, transcript: Transcript, for_journal: bool = False) -> int:
    """With `for_journal`, what was read while there was no journal counts as unread."""
    cursor = transcript_cursors.get(store, transcript.location)
    return transcript.bytes_after(0 if for_journal and cursor.unjournaled else cursor.read_to)


def unreadable_message(transcript: Transcript) -> str:
    return f"No turn could be read in {transcript.location}; its format may be new."


class Pipeline:
    """`live` says that a hook reported these turns as they happened. Call `finish` after the last capture."""

    def __init__(self, workspace: Workspace, live: bool = False, author: str = "") -> None:
        self._workspace, self._store = workspace, workspace.store
        self._settings = workspace.settings
        self._redactor, self._is_own = TurnRedactor(workspace, author), not author
        self._provenance = Provenance(workspace.project, live)
        # The last transcript in which no turn could be read.
        self.unreadable = ""

    def capture(
        self,
        transcript: Transcript,
        *,
        turn_end: TurnEnd | None = None,
        last_answer: str = "",
        session_id: str = "",
    ) -> Captured:
        """The cursor is saved with the last turns, so a crash loses nothing."""
        workspace, store, settings = self._workspace, self._store, self._settings
        start = cursor_of(store, transcript)
        if start.read_to == transcript.size() and not turn_end:
            return Captured()
        reader = TurnReader(transcript, self._redactor, store, start, last_answer)
        undated = transcript.modified_at()
        memories = MemoryWriter(workspace, self._provenance, reader.context, undated)
        journal = JournalWriter(workspace, self._provenance, undated)
        cache = CacheWriter(workspace, reader.context, not start.resume_at, turn_end)
        consumers: list[Consumer] = [memories, cache] if self._is_own else [memories]
        if settings.journal_enabled:
            consumers.append(journal)
        if settings.extraction_backend != "none" and self._is_own:
            consumers.append(QueueWriter(store))
        if settings.file_gating_enabled:
            consumers.append(OutlineWriter(workspace))

        groups = erased.left_out_of(reader, store)
        self._feed(
            (_under_id(each, session_id) for each in groups) if session_id else groups, consumers
        )
        end = reader.cursor()
        end.context["agent"] = transcript.agent
        if not start.read_to:
            end.context[_IS_EXACT] = True
        end.unjournaled = start.unjournaled if settings.journal_enabled else end.read_to
        if start.read_to or self._was_understood(transcript, reader, end):
            self._commit(transcript, reader, consumers, end)
        if reader.last_turn and settings.cache_enabled and self._is_own:
            cache.finish(reader.last_turn.offset)
        return replace(memories.captured, passages=journal.added)

    def backfill(self, transcript: Transcript) -> Captured:
        """Everything that is missing of a past conversation."""
        captured = self._fill_journal(transcript)
        captured.include(self.capture(transcript))
        return captured

    def finish(self) -> None:
        """Draw the conclusions that need later turns."""
        open_work.close_finished(self._store)
        with self._store.writing():
            commit_writer.join_new_turns(self._store)

    def _fill_journal(self, transcript: Transcript) -> Captured:
        """Add to the journal the turns that were captured without it. No memory is made of them."""
        cursor = cursor_of(self._store, transcript)
        if not (cursor.unjournaled and self._settings.journal_enabled):
            return Captured()
        reader = TurnReader(transcript, self._redactor, self._store)
        journal = JournalWriter(self._workspace, self._provenance, transcript.modified_at())
        groups = erased.left_out_of(reader, self._store)
        self._feed(_captured_earlier(self._store, groups, cursor, reader.skipped), [journal])
        self._commit(transcript, reader, [journal], cursor.replace(unjournaled=0))
        return Captured(passages=journal.added)

    def _feed(self, groups: Iterable[TurnGroup], consumers: list[Consumer]) -> None:
        for number, group in enumerate(groups, 1):
            for consumer in consumers:
                consumer.add(group)
            if number % _GROUPS_IN_A_TRANSACTION == 0:
                with self._store.writing():
                    for consumer in consumers:
                        consumer.flush()

    def _commit(
        self, transcript: Transcript, reader: TurnReader, consumers: list[Consumer], end: Cursor
    ) -> None:
        store, last = self._store, reader.last_turn
        rewound = transcript.rewound() if transcript.saw_rewind else None
        with store.writing():
            for consumer in consumers:
                consumer.flush()
            if last and (reader.skipped or reader.has_gaps):
                self._keep_out(last, reader.skipped)
            if last and rewound is not None:
                rewinds.apply(store, last.session_id, rewound)
            transcript_cursors.save(store, transcript.location, end)

    def _keep_out(self, turn: Turn, turn_ids: list[str]) -> None:
        skipped_turns.add(self._store, turn_ids)
        commit_writer.remove_skipped(self._store, set(turn_ids))
        journal_writer.mark_gaps(self._store, Conversation(id=turn.session_id, agent=turn.agent))

    def _was_understood(self, transcript: Transcript, reader: TurnReader, end: Cursor) -> bool:
        """One that was not stays unread, so that a later version can read it."""
        project = self._workspace.project
        if reader.last_turn:
            notices.withdraw(project, UNREADABLE)
        elif end.read_to > _SURELY_A_CONVERSATION or transcript.has_unread_talk:
            self.unreadable = transcript.location
            notices.post(project, UNREADABLE, unreadable_message(transcript))
            return False
        return True

    def skip(self, transcript: Transcript, end: int) -> None:
        """Count a transcript as read up to `end`, keeping nothing that was said while capture was off."""
        store = self._store
        cursor = transcript_cursors.get(store, transcript.location)
        if end <= cursor.read_to:
            return
        reader = TurnReader(transcript, self._redactor, store, cursor)
        unread, context = reader.pass_over(end), reader.context
        # Where its times show which turns were in a pause, the earlier ones need not be lost.
        if any(map(self._redactor.was_paused, unread)):
            self.capture(transcript)
            return
        context.pop("cache", None)
        context.setdefault(_IS_EXACT, not cursor.read_to)
        with store.writing():
            if unread:
                self._keep_out(unread[0], ids_of(unread))
            skipped = cursor.replace(
                resume_at=end, read_to=end, mark=transcript.checksum(end), context=context
            )
            transcript_cursors.save(store, transcript.location, skipped)


def _captured_earlier(
    store: Store, groups: Iterable[TurnGroup], cursor: Cursor, left_out: list[str]
) -> Iterator[TurnGroup]:
    """Of a transcript that was read already. The ids of its other turns are added to `left_out`.

    Format 1 kept no record of the turns that it left out while capture was off or a path was excluded.
    There, only a turn's memory proves that it was captured.
    """
    for group in groups:
        if group.turns[0].offset >= cursor.unjournaled:
            continue
        if cursor.context.get(_IS_EXACT) or memory_reader.known_among(store, group.memory_ids()):
            yield replace(group, follows_gap=bool(left_out))
        else:
            left_out.extend(turn.id for turn in group.turns)


def _under_id(group: TurnGroup, session_id: str) -> TurnGroup:
    return replace(group, turns=tuple(replace(turn, session_id=session_id) for turn in group.turns))
