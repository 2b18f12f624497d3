"""Ids that are derived from content, so that the same input always gets the same id."""

import hashlib

from ulid import ULID


def derived_id(moment: int, seed: str) -> str:
    digest = hashlib.sha256(seed.encode("utf-8", "replace")).digest()
    return str(ULID.from_bytes(moment.to_bytes(6) + digest[:10]))


def stable_id(created_at: int | None, *parts: object) -> str:
    """The same for the same parts, so that importing twice adds nothing."""
    return derived_id(created_at or 0, repr(parts))
