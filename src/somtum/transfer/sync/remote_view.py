"""A mailbox as one device sees it during one run: its files, and how far this store has got."""

import os
from collections.abc import Mapping

from somtum.core import home, state_files
from somtum.core.errors import InputError, RemoteError
from somtum.core.light_dataclass import Record
from somtum.transfer.remotes.mailbox import Mailbox
from somtum.transfer.sync import payload, progress, segments
from somtum.transfer.sync.progress import IDENTITY
from somtum.transfer.sync.segments import Segment

_FORMAT = 1
_LARGEST_FILE = 256 * 2**20


class _Device(Record):
    id: str = ""


def device() -> str:
    """Random, so that equal host names mean nothing. A copied home may share it without harm."""
    with state_files.LockedFile(home.path("device.json")) as file:
        if not (known := file.read(_Device)).id:
            file.write(known := _Device(id=os.urandom(6).hex()))
    return known.id


class RemoteView:
    def __init__(self, mailbox: Mailbox) -> None:
        self.mailbox, self.device = mailbox, device()
        self.files = mailbox.listing()
        self.state = progress.Progress()
        self.problems: list[str] = []

    def refresh(self) -> None:
        self.files = self.mailbox.listing()

    def read(self, name: str) -> bytes | None:
        if self.files.get(name, 0) > _LARGEST_FILE:
            raise ValueError("it is over 256 MB")
        return self.mailbox.read(name)

    def content_of(self, segment: Segment) -> bytes | None:
        """None if it has gone. Raises ValueError if it is damaged."""
        content = self.read(segment.name)
        if content is not None and (
            segments.digest_of(content) != segment.digest or not content.isascii()
        ):
            raise ValueError("its content does not match its name")
        return content

    def report_damage(self, name: str, cause: object) -> None:
        self.problems.append(
            f"{name} in {self.mailbox.label} is damaged ({cause}). "
            "Remove it there, and the device that wrote it sends it again."
        )

    def unread(self) -> list[Segment]:
        return [each for each in segments.among(self.files) if each.name not in self.state.read]

    def put(self, name: str, content: str) -> None:
        self.mailbox.write(name, content.encode(), f"sync/{self.device}.{os.urandom(4).hex()}.tmp")
        self.files[name] = len(content)

    def publish(
        self,
        content: str,
        level: int | None = None,
        is_read: bool = True,
        suffix: str = segments.MEMORIES,
    ) -> str:
        name = segments.for_content(self.device, content, level, suffix).name
        self.put(name, content)
        self.state.written.add(name)
        if is_read:
            self.state.read.add(name)
        return name

    def drop(self, name: str) -> None:
        self.mailbox.remove(name)
        del self.files[name]
        self.state.written.discard(name)

    def _description(self, name: str) -> Mapping[str, object]:
        try:
            return payload.parsed(self.read(name) or b"{}")[0] if name in self.files else {}
        except (ValueError, IndexError):
            raise RemoteError(self.mailbox.label, f"{name} there is damaged; remove it") from None

    def identify(self, address: str | None, create: bool) -> str:
        """Progress is kept by the mailbox's own id, so one that was wiped is seen to be new."""
        identity, label = self._description(IDENTITY), self.mailbox.label
        for theirs in (identity.get("remote"), self._description("project.json").get("remote")):
            if theirs and address and theirs != address:
                raise InputError(
                    f"{label} holds another project, {theirs}, not {address}. "
                    "Give this one a folder of its own; `<id>` in the path stands for its id."
                )
        if identity.get("format", _FORMAT) != _FORMAT:
            raise InputError(
                f"{label} was written by a later version of Somtum. Upgrade to sync with it."
            )
        if create and not identity:
            identity = {"id": os.urandom(6).hex(), "format": _FORMAT, "remote": address}
            self.put(IDENTITY, segments.line_of(identity))
        return progress.Identity.from_json(dict(identity)).key
