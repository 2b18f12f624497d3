"""One meeting with one mailbox. Every step can be repeated, so an interrupted run loses nothing."""

import json
import os
import re
import socket
from collections.abc import Iterator
from dataclasses import dataclass, field

from somtum import home
from somtum.errors import SomtumError
from somtum.exchange import importing
from somtum.exchange.json_records import Found
from somtum.locks import locked
from somtum.store import changes, erasure, memories
from somtum.sync import payload, progress, segments
from somtum.sync.mailbox import Mailbox, RemoteError
from somtum.sync.payload import Team
from somtum.sync.progress import IDENTITY
from somtum.sync.segments import Segment
from somtum.workspace import Workspace

_FORMAT = 1
_ORIGINALS = re.compile(r"observations\.[a-z0-9-]+\.jsonl")
_LARGEST_FILE = 256 * 2**20


@dataclass
class Outcome:
    sent: int = 0
    received: set[str] = field(default_factory=set)
    # What the remote's files hold between them, each version of a memory counted.
    remote_records: int = 0
    unsent: int = 0
    unread: int = 0
    problems: list[str] = field(default_factory=list)


def device() -> str:
    """Random, so that equal host names mean nothing. A copied home may share it without harm."""
    file = home.path("device.json")
    with home.BriefLock(file):
        if not (name := home.read_state(file).get("id")):
            home.write_state(file, {"id": (name := os.urandom(6).hex())})
    return str(name)


class Exchange:
    def __init__(self, workspace: Workspace, mailbox: Mailbox, team: Team | None = None) -> None:
        self.workspace, self.store, self.mailbox, self.team = (
            workspace,
            workspace.store,
            mailbox,
            team,
        )
        self.device, self.outcome = device(), Outcome()
        self.files = mailbox.listing()
        self.mailbox_id = ""
        self.state = progress.Progress()

    def run(self, *, pull: bool, push: bool, patience: float = 60) -> Outcome:
        self._identify(create=push)
        with locked(os.path.join(self.store.folder, f"sync-{self.mailbox_id}.lock"), patience):
            self.state = progress.load(self.store, self.mailbox_id)
            if not self.state.written <= self.files.keys():
                self.files = self.mailbox.listing()  # Another run here may have just written.
            self._notice_losses()
            if pull:
                self._pull()
            if push:
                self._push()
                self._join_small_files()
            if pull or push:
                self._erase_purged()
                self.state.read &= {*self.files, *map(self._version_of, self.files)}
                self._save()
            self._count()
        return self.outcome

    def _read(self, name: str) -> bytes | None:
        if self.files.get(name, 0) > _LARGEST_FILE:
            raise ValueError("it is over 256 MB")
        return self.mailbox.read(name)

    def _description(self, name: str) -> dict[str, object]:
        try:
            return payload.parsed(self._read(name) or b"{}")[0] if name in self.files else {}
        except (ValueError, IndexError):
            raise RemoteError(self.mailbox.label, f"{name} there is damaged; remove it") from None

    def _identify(self, create: bool) -> None:
        """Progress is kept by the mailbox's own id, so one that was wiped is seen to be new."""
        identity, address = self._description(IDENTITY), self.workspace.project.address
        for theirs in (identity.get("remote"), self._description("project.json").get("remote")):
            if theirs and address and theirs != address:
                raise SomtumError(
                    f"{self.mailbox.label} holds another project, {theirs}, not {address}. "
                    "Give this one a folder of its own; `<id>` in the path stands for its id."
                )
        if identity.get("format", _FORMAT) != _FORMAT:
            raise SomtumError(
                f"{self.mailbox.label} was written by a later version of Somtum. Upgrade to sync with it."
            )
        if create and not identity:
            identity = {"id": os.urandom(6).hex(), "format": _FORMAT, "remote": address}
            self._put(IDENTITY, segments.line_of(identity))
        self.mailbox_id = progress.key_of(identity)

    def _put(self, name: str, content: str) -> None:
        self.mailbox.write(name, content, f"sync/{self.device}.{os.urandom(4).hex()}.tmp")
        self.files[name] = len(content)

    def _save(self) -> None:
        progress.save(self.store, self.mailbox_id, self.state)

    def _version_of(self, name: str) -> str:
        return f"{name}@{self.files[name]}"

    def _notice_losses(self) -> None:
        kinds = self.team.kinds if self.team else []
        if not self.state.written <= self.files.keys() or kinds != self.state.kinds:
            self.state.sent_to, self.state.resend_to = 0, changes.latest(self.store)
            self.state.written &= self.files.keys()
            self.state.kinds = kinds

    def _content_of(self, segment: Segment) -> bytes | None:
        content = self._read(segment.name)
        if content is not None and (
            segments.digest_of(content) != segment.digest or not content.isascii()
        ):
            raise ValueError("its content does not match its name")
        return content

    def _damaged(self, name: str, cause: object) -> None:
        self.outcome.problems.append(
            f"{name} in {self.mailbox.label} is damaged ({cause}). "
            "Remove it there, and the device that wrote it sends it again."
        )

    def _unread(self) -> list[Segment]:
        return [each for each in segments.among(self.files) if each.name not in self.state.read]

    def _pull(self) -> None:
        tried: set[str] = set()
        while unread := [each for each in self._unread() if each.name not in tried]:
            tried.add((segment := unread[0]).name)
            try:
                if (content := self._content_of(segment)) is None:
                    self.files = self.mailbox.listing()  # Its device has just joined it to others.
                    continue
                found = payload.parsed(content)
            except (ValueError, RecursionError) as error:
                self._damaged(segment.name, error)
                continue
            changed, problems = payload.merge(self.workspace, found, self.mailbox_id, self.team)
            self.outcome.received |= changed
            if problems:
                self._damaged(segment.name, problems[0])
            else:
                self.state.read.add(segment.name)
                self._save()
        for name in list(filter(_ORIGINALS.fullmatch, self.files)):
            if self._version_of(name) not in self.state.read and not self.team:
                self._pull_original(name)

    def _pull_original(self, name: str) -> None:
        """The original's files carry no counters, so they only ever add memories."""
        try:
            found = payload.parsed(self._read(name) or b"")
        except (ValueError, RecursionError) as error:
            return self._damaged(name, error)
        new = [record for record in found if not memories.get(self.store, str(record.get("id")))]
        done = importing.bring_in(
            self.workspace, (Found(name, {**record, "store": None}) for record in new)
        )
        self.outcome.received |= {f"{name}:{number}" for number in range(done.imported)}
        if done.errors:
            return self._damaged(name, done.errors[0])
        return self.state.read.add(self._version_of(name))

    def _unsent(self) -> Iterator[tuple[int, str]]:
        for batch in changes.after(self.store, self.state.sent_to):
            for change in batch:
                is_theirs = (
                    change.came_from == self.mailbox_id and change.seq > self.state.resend_to
                )
                record = (
                    None if is_theirs else payload.outgoing(self.workspace, change.id, self.team)
                )
                yield change.seq, segments.line_of(record) if record else ""

    def _publish(self, content: str, level: int | None = None, is_read: bool = True) -> str:
        name = segments.for_content(self.device, content, level).name
        self._put(name, content)
        self.state.written.add(name)
        if is_read:
            self.state.read.add(name)
        return name

    def _push(self) -> None:
        lines: list[str] = []
        size, reached = 0, self.state.sent_to

        def send() -> None:
            if lines:
                self._publish("".join(lines))
            self.outcome.sent += len(lines)
            self.state.sent_to = reached
            self._save()
            lines.clear()

        for seq, line in self._unsent():
            lines += filter(None, [line])
            reached, size = seq, size + len(line)
            if size > segments.BYTES:
                send()
                size = 0
        send()

    def _own(self) -> list[Segment]:
        return [each for each in segments.among(self.files) if each.device == self.device]

    def _lines_of(self, segment: Segment) -> list[str] | None:
        try:
            content = self._content_of(segment)
        except ValueError:
            self.state.written.add(segment.name)
            self._drop(segment.name, replaced=False)
            return None
        return None if content is None else content.decode().splitlines(keepends=True)

    def _drop(self, name: str, replaced: bool = True) -> None:
        """One that is not replaced stays in `written`, so the next run sends everything again."""
        self.mailbox.remove(name)
        del self.files[name]
        if replaced:
            self.state.written.discard(name)

    def _replace(self, old: list[Segment], lines: list[str], level: int) -> None:
        was_read = all(each.name in self.state.read for each in old)
        name = self._publish("".join(dict.fromkeys(lines)), level, was_read)
        for each in old:
            if each.name != name:
                self._drop(each.name)

    def _join_small_files(self) -> None:
        for level in range(segments.TOP_LEVEL):
            alike = [each for each in self._own() if each.level == level]
            if len(alike) >= segments.JOINED_AT:
                readable = {each: lines for each in alike if (lines := self._lines_of(each))}
                if readable:
                    self._replace(
                        list(readable),
                        [line for lines in readable.values() for line in lines],
                        level + 1,
                    )
                return

    def _erase_purged(self) -> None:
        if (count := erasure.count_purged(self.store)) == self.state.purges_erased:
            return
        purged = set(erasure.purged_ids(self.store))
        for segment in self._own():
            lines = self._lines_of(segment) or []
            ids = (json.loads(line)["id"] for line in lines)
            kept = [
                segments.line_of({"id": each, "purged": True}) if each in purged else line
                for each, line in zip(ids, lines, strict=True)
            ]
            if kept != lines:
                self._replace([segment], kept, segment.level)
        for name in [
            name for name in self.files if re.fullmatch(rf"sync/{self.device}\.\w+\.tmp", name)
        ]:
            self._drop(name)
        self._erase_from_original(purged)
        self.state.purges_erased = count

    def _erase_from_original(self, purged: set[str]) -> None:
        name = f"observations.{re.sub('[^a-z0-9]', '-', socket.gethostname().lower())}.jsonl"
        try:
            found = payload.parsed(self._read(name) or b"") if name in self.files else []
        except ValueError as error:
            return self._damaged(name, error)
        kept = [record for record in found if str(record.get("id")) not in purged]
        if len(kept) < len(found):
            self._put(name, "".join(json.dumps(record) + "\n" for record in kept) or "\n")
        return None

    def _count(self) -> None:
        self.outcome.remote_records = sum(each.records for each in segments.among(self.files))
        self.outcome.unread = sum(each.records for each in self._unread())
        self.outcome.unsent = sum(bool(line) for _, line in self._unsent())
        for name in filter(_ORIGINALS.fullmatch, self.files):
            if self._version_of(name) not in self.state.read:
                lines = len((self.mailbox.read(name) or b"").split(b"}\n")) - 1
                self.outcome.remote_records += lines
                self.outcome.unread += lines
