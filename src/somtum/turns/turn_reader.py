"""The one way from a transcript to redacted turns."""

from collections.abc import Iterable, Iterator
from copy import deepcopy
from itertools import islice

from somtum.agents import brief_task
from somtum.agents.fields import object_at
from somtum.agents.protocol import Transcript
from somtum.core.ids import derived_id
from somtum.core.records.redacted_turn import TurnGroup, memory_ids
from somtum.core.records.transcript_cursor import Cursor
from somtum.core.records.turn import AUTOMATIC, SCRIPT, Turn
from somtum.core.text import pastes
from somtum.store.database import Store
from somtum.store.journal import skipped_turns
from somtum.turns import shell_commands, turn_groups
from somtum.turns.exclusions import Exclusions
from somtum.turns.private_words import PrivateWords
from somtum.turns.turn_redactor import TurnRedactor


def ids_of(turns: Iterable[Turn]) -> list[str]:
    """Of the turns, and of each memory that they could give."""
    return memory_ids(ask for turn in turns for ask in turn.asks)


def _commits_of(turns: Iterable[Turn]) -> list[str]:
    """Or git would bring back what they said."""
    commands = (step.target for turn in turns for step in turn.steps if step.action == "command")
    messages = map(shell_commands.written_message, commands)
    return [skipped_turns.of_commit(message) for message in messages if message]


def _only_repeats(turn: Turn) -> bool:
    """Our own commands, and programs that have a model sum up or judge another conversation."""
    ask = turn.asks[0].text
    is_a_review = turn.author == SCRIPT and pastes.quotes_a_conversation(ask)
    return turn.is_own_command or brief_task.TASK[:60] in ask or is_a_review


class TurnReader:
    """Yields the groups of turns that may be kept, from a cursor on."""

    def __init__(
        self,
        transcript: Transcript,
        redactor: TurnRedactor,
        store: Store | None,
        start: Cursor | None = None,
        last_answer: str = "",
        with_copies: bool = False,
    ) -> None:
        """`with_copies` also gives the turns that a fork took over, which are stored from their original."""
        self._with_copies = with_copies
        self._transcript, self._redactor, self._last_answer = transcript, redactor, last_answer
        self._store = store
        self._start = start or Cursor()
        self.context = dict(self._start.context)
        self._private, self._exclusions = PrivateWords(), Exclusions(redactor.excluded_paths)
        # Where each turn with a private part or an excluded path starts, and whether it is the latter.
        self._sensitive = self.context["sensitive"] = dict(object_at(self.context, "sensitive"))
        # The turn that opens the last group, kept or not.
        self.last_turn: Turn | None = None
        # The ids of the turns that were left out.
        self.skipped: list[str] = []
        # Turns were left out that are purged, and so have markers of their own.
        self.has_gaps = False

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

    def _learn_from(self, turn: Turn, is_excluded: bool) -> None:
        for ask in turn.asks:
            for part in ask.private:
                self._private.add(part, ask.text)
        if is_excluded:
            self._exclusions.add(turn, self._private)
        if is_excluded or any(ask.private for ask in turn.asks):
            self._sensitive[str(turn.offset)] = is_excluded

    def _reread_sensitive_turns(self) -> None:
        """Their words may not be stored, so the cursor only says where they are."""
        for offset, is_excluded in list(self._sensitive.items()):
            if int(offset) < self._start.resume_at:
                for turn in islice(self._transcript.turns(int(offset), deepcopy(self.context)), 1):
                    self._learn_from(turn, is_excluded)

    def __iter__(self) -> Iterator[TurnGroup]:
        self._reread_sensitive_turns()
        follows_gap = is_excluded = False
        for group in turn_groups.grouped(self._turns()):
            self.last_turn = group[0]
            if not (turns := [turn for turn in group if not _only_repeats(turn)]):
                continue
            is_excluded = (
                self._sensitive.get(str(turns[0].offset), False)
                or any(map(self._exclusions.reaches, turns))
                or self._exclusions.is_about_them(turns, comes_next=is_excluded)
            )
            for turn in turns:
                self._learn_from(turn, is_excluded)
            ids = [derived_id(turn.asks[0].at, turn.asks[0].record) for turn in turns]
            # What wakes the agent may well bring the answer to the turn that was kept out.
            is_kept_out = is_excluded or (follows_gap and turns[0].author == AUTOMATIC)
            if is_kept_out or any(map(self._redactor.is_kept_out, turns)) or self._was_skipped(ids):
                self.skipped += ids_of(turns) + _commits_of(turns)
                follows_gap = True
            elif turns := [turn for turn in turns if self._with_copies or not turn.is_a_copy]:
                yield TurnGroup(
                    tuple(self._redactor.redact(turn, self._private) for turn in turns), follows_gap
                )
                follows_gap = False

    def pass_over(self, end: int) -> list[Turn]:
        """The unread turns before `end`, which are noted as `__iter__` does, and otherwise dropped."""
        found = [turn for turn in self._turns() if self._start.read_to <= turn.offset < end]
        for turn in found:
            self._learn_from(turn, self._exclusions.reaches(turn))
        return found

    def cursor(self) -> Cursor:
        """Where the next read resumes, once every group has been taken."""
        return self._transcript.cursor(self.last_turn, self.context)
