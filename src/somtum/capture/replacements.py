"""Finding, in any conversation, the memories that a later choice or a later answer replaces."""

import re
from collections.abc import Iterator
from itertools import accumulate

from somtum.capture import decisions
from somtum.core import memory_parts
from somtum.core.memory import Memory
from somtum.core.text import intent
from somtum.store import memory_reader, metadata
from somtum.store.database import Store
from somtum.store.index import keywords
from somtum.store.memory_reader import Filter

_CANDIDATES = 12
_MOST_RANKED = 2_000
_KEEPS = re.compile(r"(?i)\b(?:still|stays?|remains?|keeps?|kept|unchanged|alongside)\b|ยังใช้")


def _choice_of(memory: Memory) -> set[str]:
    """The names of what a memory chose or set up."""
    decided = memory_parts.parse(memory.body).get("Decided", memory.title)
    if switch := decisions.switch_in(decided):
        return decisions.terms(switch.choice)
    return decisions.names(re.split(r",? (?:over|not|rather than|instead of|for) ", decided)[0])


def _switches_from(new: Memory, old: Memory, removed: frozenset[str]) -> bool:
    """The new memory moves the old one's subject to something else, and drops what that chose."""
    parts = memory_parts.parse(new.body)
    switch = decisions.switch_in(parts.get("Decided", "")) or decisions.switch_in(
        parts.get("Asked", "")
    )
    if not switch or "Decided" not in parts or old.kind in ("bugfix", "command"):
        return False
    chosen = _choice_of(old)
    if not chosen or chosen & decisions.terms(switch.choice):
        return False
    subject = decisions.terms(switch.subject) - chosen
    known = decisions.terms(" ".join([old.title, old.body, *old.files]))
    if subject and 2 * len(subject & known) < len(subject):
        return False
    said = [each for each in re.split(r"(?<=[.;]) |\n", new.body) if chosen & decisions.terms(each)]
    if any(map(_KEEPS.search, said)):
        return False
    is_dropped = chosen & decisions.terms(" ".join([*removed, *decisions.given_up(new.body)]))
    is_same_code = bool(subject) and not set(new.files).isdisjoint(old.files)
    return bool(is_dropped) or (old.kind == "decision" and is_same_code and not said)


def _question(memory: Memory) -> set[str]:
    parts = memory_parts.parse(memory.body)
    asked = parts.get("Asked", "")
    stands_alone = "Answer" in parts and not intent.leans_on_conversation(asked)
    return decisions.terms(asked) if stands_alone and not memory.tags else set()


def _answers_again(new: Memory, old: Memory) -> bool:
    asked, before = (memory_parts.parse(each.body).get("Asked", "") for each in (new, old))
    return (
        len(_question(new)) > 1
        and bool(_question(old))
        and re.findall(r"\w+", asked.casefold()) == re.findall(r"\w+", before.casefold())
    )


def _most_alike(store: Store, terms: list[str], is_question: bool) -> list[int]:
    """In a large store, only memories that share one of the rarer terms are ranked.

    Nearly all share a common one, and ranking them for each new memory takes quadratic time.
    """
    holders = {term: memories for term, memories, _ in keywords.counts(store, terms)}
    by_rarity = sorted(terms, key=lambda term: holders.get(term, 0))
    totals = accumulate(holders.get(term, 0) for term in by_rarity)
    # A term that this memory alone holds finds no other, so one more than those is always taken.
    own = sum(holders.get(term, 0) <= 1 for term in terms)
    affordable = sum(total <= _MOST_RANKED for total in totals)
    # A question with a term of its own was never asked before, so common terms are not worth a search.
    if is_question and affordable <= own and 1 in holders.values():
        return []
    rare = max(affordable, own + 1)
    if rare >= len(terms) or metadata.INDEXED_DOCS.get(store) <= _MOST_RANKED:
        return keywords.best(store, terms, [], Filter(), _CANDIDATES)
    return keywords.best(store, by_rarity[:rare], by_rarity[rare:], Filter(), _CANDIDATES)


def pairs(store: Store, memory: Memory, removed: frozenset[str]) -> Iterator[tuple[Memory, Memory]]:
    """Each old memory with the new one that replaces it. A backfill may store either first.

    `removed` holds the words that the edits of this memory's turn took out of the code.
    """
    is_choice = memory.kind == "decision"
    words = (
        decisions.terms(f"{memory.title} {memory.body[:400]}") if is_choice else _question(memory)
    )
    docs = _most_alike(store, sorted(words), is_question=not is_choice) if words else []
    for other in memory_reader.by_doc(store, docs).values():
        old, new = sorted((other, memory), key=lambda each: each.created_at)
        if other.id == memory.id or other.folder != memory.folder or old.tags:
            continue
        evidence = removed if new is memory else frozenset()
        if _answers_again(new, old) or _switches_from(new, old, evidence):
            yield old, new
