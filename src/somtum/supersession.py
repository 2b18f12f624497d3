"""Telling, without a model, whether a new memory repeats or replaces an older one.

A wrong verdict hides a true memory, so each test asks for the same subject in the same words.
"""

import re

from somtum import terms
from somtum.memory import Memory
from somtum.store import indexing, memories, writes
from somtum.store.database import Store
from somtum.store.stems import stems

_NEGATION = re.compile(r"(?i)\b(?:never|not|no|stop|avoid)\b|n['’]t\b|ห้าม|อย่า|ไม่|不|别|ない|禁止")


def is_negated(text: str) -> bool:
    return len(_NEGATION.findall(text)) % 2 == 1


def _stems(text: str) -> set[str]:
    return set(stems(terms.words(text)).values())


def _numbers(text: str) -> list[str]:
    return re.findall(r"\d+", text)


def _overlap(one: set[str], other: set[str]) -> float:
    return len(one & other) / len(one | other) if one | other else 1.0


def _word_order(text: str) -> list[str]:
    words = terms.words(text)
    stem = stems(words)
    return [stem[word] for word in words]


def _on_same_topic(store: Store, memory: Memory) -> list[Memory]:
    indexing.catch_up(store)
    found = memories.looked_up(store, indexing.topic_key(memory), 50, [memory.kind])
    return [other for other in found if other.id != memory.id]


def _says_the_same(one: Memory, other: Memory) -> bool:
    """Nothing in `one` is news beside `other`, give or take a few ordinary words."""
    mine, theirs = _stems(one.body), _stems(other.body)
    return (
        _word_order(one.title) == _word_order(other.title)
        and set(one.files) <= set(other.files)
        and set(_numbers(one.body)) <= set(_numbers(other.body))
        and is_negated(one.body) == is_negated(other.body)
        and set(stems(terms.topic_words(one.body)).values()) <= theirs
        and _overlap(mine, theirs) >= 0.5
    )


def repeated(store: Store, memory: Memory, default_branch: str | None) -> Memory | None:
    """The stored memory that this one only says again, where this one's branch can see it."""
    for other in _on_same_topic(store, memory):
        visible = other.git_branch in (None, default_branch, memory.git_branch)
        current = other.live or memory.created_at <= other.created_at
        if visible and current and _says_the_same(memory, other):
            return other
    return None


def _restates(new: Memory, old: Memory) -> bool:
    """The same title, but for the number or the negation that a decision changes."""
    if len(set(terms.topic_words(new.title))) < 2 - (new.kind == "decision"):
        return False
    if new.kind == "decision" and new.title.casefold() != old.title.casefold():
        return _changes_a_quantity(new.title, old.title) or (
            _numbers(new.title) == _numbers(old.title)
            and is_negated(new.title) != is_negated(old.title)
        )
    return False


def _changes_a_quantity(new: str, old: str) -> bool:
    """ "14 days" to "30 days" is a new value; "iOS 16" to "iOS 17" may be a new subject."""
    changed = [
        (before, number)
        for before, number in re.findall(r"(\S*?)\s*(\d+)", new)
        if number not in _numbers(old)
    ]
    value_follows = {"for", "to", "is", "at", "of", "after", "every", "be", "under", "within", "="}
    return len(changed) == 1 and changed[0][0].lower() in value_follows | {"port", "use", "are"}


def apply(store: Store, memory: Memory, default_branch: str | None) -> None:
    """Mark what a newly stored memory replaces or, if it is the older one, is replaced by."""
    for other in _on_same_topic(store, memory):
        old, new = sorted((other, memory), key=lambda each: each.created_at)
        reaches = new.git_branch in (None, default_branch, old.git_branch)
        if other.live and reaches and not old.pinned and _restates(new, old):
            writes.update(store, old, superseded_by=new.id)
            if old is memory:
                return
