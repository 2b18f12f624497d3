"""What the journal holds: conversations, their turns, and the passages of each turn."""

from somtum.core.light_dataclass import Record
from somtum.core.records.memory import TITLE_UNITS
from somtum.core.text import strings

SPEAKERS = {
    "prompt": "user",
    "choice": "user",
    "prose": "agent",
    "plan": "agent",
    "summary": "agent",
    "commit": "agent",
    "report": "subagent",
    "command": "shell",
    "error": "shell",
    # A commit's message as git has it, where `commit` is one that the agent was seen to write.
    "git": "commit",
}
# A commit is kept as a conversation of one turn. This and its hash make the conversation's id.
COMMIT = "commit:"
# Ends the id of a thread, where a passage's has its place.
THREAD_MARK = ".t"
# Follows a turn's id in that of an item of open work, before the item's number.
WORK_MARK = ".w"
# A passage is cut at this many characters.
LONGEST_PASSAGE = 450
# Unfinished work is given up after this many days.
OPEN_DAYS = 90
# How a turn ended.
ENDINGS = ("done", "question", "failed", "interrupted", "unfinished")


def short_id_of(conversation_id: str) -> str:
    is_commit = conversation_id.startswith(COMMIT)
    return conversation_id[len(COMMIT) :][:8] if is_commit else conversation_id[-8:]


class Conversation(Record):
    id: str
    agent: str = ""
    # The client's own title, if it made one.
    title: str | None = None
    deleted_at: int | None = None

    @property
    def short_id(self) -> str:
        return short_id_of(self.id)


class TurnFacts(Record):
    """What happened in a turn, beyond what was said. It holds no words of the conversation."""

    steps: int = 0
    # Hashes of the commands' jobs that passed, and of the to-dos that were ticked off.
    passed: list[str] = []
    ticked: list[str] = []
    # It wrote the agent's whole to-do list.
    has_todo_list: bool = False
    # It changed a file or ran a command.
    acted: bool = False
    # It has no prompt, only the summary of a conversation that it continues.
    opens_with_summary: bool = False
    # The steps before which the agent said something that the turn then ruled out.
    ruled_out: list[int] = []
    # The places of the passages that say nothing lasting, and so are never injected.
    muted: list[int] = []
    # Who spoke, if it was not the user: a commit's author, a teammate or a script.
    author: str = ""


class JournalTurn(Record):
    """Times are Unix milliseconds."""

    id: str
    conversation: str
    created_at: int
    ended_at: int = 0
    branch: str | None = None
    folder: str | None = None
    # The files that it changed.
    files: list[str] = []
    ending: str = "done"
    # It carries on the work of the turn before it, as "yes, do it" does.
    continues: bool = False
    facts: TurnFacts = TurnFacts()
    messages: int = 0
    places: int = 0
    rewound: bool = False
    deleted_at: int | None = None
    revision: int = 0
    # Its row in this store, its place in the order of changes, and its thread's number there.
    key: int = 0
    seq: int = 0
    thread: int = 0

    @property
    def commit(self) -> str:
        """The hash, if it stands for a commit. Its thread's number is then negative."""
        return self.conversation[len(COMMIT) :] if self.conversation.startswith(COMMIT) else ""


class Thread(Record):
    """A run of turns on one subject, in order."""

    turns: list[JournalTurn]

    @property
    def id(self) -> str:
        return self.turns[0].id + THREAD_MARK

    @property
    def short_id(self) -> str:
        return self.commit[:8] or self.turns[0].id[-8:] + THREAD_MARK

    @property
    def commit(self) -> str:
        return self.turns[0].commit

    @property
    def conversation(self) -> str:
        return self.turns[0].conversation

    @property
    def created_at(self) -> int:
        """When its last turn began, which orders it among others."""
        return self.turns[-1].created_at


class Passage(Record):
    turn: JournalTurn
    place: int
    kind: str
    text: str
    created_at: int
    step: int = 0
    deleted_at: int | None = None
    # The memory that corrects it.
    superseded_by: str | None = None
    # How often it was forgotten, superseded or restored.
    revision: int = 0
    agent: str = ""
    # Its row in this store.
    doc: int = 0

    @property
    def id(self) -> str:
        return f"{self.turn.id}.{self.place}"

    @property
    def short_id(self) -> str:
        return f"{self.turn.id[-8:]}.{self.place}"

    @property
    def title(self) -> str:
        """It has none, so its first words serve."""
        return strings.shorten(strings.one_line(self.text), TITLE_UNITS)

    @property
    def speaker(self) -> str:
        return SPEAKERS[self.kind]

    @property
    def is_ruled_out(self) -> bool:
        return self.speaker == "agent" and self.step in self.turn.facts.ruled_out

    @property
    def is_answer(self) -> bool:
        """The agent said it after its last step."""
        return self.kind == "prose" and self.step >= self.turn.facts.steps

    @property
    def is_muted(self) -> bool:
        """It says nothing lasting. A turn's last words count even if they read like commentary."""
        return self.place in self.turn.facts.muted and not self.is_answer


class OpenItem(Record):
    """Unfinished work: a `todo`, a `plan`, a `failure` or an `interruption`."""

    kind: str
    text: str
    # Hashes, one of which must show among a later turn's facts to close it.
    subject: str = ""
    # The user's or the agent's word on it, which outranks the facts: `done`, `dismissed` or `open`.
    state: str = ""
    marked_at: int = 0


def split_passage_id(passage_id: str) -> tuple[str, int] | None:
    """The turn's id, or the part of it that was given, and the place."""
    turn_id, _, place = passage_id.rpartition(".")
    return (
        (turn_id, int(place))
        if turn_id and place.isascii() and place.isdigit() and len(place) < 8
        else None
    )
