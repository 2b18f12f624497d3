"""A memory as a JSON record: the original Somtum's keys in its order, and then ours."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, ValidationError

from somtum.core import dates, home
from somtum.core.errors import InputError
from somtum.core.ids import stable_id
from somtum.core.project import is_id
from somtum.core.records.memory import Memory, sanitized
from somtum.core.schemas import Wording, describe_problems
from somtum.store import memory_writer

_YEAR_3000 = 32_503_680_000_000
# 20260304, with or without a time. As milliseconds, this would be 1970, 1976 or the 27th century.
_COMPACT_DATE = re.compile(
    r"(20\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01]))((?:[01]\d|2[0-3])(?:[0-5]\d){1,2})?"
)


def _milliseconds(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("must be Unix milliseconds or an ISO date")
    if isinstance(value, str | int) and (day := _COMPACT_DATE.fullmatch(str(value).strip())):
        return dates.parse_iso(f"{day[1]}T{day[2] or '00'}")
    if isinstance(value, str):
        if not re.fullmatch(r"\d+(\.\d+)?", value.strip()):
            return dates.parse_iso(value)
        if 0 < (value := float(value)) < 10**9:
            raise ValueError("is too small for a Unix time; give an ISO date")
    if isinstance(value, int | float) and 10**9 <= value < 10**10:
        value *= 1000  # Seconds: as milliseconds, this would be early 1970.
    return round(value) if isinstance(value, float) and abs(value) < _YEAR_3000 else value


def _folder_name(value: str) -> str:
    if not is_id(value):
        raise ValueError("may hold only letters, digits, - and _")
    return value


Moment = Annotated[int, BeforeValidator(_milliseconds), Field(ge=0, le=_YEAR_3000)]
Count = Annotated[int, Field(ge=0, lt=2**53)]
Name = Annotated[str, Field(max_length=1_000)]


class Anchor(BaseModel):
    lines: list[int] = Field(max_length=1_000)
    wrote: bool
    seen: bool


class Version(Wording):
    revision: Count = 0
    rival: bool = False
    replaced_at: Moment = 0


class Origin(BaseModel):
    """The store that a record of `export --all` goes back to."""

    id: Annotated[str, AfterValidator(_folder_name)]
    name: Name = ""
    remote: Name | None = None
    root: Name = ""


class Arriving(BaseModel):
    """A whole record, of a memory or of a turn."""

    store: Origin | None = None

    @classmethod
    def checked(cls, record: object) -> Self:
        """A null counts as an absent field."""
        if not isinstance(record, dict):
            raise InputError("the record must be a JSON object")
        given = {key: value for key, value in record.items() if value is not None}
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            raise InputError(describe_problems(error)[:300]) from None


class Incoming(Arriving, Wording):
    id: Name = ""
    session_id: Name = "import"
    created_at: Moment | None = None
    tokens_saved: Count = 0
    tokens_spent: Count = 0
    superseded_by: Name | None = None
    deleted_at: Moment | None = None
    scope: Literal["project", "workspace", "global"] = "project"
    last_confirmed_at: Moment | None = None
    git_branch: Name | None = None
    git_commit: Name | None = None
    git_before_first_commit: bool = False
    pinned: bool = False
    folder: Name | None = None
    source: Name | None = None
    author: Name | None = None
    shared: bool = False
    edited_at: Moment | None = None
    extent: Count = 0
    anchors: dict[str, Anchor] | None = None
    revisions: dict[Name, Count] | None = None
    history: list[Version] = Field(default_factory=list)


# The order is part of the export format.
_EXPORTED = """id project_id session_id kind title body files tags created_at tokens_saved tokens_spent
    superseded_by deleted_at scope last_confirmed_at git_branch git_commit git_before_first_commit
    embedding_bytes pinned folder source author shared edited_at extent anchors revisions""".split()


def to_record(memory: Memory, history: Sequence[Mapping[str, Any]] = ()) -> dict[str, Any]:
    record = {name: getattr(memory, name) for name in _EXPORTED}
    return {**record, "history": history} if history else record


def to_memory(
    incoming: Incoming, redact: Callable[[str], str]
) -> tuple[Memory, list[dict[str, Any]]]:
    """The memory and its history, as they may be stored."""
    fields = dict(vars(incoming))
    del fields["history"], fields["store"]
    if incoming.anchors:
        fields["anchors"] = {file: each.model_dump() for file, each in incoming.anchors.items()}
    fields["id"] = incoming.id or stable_id(
        incoming.created_at, *(fields[name] for name in memory_writer.WORDING)
    )
    fields["created_at"] = home.now() if incoming.created_at is None else incoming.created_at
    for name in ("session_id", "git_branch", "git_commit", "folder", "source", "author"):
        fields[name] = fields[name] and redact(fields[name])
    if redact(fields["id"]) != fields["id"]:
        fields["id"] = stable_id(incoming.created_at, fields["id"])
    memory = sanitized(Memory(**fields), redact)
    if memory.anchors:
        memory.anchors = {
            file: anchor for file, anchor in memory.anchors.items() if file in memory.files
        }
    history = [version.model_dump() for version in incoming.history]
    for version in history:
        earlier = memory.replace(**{name: version[name] for name in memory_writer.WORDING})
        version |= memory_writer.wording(sanitized(earlier, redact))
    return memory, history
