"""Telling, without a model, whether a new memory repeats or replaces an older one.

A wrong verdict hides a true memory, so each test asks for the same subject in the same words.
"""

import re
from collections.abc import Callable, Iterator

from somtum.capture import replacements
from somtum.core.memory import Memory
from somtum.core.memory_parts import TRANSIENT
from somtum.core.text import tokenizer
from somtum.core.text.stemmer import stems
from somtum.store import memory_reader, memory_writer
from somtum.store.database import Store
from somtum.store.index import indexer, keywords
from somtum.store.memory_reader import Filter

_NEGATION = re.compile(r"(?i)\b(?:never|not|no|stop|avoid)\b|n['’]t\b|ห้าม|อย่า|ไม่|不|别|ない|禁止")
_ABANDONING = re.compile(
    r"(?i)\b(?:instead of|rather than|no longer us\w+|stop(?:ped)? using|replaced?|dropped"
    r"|(?:switch|mov|migrat)\w* (?:\w+ )?from|, not(?: from| the)?) ([\w.+#-]+)"
)
_FRAMING = "use using prefer run project repo branch"
_WHOLE_TITLE = 45


def is_negated(text: str) -> bool:
    return len(_NEGATION.findall(text)) % 2 == 1


def _stems(text: str) -> set[str]:
    return set(stems(tokenizer.words(text)).values())


def _numbers(text: str) -> list[str]:
    return re.findall(r"\d+", text)


def _overlap(one: set[str], other: set[str]) -> float:
    return len(one & other) / len(one | other) if one | other else 1.0


def _word_order(text: str) -> list[str]:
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
        and _word_order(one.title) == _word_order(other.title)
        and is_negated(one.body) == is_negated(other.body)
    ):
        return False
    mine, theirs = _stems(one.body), _stems(other.body)
    return (
        set(stems(tokenizer.topic_words(one.body)).values()) <= theirs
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
    """The same title, with another text, or but for the number or the negation that it changes."""
    if not tokenizer.topic_words(new.title) or (
        new.files and old.files and set(new.files).isdisjoint(old.files)
    ):
        return False
    if new.title.casefold() == old.title.casefold():
        # A title that was cut from a longer sentence may share no more than its opening.
        return len(set(tokenizer.topic_words(new.title))) > 1 and len(new.title) < _WHOLE_TITLE
    return _changes_a_quantity(new.title, old.title) or (
        _numbers(new.title) == _numbers(old.title)
        and is_negated(new.title) != is_negated(old.title)
        and not (_abandoned(new.title) or _abandoned(old.title))
    )


def _abandoned(title: str) -> str:
    found = _ABANDONING.search(title)
    return found[1].rstrip(".,;") if found else ""


def _abandons(new: Memory, old: Memory) -> bool:
    """The old decision is for the very thing that the new one gives up, and says nothing more."""
    thing, said = _stems(_abandoned(new.title)), _stems(old.title)
    return (
        thing <= said
        and said - _stems(_FRAMING) <= _stems(new.title)
        and _stems(_abandoned(old.title)) != thing
        and not is_negated(_ABANDONING.sub("", old.title))
    )


def _rivals(
    store: Store, memory: Memory
) -> Iterator[tuple[Memory, Callable[[Memory, Memory], bool]]]:
    for other in _on_same_topic(store, memory):
        yield other, _restates
    if thing := list(_stems(_abandoned(memory.title))):
        docs = keywords.best(store, thing, [], Filter(kind="decision"), 20)
        for other in memory_reader.by_doc(store, docs).values():
            if (
                other.created_at <= memory.created_at
                and other.id != memory.id
                and other.folder == memory.folder
            ):
                yield other, _abandons


def _changes_a_quantity(new: str, old: str) -> bool:
    """ "14 days" to "30 days" is a new value; "iOS 16" to "iOS 17" may be a new subject."""
    changed = [
        (before, number)
        for before, number in re.findall(r"(\S*?)\s*(\d+)", new)
        if number not in _numbers(old)
    ]
    value_follows = {"for", "to", "is", "at", "of", "after", "every", "be", "under", "within", "="}
    return len(changed) == 1 and changed[0][0].lower() in value_follows | {"port", "use", "are"}


def _pairs(store: Store, memory: Memory) -> Iterator[tuple[Memory, Memory]]:
    for other, replaces in list(_rivals(store, memory)) if memory.kind == "decision" else ():
        old, new = sorted((other, memory), key=lambda each: each.created_at)
        if replaces(new, old):
            yield old, new


def is_for_a_person_to_retire(memory: Memory) -> bool:
    return bool(memory.pinned or memory.author)


def apply(
    store: Store, memory: Memory, default_branch: str | None, removed: frozenset[str] = frozenset()
) -> None:
    """Mark what a newly stored memory replaces or, if it is the older one, is replaced by.

    `removed` holds the words that its turn took out of the code.
    """
    indexer.index_changes(store)
    found = [*_pairs(store, memory), *replacements.pairs(store, memory, removed)]
    for old, new in {old.id: (old, new) for old, new in found}.values():
        reaches = new.git_branch in (None, default_branch, old.git_branch)
        is_theirs = is_for_a_person_to_retire(old) or new.author
        if old.live and new.live and reaches and not is_theirs and TRANSIENT not in new.tags:
            memory_writer.update(store, old, superseded_by=new.id)
