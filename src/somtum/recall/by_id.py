"""A search whose words are an id."""

import re
from collections.abc import Sequence

from somtum.core.records.journal import THREAD_MARK, split_passage_id
from somtum.core.records.memory import Memory
from somtum.store import memory_reader
from somtum.store.database import Store
from somtum.store.journal import passages, turns

_SHORT_ID = 8
_MOST = 40
_WHOLE_ID = re.compile(r"[0-7][0-9A-HJKMNP-TV-Z]{25}", re.IGNORECASE)
_LIKE_AN_ID = re.compile(r"(?=.*[\d.])[0-9A-Za-z_.-]{8,}")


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


def passages_named(store: Store, text: str) -> list[int]:
    """The row of the passage with that id, or of the first of a thread, turn or conversation with it."""
    if not _LIKE_AN_ID.fullmatch(text := text.strip()):
        return []
    turn_id, place = split_passage_id(text) or (text.removesuffix(THREAD_MARK), 0)
    if len(turn_id) >= _SHORT_ID and (found := passages.with_id(store, turn_id, place, _MOST)):
        return [each.doc for each in found]
    names = turns.conversation_ids_with(store, text, 2)
    return (
        [doc for doc, _ in passages.lengths_in_conversation(store, names[0])[:1]]
        if len(names) == 1
        else []
    )
