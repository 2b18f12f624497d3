"""The one way from a transcript to redacted turns."""

from collections.abc import Iterator

from somtum.agents.protocol import Transcript
from somtum.capture import turn_groups
from somtum.capture.turn_redactor import TurnRedactor
from somtum.core.ids import derived_id
from somtum.core.redacted_turn import TurnGroup
from somtum.core.transcript_cursor import Cursor
from somtum.core.turn import Turn
from somtum.store.database import Store
from somtum.store.journal import skipped_turns


class TurnReader:
    """Yields the groups of turns that may be kept, from a cursor on."""

    def __init__(
        self,
        transcript: Transcript,
        redactor: TurnRedactor,
        store: Store | None,
        start: Cursor | None = None,
        last_answer: str = "",
    ) -> None:
        self._transcript, self._redactor, self._last_answer = transcript, redactor, last_answer
        self._store = store
        self._start = start or Cursor()
        self.context = dict(self._start.context)
        # The turn that opens the last group, kept or not.
        self.last_turn: Turn | None = None
        # The ids of the turns that were left out.
        self.skipped: list[str] = []

    def _was_skipped(self, ids: list[str]) -> bool:
        """A turn that was once kept out stays out, whatever the settings are now."""
        return self._store is not None and skipped_turns.has_any(self._store, ids)

    def _turns(self) -> Iterator[Turn]:
        previous = None
        for turn in self._transcript.turns(self._start.resume_at, self.context):
            if previous:
                yield previous
            previous = turn
        if previous:
            # The client may report a turn's answer before it has written it down.
            if not previous.answer and self._last_answer.strip():
                previous.say(self._last_answer)
                previous.messages[-1].provisional = bool(previous.answer)
            yield previous

    def __iter__(self) -> Iterator[TurnGroup]:
        follows_gap = False
        for group in turn_groups.grouped(self._turns()):
            self.last_turn = group[0]
            if not (turns := [turn for turn in group if not turn.is_own_command]):
                continue
            ids = [derived_id(turn.asks[0].at, turn.asks[0].record) for turn in turns]
            if any(map(self._redactor.is_excluded, turns)) or self._was_skipped(ids):
                self.skipped += ids
                follows_gap = True
            else:
                yield TurnGroup(tuple(map(self._redactor.redact, turns)), follows_gap)
                follows_gap = False

    def cursor(self) -> Cursor:
        """Where the next read resumes, once every group has been taken."""
        return self._transcript.cursor(self.last_turn, self.context)
