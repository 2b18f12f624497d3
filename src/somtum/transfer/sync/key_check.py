"""A mark beside the projects of an encrypted remote.

There a project's place is named with the key. A device with another key, or with none, would find
its own place empty and start afresh, in plain text if it does not encrypt. It looks here first.
"""

import os

from somtum.transfer.remotes.mailbox import Mailbox
from somtum.transfer.sync import identity
from somtum.transfer.sync.encryption import Cipher
from somtum.transfer.sync.progress import IDENTITY
from somtum.transfer.sync.remote_view import temporary_name

# Takes the place of `<id>`.
NAME = "encrypted"


def verify(mailbox: Mailbox, key: bytes | None, create: bool) -> None:
    mark = identity.stored_in(mailbox)
    if key is None:
        if mark.get("sealed"):
            raise identity.needs_encryption(mailbox.label)
    elif mark:
        Cipher(key).open_identity(mark, mailbox.label)
    elif create:
        content = Cipher(key).seal_identity({"id": os.urandom(6).hex()})
        mailbox.write(IDENTITY, content, temporary_name())
        mailbox.flush()
