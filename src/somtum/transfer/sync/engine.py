"""One sync with one mailbox. Every step can be repeated, so an interrupted run loses nothing."""

import itertools
import os
from collections.abc import Iterator
from dataclasses import dataclass, field

from somtum.core import dates
from somtum.core.locks import Lock
from somtum.journal import open_work
from somtum.store import change_log, markers, metadata
from somtum.store.journal import expiry
from somtum.store.workspace import Workspace
from somtum.transfer.remotes.mailbox import Mailbox
from somtum.transfer.sync import (
    compaction,
    journal_payload,
    legacy_files,
    payload,
    progress,
    scrubbing,
    segments,
)
from somtum.transfer.sync.codec import PLAIN, Codec
from somtum.transfer.sync.payload import Team
from somtum.transfer.sync.remote_view import RemoteView
from somtum.transfer.sync.segments import JOURNAL, MEMORIES, Segment


@dataclass
class Outcome:
    sent: int = 0
    received: int = 0
    # What the remote's files hold between them, each version of a memory or a turn counted.
    remote_records: int = 0
    unsent: int = 0
    unread: int = 0
    was_empty: bool = False
    # Another device sends its journal, and `sync.journal` is off here.
    journal_waits: bool = False
    problems: list[str] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)


def _expired_to(workspace: Workspace) -> int:
    """In whole days, so that this device's files are gone through once a day at most."""
    return expiry.oldest_kept(workspace.settings.journal_keep_days) // dates.DAY


def is_behind(workspace: Workspace, state: progress.Progress) -> bool:
    """Whether there is anything to send to a mailbox of one's own, or to take out of it."""
    store = workspace.store
    return (
        state.sent_to < change_log.latest(store)
        or scrubbing.is_due(store, progress.own_mailbox_id(workspace.project))
        or state.expired_to < _expired_to(workspace)
        or (
            workspace.settings.sync_journal
            and state.journal_sent_to < metadata.JOURNAL_SEQ.get(store)
        )
    )


class Exchange:
    def __init__(
        self, workspace: Workspace, mailbox: Mailbox, team: Team | None = None, codec: Codec = PLAIN
    ) -> None:
        self.workspace, self.store, self.team = workspace, workspace.store, team
        self.remote = RemoteView(mailbox, codec)
        self.outcome = Outcome(
            was_empty=not self.remote.files,
            problems=self.remote.problems,
            cautions=self.remote.cautions,
        )
        self.mailbox_id = ""
        self.sends_journal = workspace.settings.sync_journal and not team
        self.takes_journal = progress.takes_journal(workspace.settings) and not team

    def run(self, *, pull: bool, push: bool, timeout: float = 60) -> Outcome:
        remote = self.remote
        self.mailbox_id = remote.identify(self.workspace.project.address, create=push)
        with Lock(os.path.join(self.store.folder, f"sync-{self.mailbox_id}.lock"), timeout):
            remote.state = progress.load(self.store, self.mailbox_id)
            self._notice_losses()
            if pull:
                self._pull()
            if push:
                self._push()
                compaction.join_small(remote)
            if pull or push:
                self._erase_purged()
                scrubbing.follow(self.workspace, remote, self.mailbox_id)
                remote.state.read &= {*remote.files, *legacy_files.versions(remote).values()}
                self._save()
            self._count()
        return self.outcome

    def _save(self) -> None:
        self.remote.mailbox.flush()  # Progress may claim only what has arrived.
        progress.save(self.store, self.mailbox_id, self.remote.state)

    def _notice_losses(self) -> None:
        remote, state, kinds = self.remote, self.remote.state, self.team.kinds if self.team else []
        if not state.written <= remote.files.keys():
            remote.refresh()  # Another run here may have just written them.
        if not state.written <= remote.files.keys() or compaction.has_unknown_files(remote):
            state.purges_erased = 0  # It may have been restored from a backup.
        if not state.written <= remote.files.keys() or kinds != state.kinds:
            state.sent_to, state.resend_to = 0, change_log.latest(self.store)
            state.journal_sent_to = 0
            state.journal_resend_to = metadata.JOURNAL_SEQ.get(self.store)
            state.written &= remote.files.keys()
            state.kinds = kinds

    def _unread(self) -> list[Segment]:
        """Memories first, since the purges are among them."""
        suffixes = segments.SUFFIXES if self.takes_journal else (MEMORIES,)
        unread = self.remote.unread()
        return [each for suffix in suffixes for each in unread if each.suffix == suffix]

    def _pull(self) -> None:
        remote = self.remote
        tried: set[str] = set()
        received: set[tuple[str, str]] = set()
        while unread := [each for each in self._unread() if each.name not in tried]:
            tried.add((segment := unread[0]).name)
            try:
                if (content := remote.content_of(segment)) is None:
                    remote.refresh()  # Its device has just joined it to others.
                    continue
                found = payload.parsed(content)
            except ValueError as error:
                remote.report_damage(segment.name, error)
                continue
            if segment.suffix == JOURNAL:
                changed, problems = journal_payload.merge(self.workspace, found, self.mailbox_id)
            else:
                changed, problems = payload.merge(self.workspace, found, self.mailbox_id, self.team)
            received |= {(segment.suffix, each) for each in changed}
            if problems:
                remote.report_damage(segment.name, problems[0])
            else:
                remote.state.read.add(segment.name)
                self._save()
        if any(suffix == JOURNAL for suffix, _ in received):
            open_work.close_finished(self.store)
        self.outcome.received = len(received) + legacy_files.pull(self.workspace, remote)

    def _unsent(self) -> Iterator[tuple[int, str]]:
        state = self.remote.state
        for batch in change_log.after(self.store, state.sent_to):
            for change in batch:
                is_theirs = change.came_from == self.mailbox_id and change.seq > state.resend_to
                record = (
                    None if is_theirs else payload.outgoing(self.workspace, change.id, self.team)
                )
                yield change.seq, segments.line_of(record) if record else ""

    def _unsent_turns(self) -> Iterator[tuple[int, str]]:
        if self.sends_journal:
            state = self.remote.state
            yield from journal_payload.unsent(
                self.workspace, state.journal_sent_to, state.journal_resend_to, self.mailbox_id
            )

    def _send(self, unsent: Iterator[tuple[int, str]], suffix: str) -> Iterator[int]:
        """After each file, yields the number of the last change that it covers."""
        lines: list[str] = []
        size = reached = 0
        for reached, line in unsent:
            lines += filter(None, [line])
            if (size := size + len(line)) > segments.BYTES:
                self._publish(lines, suffix)
                yield reached
                lines, size = [], 0
        if reached:
            self._publish(lines, suffix)
            yield reached

    def _publish(self, lines: list[str], suffix: str) -> None:
        if lines:
            self.remote.publish("".join(lines), suffix)
        self.outcome.sent += len(lines)

    def _push(self) -> None:
        state = self.remote.state
        for reached in self._send(self._unsent(), MEMORIES):
            state.sent_to = reached
            self._save()
        latest = metadata.JOURNAL_SEQ.get(self.store)
        for reached in self._send(self._unsent_turns(), JOURNAL):
            state.journal_sent_to = reached
            self._save()
        if self.sends_journal:
            # The turns that changed last may have been purged since.
            state.journal_sent_to = max(state.journal_sent_to, latest)

    def _erase_purged(self) -> None:
        state, purged = self.remote.state, markers.purged_ids(self.store)
        expired_to = _expired_to(self.workspace)

        def rewrite(segment: Segment, line: str) -> str:
            if segment.suffix == JOURNAL:
                return journal_payload.without_erased(self.workspace, line)
            return payload.without_purged(purged, line)

        if len(purged) != state.purges_erased or expired_to > state.expired_to:
            compaction.erase(self.remote, rewrite)
            legacy_files.erase(self.remote, purged)
            if len(purged) != state.purges_erased or self.sends_journal:
                self.remote.drop_history()
            state.purges_erased, state.expired_to = len(purged), expired_to

    def _count(self) -> None:
        originals = legacy_files.count_unread(self.remote)
        self.outcome.remote_records = originals + sum(
            each.records for each in segments.among(self.remote.files)
        )
        self.outcome.unread = originals + sum(each.records for each in self._unread())
        unsent = itertools.chain(self._unsent(), self._unsent_turns())
        self.outcome.unsent = sum(bool(line) for _, line in unsent)
        could_join = self.workspace.settings.journal_enabled and not (
            self.sends_journal or self.team
        )
        self.outcome.journal_waits = could_join and any(
            each.suffix == JOURNAL for each in self.remote.unread()
        )
