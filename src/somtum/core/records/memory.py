"""What a memory is, and the limits that every memory obeys."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from somtum.core.errors import InputError
from somtum.core.light_dataclass import Record
from somtum.core.text import strings

KINDS = ("decision", "learning", "bugfix", "file_summary", "command", "other")
GLOBAL_ID = "__global__"
# The `session_id` and the `source` of a memory that is a line of the brief.
BRIEF = "brief"
# These stand in the place of a conversation's id.
NO_CONVERSATION = ("manual", "import", BRIEF)
# The original Somtum cannot read a store that holds a longer title.
TITLE_UNITS = 80
MAX_CHARACTERS = 100_000


class Memory(Record):
    """One thing worth knowing later. Times are Unix milliseconds."""

    id: str
    project_id: str = ""
    session_id: str = "manual"
    kind: str = "other"
    title: str
    body: str = ""
    files: Sequence[str] = ()
    tags: Sequence[str] = ()
    created_at: int
    tokens_saved: int = 0
    tokens_spent: int = 0
    superseded_by: str | None = None
    deleted_at: int | None = None
    scope: str = "project"
    last_confirmed_at: int | None = None
    git_branch: str | None = None
    git_commit: str | None = None
    git_before_first_commit: bool = False
    # Size of the vector that the original Somtum stored, if it did.
    embedding_bytes: int | None = None
    pinned: bool = False
    # The subfolder that the user worked in, which tells a monorepo's packages apart.
    # With the scope `workspace`, the folder of projects in which it holds.
    folder: str | None = None
    source: str | None = None
    author: str | None = None
    shared: bool = False
    # Set when a person changes the text; capture then leaves it alone.
    edited_at: int | None = None
    # How much of its turn a captured memory has seen; a fuller capture replaces it.
    extent: int = 0
    # For each file, checksums of the lines that the memory rests on.
    anchors: Mapping[str, Any] | None = None
    # How often each part has changed. Sync compares these counters, never clocks.
    revisions: Mapping[str, int] | None = None

    @property
    def short_id(self) -> str:
        return self.id[-8:]

    def holds_in(self, workspace: str) -> bool:
        """One of that scope holds only in the projects beside its own."""
        return self.project_id != GLOBAL_ID or self.scope != "workspace" or self.folder == workspace

    @property
    def live(self) -> bool:
        return self.deleted_at is None and self.superseded_by is None


def checked_kind(kind: str) -> str:
    if kind not in KINDS:
        raise InputError(f"{kind!r} is not a kind. Choose from: {', '.join(KINDS)}.")
    return kind


def _within_limit(words: str) -> str:
    if len(words) > MAX_CHARACTERS:
        raise InputError(
            f"The body is too long: a memory holds at most {MAX_CHARACTERS:,} characters. Split it."
        )
    return words


def title_from(body: str) -> str:
    return strings.shorten(strings.one_line(body.strip().split("\n")[0]), TITLE_UNITS)


def sanitized(memory: Memory, redact: Callable[[str], str]) -> Memory:
    """Redact a memory and check its limits. Everything that stores one calls this."""
    checked_kind(memory.kind)
    body = redact(_within_limit(memory.body))
    given = " ".join(redact(_within_limit(memory.title)).split())
    title = strings.shorten(given, TITLE_UNITS) or title_from(body)
    if not title:
        raise InputError("There is nothing to remember: the title and the body are empty.")
    if given and given != title and given not in body:
        body = f"{given}\n\n{body}".strip()
    return memory.replace(
        title=title,
        body=_within_limit(body),
        files=strings.distinct(map(redact, memory.files)),
        tags=strings.distinct(map(redact, memory.tags)),
    )
