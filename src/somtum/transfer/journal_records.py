"""A turn of the journal as a JSON record, for export files and sync."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, Field

from somtum.core.records.journal import (
    ENDINGS,
    SPEAKERS,
    Conversation,
    JournalTurn,
    OpenItem,
    Passage,
    TurnFacts,
)
from somtum.core.text import strings
from somtum.store.journal.edits import Edit
from somtum.store.journal.entries import Entry
from somtum.transfer.records import Arriving, Count, Moment, Name

TYPE = "turn"

Id = Annotated[str, Field(pattern=r"^[0-9A-Z]{26}$")]
Text = Annotated[str, Field(max_length=20_000)]
Checksums = list[Annotated[int, Field(ge=0, lt=2**24)]]


def _one_of(choices: Any) -> AfterValidator:
    def check(value: str) -> str:
        if value not in choices:
            raise ValueError(f"must be one of {', '.join(choices)}")
        return value

    return AfterValidator(check)


class _Passage(BaseModel):
    place: Annotated[int, Field(ge=0, lt=10**7)]
    kind: Annotated[str, _one_of(SPEAKERS)]
    text: Text
    created_at: Moment
    step: Count = 0
    deleted_at: Moment | None = None
    superseded_by: Name | None = None
    revision: Count = 0


class _Edit(BaseModel):
    file: Name
    wrote: Checksums = []
    erased: Checksums = []


class _OpenItem(BaseModel):
    kind: Literal["todo", "plan", "failure", "interruption"]
    text: Text
    subject: Annotated[str, Field(pattern=r"^[0-9a-f ]*$")] = ""
    state: Literal["", "done", "dismissed", "open"] = ""
    marked_at: Moment = 0


_UNMARKED = ("kind", "text", "subject")


class IncomingTurn(Arriving):
    id: Id
    conversation: Annotated[Name, Field(min_length=1)]
    agent: Name = ""
    conversation_title: Name | None = None
    created_at: Moment
    ended_at: Moment = 0
    branch: Name | None = None
    folder: Name | None = None
    files: list[Name] = []
    ending: Annotated[str, _one_of(ENDINGS)] = "done"
    continues: bool = False
    facts: dict[str, Any] = {}
    messages: Count = 0
    places: Count = 0
    rewound: bool = False
    deleted_at: Moment | None = None
    revision: Count = 0
    passages: list[_Passage]
    memories: list[Name] = []
    edits: list[_Edit] = []
    open_items: list[_OpenItem] = []


_TURN_FIELDS = [name for name in JournalTurn.field_types if name in IncomingTurn.model_fields]


def is_turn(record: object) -> bool:
    return isinstance(record, dict) and record.get("type") == TYPE


def to_record(entry: Entry) -> dict[str, Any]:
    return {
        "type": TYPE,
        **{name: getattr(entry.turn, name) for name in _TURN_FIELDS},
        "facts": {name: value for name, value in entry.turn.facts.fields().items() if value},
        "agent": entry.conversation.agent,
        "conversation_title": entry.conversation.title,
        "passages": [
            {name: getattr(each, name) for name in _Passage.model_fields} for each in entry.passages
        ],
        "memories": entry.memory_ids,
        "edits": [
            {"file": each.file, "wrote": sorted(each.wrote), "erased": sorted(each.erased)}
            for each in entry.edits
        ],
        "open_items": [
            each.fields() if each.marked_at else {name: getattr(each, name) for name in _UNMARKED}
            for each in entry.open_items
        ],
    }


def redacted(entry: Entry, redact: Callable[[str], str]) -> Entry:
    def clean(text: str) -> str:
        return redact(strings.printable(text))

    turn, title = entry.turn, entry.conversation.title
    turn = turn.replace(
        conversation=clean(turn.conversation),
        branch=turn.branch and clean(turn.branch),
        folder=turn.folder and clean(turn.folder),
        files=list(map(clean, turn.files)),
    )
    return Entry(
        Conversation(
            id=turn.conversation,
            agent=clean(entry.conversation.agent),
            title=title and clean(title),
        ),
        turn,
        [each.replace(turn=turn, text=clean(each.text)) for each in entry.passages],
        list(map(clean, entry.memory_ids)),
        [each.replace(file=clean(each.file)) for each in entry.edits],
        [each.replace(text=clean(each.text)) for each in entry.open_items],
    )


def to_entry(incoming: IncomingTurn, redact: Callable[[str], str]) -> Entry:
    """The turn as it may be stored."""
    fields: dict[str, Any] = {name: getattr(incoming, name) for name in _TURN_FIELDS}
    fields["facts"] = TurnFacts.from_json(incoming.facts)
    fields["places"] = max([incoming.places, *(each.place + 1 for each in incoming.passages)])
    turn = JournalTurn(**fields)
    entry = Entry(
        Conversation(id=turn.conversation, agent=incoming.agent, title=incoming.conversation_title),
        turn,
        [Passage(turn=turn, **each.model_dump()) for each in incoming.passages],
        incoming.memories,
        [
            Edit(file=each.file, wrote=frozenset(each.wrote), erased=frozenset(each.erased))
            for each in incoming.edits
        ],
        [OpenItem(**each.model_dump()) for each in incoming.open_items],
    )
    return redacted(entry, redact)
