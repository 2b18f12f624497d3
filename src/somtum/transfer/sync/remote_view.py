"""A mailbox as one device sees it during one run: its files, and how far this store has got."""

import os

from somtum.core import home
from somtum.core.light_dataclass import Record
from somtum.core.state import state_files
from somtum.transfer.remotes.mailbox import Mailbox
from somtum.transfer.sync import identity, payload, progress, segments
from somtum.transfer.sync.codec import Codec
from somtum.transfer.sync.progress import IDENTITY
from somtum.transfer.sync.segments import Segment

_LARGEST_FILE = 256 * 2**20


class _Device(Record):
    id: str = ""


def device() -> str:
    """Random, so that equal host names mean nothing. A copied home may share it without harm."""
    with state_files.LockedFile(home.path("device.json")) as file:
        if not (known := file.read(_Device)).id:
            file.write(known := _Device(id=os.urandom(6).hex()))
    return known.id


def temporary_name() -> str:
    return f"sync/{device()}.{os.urandom(4).hex()}.tmp"


class RemoteView:
    def __init__(self, mailbox: Mailbox, codec: Codec) -> None:
        self.mailbox, self.codec, self.device = mailbox, codec, device()
        self.refresh()
        self.state = progress.Progress(read=set(), written=set())
        self.problems: list[str] = []
        # What the user should know, though the run did not fail.
        self.cautions: list[str] = []

    def refresh(self) -> None:
        self.files = {
            name: size
            for stored_name, size in self.mailbox.listing().items()
            if (name := self.codec.name_of(stored_name))
        }

    def read(self, name: str) -> bytes | None:
        """None if it has gone. Raises ValueError if it cannot be decoded."""
        if self.files.get(name, 0) > _LARGEST_FILE:
            raise ValueError("it is over 256 MB")
        stored = self.mailbox.read(self.codec.stored_name(name))
        return None if stored is None else self.codec.decode(name, stored)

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
            f"{self.codec.stored_name(name)} in {self.mailbox.label} is damaged ({cause}). "
            "Remove it there, and the device that wrote it sends it again."
        )

    def unread(self) -> list[Segment]:
        return [each for each in segments.among(self.files) if each.name not in self.state.read]

    def put(self, name: str, content: str) -> None:
        stored, stored_name = self.codec.encode(name, content.encode()), self.codec.stored_name
        self.mailbox.write(stored_name(name), stored, stored_name(temporary_name()))
        self.files[name] = len(stored)

    def publish(
        self, content: str, suffix: str, level: int | None = None, is_read: bool = True
    ) -> str:
        name = segments.for_content(self.device, content, level, suffix).name
        self.put(name, content)
        self.state.written.add(name)
        if is_read:
            self.state.read.add(name)
        return name

    def drop_history(self) -> None:
        """Erased text would stay in a remote's earlier versions."""
        if not self.mailbox.drop_history():
            self.cautions.append(
                f"{self.mailbox.label} refuses a forced push, so its history still holds erased "
                "text. Delete that branch there, and sync each device again."
            )

    def drop(self, name: str) -> None:
        self.mailbox.remove(self.codec.stored_name(name))
        del self.files[name]
        self.state.written.discard(name)

    def _description(self, name: str) -> dict[str, object]:
        try:
            return payload.parsed(self.read(name) or b"{}")[0] if name in self.files else {}
        except (ValueError, IndexError):
            raise identity.damaged(self.mailbox.label, name) from None

    def identify(self, address: str | None, create: bool) -> str:
        """Progress is kept by the mailbox's own id, so one that was wiped is seen to be new."""
        described, label = self._description(IDENTITY), self.mailbox.label
        # An encrypted mailbox shows as one only to the plain codec.
        if described.get("format") == identity.ENCRYPTED_FORMAT or identity.encrypted_among(
            name for name in self.files if self.codec.stored_name(name) == name
        ):
            raise identity.needs_encryption(label)
        for description in (described, self._description("project.json")):
            identity.refuse_other_project(description, address, label)
        identity.refuse_later_format(described, label)
        if create and not described:
            fields = {"format": identity.PLAIN_FORMAT, "remote": address}
            self.put(IDENTITY, segments.line_of(described := {"id": os.urandom(6).hex(), **fields}))
        return progress.Identity.from_json(described).key
