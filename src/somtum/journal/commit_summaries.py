"""A commit as lists show it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from somtum.core.light_dataclass import Record
from somtum.core.records.journal import JournalTurn, Thread
from somtum.core.text import strings
from somtum.store.database import Store
from somtum.store.journal import commits
from somtum.store.workspace import ProjectView

_REASON_UNITS = 600


class CommitSummary(Record):
    hash: str
    author: str
    created_at: int
    # Both are empty if its message was forgotten or kept out.
    subject: str = ""
    reason: str = ""
    files: list[str] = []
    # The conversation that made it, if one did.
    conversation: str | None = None

    def with_message(self, message: str) -> CommitSummary:
        subject, _, body = message.partition("\n")
        reason = strings.shorten(strings.one_line(body), _REASON_UNITS)
        return self.replace(subject=strings.one_line(subject), reason=reason)


def of(store: Store, commit: JournalTurn) -> CommitSummary:
    origin = commits.origin(store, commit)
    return CommitSummary(
        hash=commit.commit,
        author=commit.facts.author,
        created_at=commit.created_at,
        files=commit.files,
        conversation=origin[0].conversation if origin else None,
    ).with_message(commits.message_of(store, commit))


def with_hashes(view: ProjectView, store: Store, hashes: Sequence[str]) -> list[CommitSummary]:
    """In that order. Git is asked for those that have not been read, or have no message here."""
    from somtum.core import globs
    from somtum.core.git import commit_log
    from somtum.core.git.repository import Repository

    found = {each.commit: of(store, each) for each in commits.with_hashes(store, hashes)}
    for each in commit_log.read(
        Repository(view.project), [name for name in hashes if name not in found]
    ):
        summary = CommitSummary(
            hash=each.hash, author=view.redact(each.author), created_at=each.written_at
        )
        is_excluded = any(globs.matches(file, view.settings.capture_exclude) for file in each.files)
        is_hidden = is_excluded or commits.is_read(store, each.hash)
        found[each.hash] = summary.with_message("" if is_hidden else view.redact(each.message))
    return [found[name] for name in hashes if name in found]


def made_in(store: Store, found: Iterable[Thread]) -> list[CommitSummary]:
    """Oldest first."""
    turn_ids = [turn.id for thread in found for turn in thread.turns]
    return [of(store, each) for each in commits.made_in(store, turn_ids)]
