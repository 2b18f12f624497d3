"""Finding what came back to a subject later, whatever words the prompt has.

Whether it amends, reverses or only continues the earlier word is left to the reader.
"""

import re
from collections.abc import Callable, Iterator, Sequence

from somtum.core.records.journal import JournalTurn, Thread
from somtum.core.records.memory import NO_CONVERSATION
from somtum.core.text import tokenizer
from somtum.recall.gate import NEARLY_AS_GOOD
from somtum.recall.journal_corpus import Threads
from somtum.recall.query import Query
from somtum.recall.ranking import AnyHit, Hit, rank
from somtum.store.database import Store
from somtum.store.journal import edits, passages, threads, turns
from somtum.store.workspace import ProjectView

# The share of the earlier text's weightiest words that one turn of a later thread must hold.
_SHARED_WORDS = 0.2
# How alike the two must be. Less will do for one that matches the prompt nearly as well.
_SAME_SUBJECT, _WITH_THE_PROMPT = 0.28, 0.18
_SHORT_REQUEST, _FEW_PASSAGES, _SMALL_JOURNAL = 200, 8, 1_000
# Alone in backticks, or with a capital in the middle of a sentence.
_NAME = r"`[^\W_]+`|(?<=[\w,] )[A-Z]\w+"
_COMPARED, _MOST, _EDITS_READ = 3, 2, 40


def _text_of(store: Store, hit: AnyHit) -> str:
    if not isinstance(item := hit.item, Thread):
        return f"{item.title} {item.body}"
    said = passages.of_turns(store, item.turns)
    told = (each for each in said if each.speaker in ("user", "commit") or each.is_answer)
    return " ".join(each.text for each in told)


def _takes_up(store: Store, later: Thread, settled: Query) -> bool:
    """Its short request names what the earlier one kept naming, and little else does: "scrap Celery"."""
    asked = " ".join(
        each.text
        for turn in later.turns
        for each in passages.prompt_of(store, turn)[:1]
        if len(each.text) < _SHORT_REQUEST
    )
    (named,) = settled.terms_in([asked])
    if named and settled.passages < _SMALL_JOURNAL:
        # There every word is rare, so it must also be written as a name.
        named &= settled.terms_in([" ".join(re.findall(_NAME, settled.text))])[0]
    return any(
        settled.is_specific(term)
        and not tokenizer.gram_size(term[0])
        and settled.times[term] > 1
        and settled.in_passages[term] <= _FEW_PASSAGES
        for term in named
    )


def _folder_of(hit: AnyHit) -> str | None:
    """In a monorepo, each package has its own rules."""
    folder: str | None = (hit.item.turns[0] if isinstance(hit.item, Thread) else hit.item).folder
    return folder


def _that_rewrote(store: Store, thread: Thread, files: Sequence[str]) -> Iterator[AnyHit]:
    """The threads that took out most of what this one wrote in one of those files."""
    own = [edit for turn in thread.turns for edit in edits.of_turn(store, turn)]
    wrote = {edit.file: edit.wrote for edit in own if edit.file in files}
    keys = [
        edit.turn_key
        for edit in edits.of_files(store, list(wrote), _EDITS_READ)
        if 2 * len(edit.erased & wrote[edit.file]) > len(wrote[edit.file])
    ]
    later = turns.by_key(store, keys, visible_only=True).values()
    numbers = [turn.thread for turn in later if turn.created_at > thread.created_at]
    return (Hit(item=each) for each in threads.by_number(store, numbers).values())


def _may_correct(later: AnyHit, earlier: AnyHit) -> bool:
    """A decision from later in the same conversation, where the journal does not have that."""
    if isinstance(later.item, Thread) or isinstance(earlier.item, Thread):
        return False
    is_same_talk = later.item.session_id == earlier.item.session_id not in NO_CONVERSATION
    return is_same_talk and later.item.kind == "decision" and 3 * later.covered >= earlier.covered


def of(
    view: ProjectView,
    earlier: AnyHit,
    said: str,
    files: Sequence[str],
    hits: Sequence[AnyHit],
    is_known: Callable[[JournalTurn], bool],
) -> list[tuple[AnyHit, Query]]:
    """The latest first, each with the query that found it. `hits` are those for the prompt."""
    stores, since = view.ready_stores(), earlier.item.created_at
    query = Query(" ".join(said.split()), stores)
    alike = {hit.id for hit in hits if hit.score >= NEARLY_AS_GOOD * earlier.score}
    notes = [
        hit
        for hit in hits
        if hit.item.created_at > since
        and _folder_of(hit) == _folder_of(earlier)
        and not isinstance(hit.item, Thread)
    ]
    found = [hit for hit in notes if _may_correct(hit, earlier)]
    compared = [hit for hit in notes if hit.matched][:_COMPARED]
    if store := view.journal():
        # Work on files is followed by its own commit, which would only say it again.
        is_work = files and isinstance(earlier.item, Thread) and not earlier.item.commit
        corpus = Threads(
            store,
            skips=lambda turn: turn.created_at <= since or is_known(turn),
            with_commits=view.settings.git_enabled and not is_work,
            after=since,
        )
        ranked = rank(corpus, query, _COMPARED) if query.passages else []
        compared += [hit for hit in ranked if hit.covered >= _SHARED_WORDS * query.total]
        whole = Query(_text_of(store, earlier), stores) if ranked else query
        found += [hit for hit in ranked if _takes_up(store, hit.item, whole)]
        rewrote = _that_rewrote(store, earlier.item, files) if files else ()
        found += [hit for hit in rewrote if not all(map(is_known, hit.item.turns))]
    for hit in compared:
        likeness = query.likeness(Query(_text_of(stores[0], hit), stores))
        found += [hit] * (likeness >= (_WITH_THE_PROMPT if hit.id in alike else _SAME_SUBJECT))
    latest = sorted({hit.id: hit for hit in found}.values(), key=lambda hit: -hit.item.created_at)
    return [(hit, query) for hit in latest[:_MOST]]
