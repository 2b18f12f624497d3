"""A search whose words are a memory's id."""

import re
from collections.abc import Sequence

from somtum.core.memory import Memory
from somtum.store import memory_reader
from somtum.store.database import Store

_SHORT_ID = 8
_MOST = 40
_WHOLE_ID = re.compile(r"[0-7][0-9A-HJKMNP-TV-Z]{25}", re.IGNORECASE)


def is_whole_id(text: str) -> bool:
    return bool(_WHOLE_ID.fullmatch(text.strip()))


def memories_named(stores: Sequence[Store], text: str) -> list[Memory]:
    """By a whole id, a short one, or a part that cannot be taken for a word. In any state."""
    text = text.strip().upper()
    if len(text) < _SHORT_ID or " " in text or not text.isascii():
        return []
    found = [each for store in stores for each in memory_reader.with_id_part(store, text, _MOST)]
    exact = [each for each in found if text in (each.id.upper(), each.short_id.upper())]
    return exact or ([] if text.isalpha() or text.isdigit() else found)
