"""The codec of an encrypted mailbox: AES-256-SIV (RFC 5297), with subkeys by HKDF (RFC 5869).

SIV is deterministic, so a file's name can be encrypted and still be looked up. A name is bound to
its project, and a content to its name, so that the remote cannot move either.
"""

import base64
import json
import re

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESSIV
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from somtum.core.errors import InputError
from somtum.core.project import Project
from somtum.transfer.remotes.mailbox import Mailbox
from somtum.transfer.sync import identity, keys
from somtum.transfer.sync.codec import Codec
from somtum.transfer.sync.identity import ENCRYPTED_FORMAT, STORED_NAME
from somtum.transfer.sync.progress import IDENTITY

# Names are padded, since their length would tell how many records a file holds.
_NAME_BLOCK = 48


def _derive(key: bytes, purpose: str, length: int) -> bytes:
    return HKDF(SHA256(), length, salt=None, info=f"somtum sync {purpose}".encode()).derive(key)


def project_name(key: bytes, project_id: str) -> str:
    """Takes the place of the id, which anyone could compute from the repository's address."""
    return _derive(key, f"project {project_id}", 8).hex()


class Cipher:
    def __init__(self, key: bytes) -> None:
        self._siv = AESSIV(_derive(key, "files", 64))

    def encrypt(self, content: bytes, *context: str) -> bytes:
        return self._siv.encrypt(content, [each.encode() for each in context])

    def decrypt(self, stored: bytes, *context: str) -> bytes:
        try:
            return self._siv.decrypt(stored, [each.encode() for each in context])
        except InvalidTag:
            raise ValueError("it was altered, or written with another key") from None

    def seal_identity(self, fields: dict[str, object]) -> bytes:
        """The format stays readable, which tells an earlier version to upgrade."""
        sealed = base64.b64encode(self.encrypt(json.dumps(fields).encode(), "identity")).decode()
        outer = {"id": fields.get("id"), "format": ENCRYPTED_FORMAT, "sealed": sealed}
        return json.dumps(outer).encode() + b"\n"

    def open_identity(self, outer: dict[str, object], label: str) -> dict[str, object]:
        try:
            sealed = base64.b64decode(str(outer.get("sealed")), validate=True)
            fields: dict[str, object] = json.loads(self.decrypt(sealed, "identity"))
        except ValueError:
            fields = {}
        if not fields or fields.get("id") != outer.get("id"):
            raise InputError(
                f"This device's key does not open {label}: the key is wrong, or {IDENTITY} there "
                f"was altered. Nothing was changed. Take the key from a device that syncs with "
                f"it ({keys.HOW_TO_COPY}), or use another remote."
            )
        return fields


class EncryptedCodec(Codec):
    def __init__(self, cipher: Cipher, project: str, plain_id: str | None, is_new: bool) -> None:
        self._cipher, self._project, self._is_new = cipher, project, is_new
        # The id that this mailbox had before it was encrypted.
        self.plain_id = plain_id
        # The stored name and the original of each copy that a file-sync tool has made.
        self._copies: dict[str, tuple[str, str]] = {}

    def stored_name(self, name: str) -> str:
        if name in self._copies:
            return self._copies[name][0]
        if name in identity.DESCRIPTIONS:
            return name
        short = name.removeprefix("sync/").encode()
        padded = short + b" " * (-len(short) % _NAME_BLOCK)
        encrypted = self._cipher.encrypt(padded, "name", self._project)
        return f"sync/{base64.b32encode(encrypted).decode().rstrip('=').lower()}.enc"

    def name_of(self, stored_name: str) -> str | None:
        if stored_name in identity.DESCRIPTIONS:
            return None if self._is_new and stored_name == IDENTITY else stored_name
        if not (found := STORED_NAME.search(stored_name)):
            return None
        try:
            encrypted = base64.b32decode(found[0] + "=" * (-len(found[0]) % 8), casefold=True)
            name = "sync/" + self._cipher.decrypt(encrypted, "name", self._project).decode().strip()
        except ValueError:
            return None
        if stored_name == self.stored_name(name):
            return name
        self._copies[copy := f"{name} as {stored_name}"] = (stored_name, name)
        return copy

    def _context(self, name: str) -> tuple[str, ...]:
        return "content", self._project, self._copies[name][1] if name in self._copies else name

    def encode(self, name: str, content: bytes) -> bytes:
        if name != IDENTITY:
            return self._cipher.encrypt(content, *self._context(name))
        self._is_new = False
        more = {"project": self._project, "plain_id": self.plain_id}
        return self._cipher.seal_identity(json.loads(content) | more)

    def decode(self, name: str, stored: bytes) -> bytes:
        if name == IDENTITY:
            return json.dumps(self._cipher.open_identity(json.loads(stored), name)).encode()
        # A project folder's own description can only get the folder refused.
        if name in identity.DESCRIPTIONS:
            return stored
        return self._cipher.decrypt(stored, *self._context(name))


def codec_for(mailbox: Mailbox, key: bytes, project: Project) -> EncryptedCodec:
    """Checks that the key opens the mailbox, or that it is one which may be encrypted now."""
    cipher, label, own_name = Cipher(key), mailbox.label, project_name(key, project.id)
    outer = identity.stored_in(mailbox)
    if outer.get("format") == ENCRYPTED_FORMAT:
        identity.refuse_moved(outer, label)
        fields = cipher.open_identity(outer, label)
        if own_name in label and fields["project"] != own_name:
            raise InputError(f"{label} holds another project's files. Nothing was changed.")
        plain_id = str(fields["plain_id"]) if fields.get("plain_id") else None
        return EncryptedCodec(cipher, str(fields["project"]), plain_id, is_new=False)
    identity.refuse_later_format(outer, label)
    identity.refuse_other_project(outer, project.address, label)
    # The name in the address may be another device's, whose id for the project differs.
    typed = [] if own_name in label else re.findall(r"\b[0-9a-f]{16}/?$", label)
    name = typed[0].rstrip("/") if typed else own_name
    codec = EncryptedCodec(cipher, name, str(outer["id"]) if "id" in outer else None, is_new=True)
    if encrypted := identity.encrypted_among(mailbox.listing()):
        if outer:
            raise InputError(
                f"{IDENTITY} in {label} was replaced by one that is not encrypted. "
                "Nothing was changed. Remove it there, and sync again."
            )
        if not any(map(codec.name_of, encrypted)):
            raise InputError(
                f"{label} holds files of another key or project. Nothing was changed. Take the "
                f"key from a device that syncs with it ({keys.HOW_TO_COPY}), or use another remote."
            )
    return codec
