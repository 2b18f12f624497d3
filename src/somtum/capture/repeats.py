"""Telling that a new memory only says again what a stored one says."""

import re

from somtum.core.records.memory import Memory
from somtum.core.text import tokenizer
from somtum.core.text.stemmer import stems, topic_terms
from somtum.store import memory_reader
from somtum.store.database import Store
from somtum.store.index import indexer

_NEGATION = re.compile(r"(?i)\b(?:never|not|no|stop|avoid)\b|n['’]t\b|ห้าม|อย่า|ไม่|不|别|ない|禁止")


def is_negated(text: str) -> bool:
    return len(_NEGATION.findall(text)) % 2 == 1


def _numbers(text: str) -> list[str]:
    return [word for word in tokenizer.words(text) if any(map(str.isdigit, word))]


def _stems(text: str) -> list[str]:
    words = tokenizer.words(text)
    stem = stems(words)
    return [stem[word] for word in words]


def _on_same_topic(store: Store, memory: Memory) -> list[Memory]:
    indexer.index_changes(store)
    found = memory_reader.looked_up(store, [indexer.topic_key(memory)], 12, [memory.kind])
    return [other for other in found if other.id != memory.id and other.folder == memory.folder]


def _says_the_same(one: Memory, other: Memory) -> bool:
    """Nothing in `one` is news beside `other`, give or take a few ordinary words."""
    if not (
        set(one.files) <= set(other.files)
        and set(_numbers(one.body)) <= set(_numbers(other.body))
        and _stems(one.title) == _stems(other.title)
        and is_negated(one.body) == is_negated(other.body)
    ):
        return False
    mine, theirs = set(_stems(one.body)), set(_stems(other.body))
    return topic_terms(one.body) <= theirs and 2 * len(mine & theirs) >= len(mine | theirs)


def original_of(store: Store, memory: Memory, default_branch: str | None) -> Memory | None:
    """The stored memory that this one only says again, where this one's branch can see it."""
    for other in _on_same_topic(store, memory):
        visible = other.git_branch in (None, default_branch, memory.git_branch)
        current = other.live or memory.created_at <= other.created_at
        if visible and current and other.author == memory.author and _says_the_same(memory, other):
            return other
    return None
