"""One sync with one mailbox. Every step can be repeated, so an interrupted run loses nothing."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field

from somtum.core.locks import locked
from somtum.store import change_log, purge
from somtum.store.workspace import Workspace
from somtum.transfer.remotes.mailbox import Mailbox
from somtum.transfer.sync import compaction, legacy_files, payload, progress, segments
from somtum.transfer.sync.payload import Team
from somtum.transfer.sync.remote_view import RemoteView


@dataclass
class Outcome:
    sent: int = 0
    received: int = 0
    # What the remote's files hold between them, each version of a memory counted.
    remote_records: int = 0
    unsent: int = 0
    unread: int = 0
    was_empty: bool = False
    problems: list[str] = field(default_factory=list)


class Exchange:
    def __init__(self, workspace: Workspace, mailbox: Mailbox, team: Team | None = None) -> None:
        self.workspace, self.store, self.team = workspace, workspace.store, team
        self.remote = RemoteView(mailbox)
        self.outcome = Outcome(was_empty=not self.remote.files, problems=self.remote.problems)
        self.mailbox_id = ""

    def run(self, *, pull: bool, push: bool, timeout: float = 60) -> Outcome:
        remote = self.remote
        self.mailbox_id = remote.identify(self.workspace.project.address, create=push)
        with locked(os.path.join(self.store.folder, f"sync-{self.mailbox_id}.lock"), timeout):
            remote.state = progress.load(self.store, self.mailbox_id)
            self._notice_losses()
            if pull:
                self._pull()
            if push:
                self._push()
                compaction.join_small(remote)
            if pull or push:
                self._erase_purged()
                remote.state.read &= {*remote.files, *legacy_files.versions(remote).values()}
                self._save()
            self._count()
        return self.outcome

    def _save(self) -> None:
        progress.save(self.store, self.mailbox_id, self.remote.state)

    def _notice_losses(self) -> None:
        remote, state, kinds = self.remote, self.remote.state, self.team.kinds if self.team else []
        if not state.written <= remote.files.keys():
            remote.refresh()  # Another run here may have just written them.
        if not state.written <= remote.files.keys() or kinds != state.kinds:
            state.sent_to, state.resend_to = 0, change_log.latest(self.store)
            state.written &= remote.files.keys()
            state.kinds = kinds

    def _pull(self) -> None:
        remote = self.remote
        tried: set[str] = set()
        received: set[str] = set()
        while unread := [each for each in remote.unread() if each.name not in tried]:
            tried.add((segment := unread[0]).name)
            try:
                if (content := remote.content_of(segment)) is None:
                    remote.refresh()  # Its device has just joined it to others.
                    continue
                found = payload.parsed(content)
            except (ValueError, RecursionError) as error:
                remote.report_damage(segment.name, error)
                continue
            changed, problems = payload.merge(self.workspace, found, self.mailbox_id, self.team)
            received |= changed
            if problems:
                remote.report_damage(segment.name, problems[0])
            else:
                remote.state.read.add(segment.name)
                self._save()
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

    def _send(self, lines: list[str], reached: int) -> None:
        if lines:
            self.remote.publish("".join(lines))
        self.outcome.sent += len(lines)
        self.remote.state.sent_to = reached
        self._save()

    def _push(self) -> None:
        lines: list[str] = []
        size, reached = 0, self.remote.state.sent_to
        for reached, line in self._unsent():
            lines += filter(None, [line])
            if (size := size + len(line)) > segments.BYTES:
                self._send(lines, reached)
                lines, size = [], 0
        self._send(lines, reached)

    def _erase_purged(self) -> None:
        if len(purged := set(purge.purged_ids(self.store))) != self.remote.state.purges_erased:
            compaction.erase(self.remote, purged)
            legacy_files.erase(self.remote, purged)
            self.remote.state.purges_erased = len(purged)

    def _count(self) -> None:
        originals = legacy_files.count_unread(self.remote)
        self.outcome.remote_records = originals + sum(
            each.records for each in segments.among(self.remote.files)
        )
        self.outcome.unread = originals + sum(each.records for each in self.remote.unread())
        self.outcome.unsent = sum(bool(line) for _, line in self._unsent())
