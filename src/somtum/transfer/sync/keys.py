"""The user's sync key: one file in the home, and a text that is carried to the other devices."""

import base64
import os
import re
import secrets
import zlib
from pathlib import Path

from somtum.core import home
from somtum.core.errors import InputError, SettingsError
from somtum.core.locks import Lock

HOW_TO_COPY = "`somtum sync key` there prints it, and `somtum sync key --set -` here takes it"
_PREFIX = "SOMTUM-KEY-"
_BYTES = 32
_LOCK_TIMEOUT = 10


def file() -> str:
    return home.path("sync.key")


def as_text(key: bytes) -> str:
    """It ends in a checksum, so that a slip in copying is not taken for another key."""
    return _PREFIX + base64.b32encode(key + zlib.crc32(key).to_bytes(4)[:3]).decode()


def parse(given: bytes) -> bytes:
    # A key is ASCII, so this undoes wrapped lines, byte-order marks and PowerShell's UTF-16.
    text = re.sub(rb"[^!-~]", b"", given).decode().upper()
    if not re.fullmatch(rf"{_PREFIX}[A-Z2-7]{{56}}", text):
        raise InputError(
            f"That is not a sync key, which is {_PREFIX} and 56 letters and digits. "
            "`somtum sync key` prints it on the device that has it."
        )
    key = base64.b32decode(text.removeprefix(_PREFIX))[:_BYTES]
    if as_text(key) != text:
        raise InputError("That sync key has a wrong character in it. Copy it again.")
    return key


def load() -> bytes | None:
    try:
        return parse(Path(file()).read_bytes())
    except FileNotFoundError:
        return None
    except InputError:
        raise SettingsError(
            f"{file()} is damaged. Take the key from another device: {HOW_TO_COPY}."
        ) from None


def required() -> bytes:
    if (key := load()) is None:
        raise SettingsError(
            f"Encrypted sync needs a key, and this device has none. If another device has one, "
            f"{HOW_TO_COPY}. If this is the first, `somtum sync key` makes one."
        )
    return key


def _write(target: str, text: str) -> None:
    home.write(target, text)
    with open(target, "r+b") as stream:
        os.fsync(stream.fileno())


def ensure() -> bytes:
    """The key, made first if there is none."""
    home.make_folder(home.path())
    with Lock(file() + ".lock", _LOCK_TIMEOUT):
        if (key := load()) is None:
            _write(file(), as_text(key := secrets.token_bytes(_BYTES)) + "\n")
    return key


def replace(key: bytes) -> str | None:
    """Returns the file that now keeps the former key, if there was another."""
    home.make_folder(home.path())
    text, kept = as_text(key) + "\n", None
    with Lock(file() + ".lock", _LOCK_TIMEOUT):
        former = Path(file()).read_text("latin-1") if os.path.exists(file()) else text
        if former != text:
            _write(kept := f"{file()}.{home.now()}.old", former)
        _write(file(), text)
    return kept
