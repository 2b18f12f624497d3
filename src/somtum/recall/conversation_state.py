"""What one conversation has in its context, so that it is told nothing that it knows."""

from somtum.core import home
from somtum.core.light_dataclass import Record
from somtum.core.project import Project, id_of
from somtum.core.records.journal import JournalTurn
from somtum.core.state.state_files import LockedFile

# Marks a conversation that was given its start, until it is compacted.
STARTED = "started"
_MOST_KEYS, _MOST_NEAR_MISSES, _NO_END = 2_000, 9, 2**62
# With two installs, the second hook for an event arrives within this time of the first.
_DUPLICATE_MS = 5_000


class _Stored(Record):
    # The keys of what was injected. Existing state files fix this name.
    told: list[str] = []
    started_at: int = 0
    # The commits that matched a prompt, though not well enough to be told for that alone.
    near_misses: list[str] = []
    compacted_at: int = 0
    compacting: bool = False
    # Whether the latest prompt asks for a change to files.
    changing: bool = False
    last_event: str = ""
    last_event_at: int = 0
    # One of its prompts has had a topic.
    has_goal: bool = False
    # Where its transcript is, from its start until a hook has seen a prompt.
    awaited: str | None = None
    # The conversations that it was forked from, each with the time up to which it holds their turns.
    inherited: dict[str, int] = {}


class Source(Record):
    """What an injected text came from."""

    # `memory`, `thread`, `passage`, `conversation` or `cache`.
    type: str
    id: str
    # The conversation that it belongs to, if any.
    conversation: str = ""


class ConversationState:
    """Use as a context: the state is locked inside it and saved on leaving.

    A subagent has a context of its own, and so a state of its own.
    """

    def __init__(self, project: Project, session_id: str, subagent_id: str = "") -> None:
        self.session_id = session_id
        self.is_subagent = bool(subagent_id)
        self.key = id_of(session_id + subagent_id)
        self._path = home.path("session", f"win_{project.id}_{self.key}.json")
        self._file: LockedFile | None = None
        self._state = self._loaded = _Stored()
        # What the lists of past work that this hook has made came from. It is not saved.
        self.listed: list[Source] = []

    def __enter__(self) -> "ConversationState":
        # Without an id there is no telling conversations apart, so nothing is kept.
        if self.session_id:
            self._file = LockedFile(self._path)
            self._state = self._loaded = self._file.read(_Stored)
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        if self._file:
            with self._file:
                if self._state is not self._loaded and not failure:
                    self._file.write(self._state)

    def _set(self, **values: object) -> None:
        self._state = self._state.replace(**values)

    @property
    def compacted_at(self) -> int:
        return self._state.compacted_at

    @property
    def started_at(self) -> int:
        return self._state.started_at

    def note_start(self) -> None:
        self._set(started_at=self.started_at or home.now())

    @property
    def near_misses(self) -> list[str]:
        return self._state.near_misses

    def note_near_misses(self, thread_ids: list[str]) -> None:
        if thread_ids:
            self._set(near_misses=[*self.near_misses, *thread_ids][-_MOST_NEAR_MISSES:])

    def count_seen(self, start: str) -> int:
        return sum(key.startswith(start) for key in self._state.told)

    @property
    def is_changing_files(self) -> bool:
        return self._state.changing

    @is_changing_files.setter
    def is_changing_files(self, changing: bool) -> None:
        self._set(changing=changing)

    def has_seen(self, key: str) -> bool:
        return key in self._state.told

    def did_itself(self, session_id: str, at: int) -> bool:
        """Whether something from that conversation and time is still in this one's context."""
        since, until = self.own_spans().get(session_id, (0, 0))
        return since < at <= until

    def holds(self, turn: JournalTurn) -> bool:
        return self.did_itself(turn.conversation, turn.ended_at)

    def own_spans(self) -> dict[str, tuple[int, int]]:
        """For itself and what it was forked from: the times between which it holds what was said."""
        if self.is_subagent or not self.session_id:
            return {}
        ends = {**self._state.inherited, self.session_id: _NO_END}
        return {name: (self.compacted_at, end) for name, end in ends.items()}

    def inherit(self, parent: "ConversationState") -> None:
        """A fork holds all that its parent said and was told, but has a start of its own."""
        self._set(
            inherited={**parent._state.inherited, parent.session_id: home.now()},
            told=[*self._state.told, *(key for key in parent._state.told if key != STARTED)],
            has_goal=True,
        )

    @property
    def has_goal(self) -> bool:
        return self._state.has_goal

    def note_goal(self) -> None:
        if not self.has_goal:
            self._set(has_goal=True)

    @property
    def awaited(self) -> str | None:
        """Where its transcript is, while no hook has seen its first prompt."""
        return self._state.awaited

    @awaited.setter
    def awaited(self, transcript: str | None) -> None:
        self._set(awaited=transcript)

    def mark_seen(self, *keys: str) -> None:
        if keys:
            self._set(told=[*self._state.told, *keys][-_MOST_KEYS:])

    def claim(self, event_key: str) -> bool:
        """False when a second install's hook has just handled this very event."""
        state = self._state
        if state.last_event == event_key and home.now() - state.last_event_at < _DUPLICATE_MS:
            return False
        self._set(last_event=event_key, last_event_at=home.now())
        return True

    def begin_compaction(self) -> None:
        self._set(told=[], compacted_at=home.now(), compacting=True)

    def end_compaction(self) -> None:
        """Start afresh if no hook ran before the compaction, but not for a second install's hook."""
        if not self._state.compacting and home.now() - self.compacted_at > _DUPLICATE_MS:
            self._set(told=[])
        self._set(compacted_at=home.now(), compacting=False)
