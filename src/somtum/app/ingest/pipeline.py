"""Reading a transcript on from its cursor, and handing each redacted turn to every consumer."""

from dataclasses import replace
from typing import Protocol

from somtum.agents.protocol import Transcript
from somtum.capture.distill.queue_writer import QueueWriter
from somtum.capture.provenance import Provenance
from somtum.capture.turn_reader import TurnReader
from somtum.capture.turn_redactor import TurnRedactor
from somtum.capture.writer import Captured, MemoryWriter
from somtum.core import notices
from somtum.core.redacted_turn import TurnGroup
from somtum.core.transcript_cursor import Cursor
from somtum.recall.cache.writer import CacheWriter, TurnEnd
from somtum.recall.file_summaries.outlines import OutlineWriter
from somtum.store import transcript_cursors
from somtum.store.database import Store
from somtum.store.workspace import Workspace

UNREADABLE = "unreadable"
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


def unread(store: Store, transcript: Transcript) -> int:
    return max(transcript.size() - transcript_cursors.get(store, transcript.location).read_to, 0)


class Pipeline:
    """`live` says that a hook reported these turns as they happened."""

    def __init__(self, workspace: Workspace, live: bool = False) -> None:
        self._workspace = workspace
        self._redactor = TurnRedactor(workspace)
        self._provenance = Provenance(workspace.project, live)

    def capture(
        self,
        transcript: Transcript,
        *,
        turn_end: TurnEnd | None = None,
        last_answer: str = "",
        session_id: str = "",
    ) -> Captured:
        """The cursor is saved with the last turns, so a crash loses nothing."""
        workspace, store, settings = (
            self._workspace,
            self._workspace.store,
            self._workspace.settings,
        )
        start = cursor_of(store, transcript)
        if start.read_to == transcript.size() and not turn_end:
            return Captured()
        reader = TurnReader(transcript, self._redactor, start, last_answer)
        memories = MemoryWriter(
            workspace, self._provenance, reader.context, transcript.modified_at()
        )
        cache = CacheWriter(workspace, reader.context, not start.resume_at, turn_end)
        consumers: list[Consumer] = [memories, cache]
        if settings.extraction_backend != "none":
            consumers.append(QueueWriter(store))
        if settings.file_gating_enabled:
            consumers.append(OutlineWriter(workspace))

        for number, group in enumerate(reader, 1):
            if session_id:
                group = replace(
                    group, turns=tuple(replace(turn, session_id=session_id) for turn in group.turns)
                )
            for consumer in consumers:
                consumer.add(group)
            if number % _GROUPS_IN_A_TRANSACTION == 0:
                self._flush(consumers)
        end = reader.cursor()
        if start.read_to or self._was_understood(transcript, reader, end):
            with store.writing():
                self._flush(consumers)
                transcript_cursors.save(store, transcript.location, end)
        if reader.last_turn and settings.cache_enabled:
            cache.finish(reader.last_turn.offset)
        return memories.captured

    def _flush(self, consumers: list[Consumer]) -> None:
        with self._workspace.store.writing():
            for consumer in consumers:
                consumer.flush()

    def _was_understood(self, transcript: Transcript, reader: TurnReader, end: Cursor) -> bool:
        """One that was not stays unread, so that a later version can read it."""
        project = self._workspace.project
        if reader.last_turn:
            notices.withdraw(project, UNREADABLE)
        elif end.read_to > _SURELY_A_CONVERSATION:
            message = f"No turn could be read in {transcript.location}; its format may be new."
            notices.post(project, UNREADABLE, message)
            return False
        return True

    def skip(self, transcript: Transcript, end: int) -> None:
        """Count a transcript as read up to `end`, keeping nothing that was said while capture was off."""
        store = self._workspace.store
        cursor = transcript_cursors.get(store, transcript.location)
        if end <= cursor.read_to:
            return
        context = dict(cursor.context)
        # Where its times show which turns were in a pause, the earlier ones need not be lost.
        if any(map(self._redactor.was_paused, transcript.turns(cursor.resume_at, context))):
            self.capture(transcript)
        else:
            context.pop("cache", None)
            skipped = Cursor(
                resume_at=end, read_to=end, mark=transcript.checksum(end), context=context
            )
            transcript_cursors.save(store, transcript.location, skipped)
