"""The threads and notes that might bear on a prompt, each with the gate's verdict."""

from math import log

from somtum.core.records.journal import Thread
from somtum.core.records.memory import Memory
from somtum.core.records.memory_parts import TRANSIENT
from somtum.core.text import tokenizer
from somtum.recall import gate, monorepo, timing
from somtum.recall.conversation_state import ConversationState
from somtum.recall.journal_corpus import Threads
from somtum.recall.memory_corpus import Memories
from somtum.recall.nearness import Nearness
from somtum.recall.query import Query
from somtum.recall.ranking import AnyHit, Hit, rank, scored
from somtum.store.database import Store
from somtum.store.journal import passages, threads, turns
from somtum.store.memory_reader import NoteFilter
from somtum.store.workspace import ProjectView

_THREADS, _SPARE_NOTES, _PLACES_OF_A_TRY = 10, 7, 4
# What the same branch and the latest work add to a score, and the days in which the latter halves.
_SAME_BRANCH, _RECENT, _HALF_LIFE_MS = 0.5, 0.3, 3 * 86_400_000
# In real histories, little tells better whether a match is of use than its branch and its age.
# Stale work is slower still to interrupt a conversation, unless the user looks back.
_SAME_BRANCH_ODDS, _RECENT_ODDS, _STALE_ODDS = 4, 1, 2
_COINCIDENCE, _FITTED_PASSAGES = 0.4, 2_000
_LATEST_ON_BRANCH = 3
_ANSWER_ODDS = 3
_JUST_NOW_MS = 3_600_000
_ONLY_THE_FORM = "it shares the request's form, but not its subject"


def notes_for(view: ProjectView, query: Query, meaning: Nearness | None) -> list[Hit[Memory]]:
    corpus = Memories(view.project, view.ready_stores(), NoteFilter(view.settings.journal_enabled))
    return rank(corpus, query, min(view.settings.injection_k, 50) + _SPARE_NOTES, meaning)


def _of_this_branch(view: ProjectView, store: Store) -> list[int]:
    """The threads of the checked-out branch, latest first, if it is one for a piece of work."""
    if not view.project.git_dir:
        return []
    from somtum.core.git.repository import Repository

    repository = Repository(view.project)
    if not (branch := repository.position()[0]) or repository.default_branch() in (branch, None):
        return []
    found = threads.latest_on(store, branch, threads.OF_A_BRANCH + 1)
    return found if len(found) <= threads.OF_A_BRANCH else []


def _shares_a_subject(hit: Hit[Thread], moment: timing.Moment) -> bool:
    is_meant = hit.is_across or (not hit.matched and moment.is_first)
    return is_meant or bool(hit.telling)


def _only_echoes(store: Store, thread: Thread, query: Query) -> bool:
    """An earlier try of the same request, which led to nothing, would outrank all that did."""
    (turn, *later) = thread.turns
    if later or turn.files or turn.places > _PLACES_OF_A_TRY:
        return False
    said = " ".join(each.text for each in passages.of_turns(store, [turn]) if not each.is_muted)
    return tokenizer.words(said) == tokenizer.words(query.text)


def _judge_commits(
    hits: list[Hit[Thread]], query: Query, moment: timing.Moment, best_thread: float
) -> list[Hit[Thread]]:
    """A commit is short, and one of many. Only the best is told, and only where no thread says more."""
    for at, hit in enumerate(hits):
        hit.confidence = gate.confidence(query, hit, hits, gate.COMMITS_HANDICAP)
        if not (query.names_a_subject and _shares_a_subject(hit, moment)):
            hit.held_back = _ONLY_THE_FORM
        elif at or hit.score < best_thread:
            hit.held_back = "a thread or another commit matches better"
    return hits[: gate.TRIED]


def _note_parallel_work(
    store: Store, conversation: ConversationState, hits: list[Hit[Thread]], latest: int
) -> None:
    began_at = turns.began_at(store, conversation.session_id) or conversation.started_at
    for hit in hits:
        last = hit.item.turns[-1]
        is_fresh = began_at < last.ended_at and last.ended_at > latest - _JUST_NOW_MS
        hit.is_parallel = (
            bool(began_at) and is_fresh and last.conversation != conversation.session_id
        )


def _judge_threads(
    view: ProjectView,
    store: Store,
    conversation: ConversationState,
    query: Query,
    moment: timing.Moment,
    meaning: Nearness | None,
) -> tuple[list[Hit[Thread]], list[Hit[Thread]]]:
    """The threads, and the commits."""
    on_branch = _of_this_branch(view, store)
    corpus = Threads(
        store,
        also=on_branch[:_LATEST_ON_BRANCH],
        skips=conversation.holds,
        with_commits=view.settings.git_enabled,
    )
    limit, latest = _THREADS + _LATEST_ON_BRANCH, threads.latest_time(store)
    ranked = scored(corpus, corpus.hits(query, limit, meaning), query)
    hits = [hit for hit in ranked if not hit.item.commit][:limit]
    made = [hit for hit in ranked if hit.item.commit and (hit.matched or hit.cosine)][:limit]
    _note_parallel_work(store, conversation, hits, latest)
    echoes = [hit for hit in hits[: gate.TRIED] if _only_echoes(store, hit.item, query)]
    for hit in echoes:
        hit.confidence, hit.held_back = 0, gate.ECHO
    hits = [hit for hit in hits if not hit.held_back]
    # A large journal gives more chances of a coincidence than the one that the gate was fitted on.
    by_chance = _COINCIDENCE * log(max(query.talk_passages / _FITTED_PASSAGES, 1))
    own = {hit.id for hit in hits if hit.item.turns[0].thread in on_branch}
    subject = set(filter(query.is_specific, query.word_of))
    recency = {
        # From the store's latest turn and not from now, so that a holiday changes nothing.
        hit.id: 0.5 ** (max(latest - hit.item.created_at, 0) / _HALF_LIFE_MS)
        for hit in hits
    }
    for hit in hits:
        odds = _SAME_BRANCH_ODDS * (hit.id in own) + _RECENT_ODDS * recency[hit.id] - by_chance
        if not moment.looks_back:
            odds -= 0 if moment.is_first else _STALE_ODDS * (1 - recency[hit.id])
        elif subject and subject <= set(hit.telling):
            # A look back names little but its subject, so a thread that has all of that answers it.
            odds += _ANSWER_ODDS
        hit.confidence = gate.confidence(query, hit, hits, odds)
        if not ((moment.is_first and hit.id in own) or _shares_a_subject(hit, moment)):
            hit.held_back = _ONLY_THE_FORM
    for hit in hits:
        hit.score *= 1 + _SAME_BRANCH * (hit.id in own) + _RECENT * recency[hit.id]
    if not query.names_a_subject:
        _keep_to_the_branch(hits, own if moment.is_first else set())
    passing = (hit for hit in hits if not hit.held_back and hit.confidence >= gate.WORTH_INJECTING)
    best = max((hit.score for hit in passing), default=0)
    return hits + echoes, _judge_commits(made, query, moment, best)


def _keep_to_the_branch(hits: list[Hit[Thread]], own: set[str]) -> None:
    """ "Review these changes" resembles many old requests, but is about this branch's latest work."""
    latest = sorted((hit for hit in hits if hit.id in own), key=lambda hit: -hit.item.created_at)
    best = max((hit.score for hit in hits), default=0)
    for hit in hits:
        if any(hit is each for each in latest[:2]):
            hit.confidence, hit.held_back = max(hit.confidence, gate.WORTH_INJECTING), ""
            hit.score = max(best, 0.1) * (1 if hit is latest[0] else 0.9)
        else:
            hit.held_back = "the prompt names no subject, and this is not its branch's latest work"


def _objection_to(
    hit: AnyHit, query: Query, moment: timing.Moment, conversation: ConversationState
) -> str:
    item = hit.item
    if not isinstance(item, Thread):
        if TRANSIENT in item.tags:
            return "it reports a passing state"
        if conversation.did_itself(item.session_id, item.created_at):
            return "this conversation did it itself"
    held = {query.term_of[word] for word in hit.matched} - moment.known
    if (
        moment.is_first
        or moment.looks_back
        or hit.is_across
        or not moment.known
        or timing.adds_news(query, held)
    ):
        return ""
    return "it matches only what this conversation has said itself"


def judged(
    view: ProjectView,
    conversation: ConversationState,
    query: Query,
    moment: timing.Moment,
    meaning: Nearness | None,
) -> list[AnyHit]:
    """Best first."""
    if meaning:
        meaning.start_reading(query.text)
    store = view.journal()
    found, made = (
        _judge_threads(view, store, conversation, query, moment, meaning)
        if store and query.passages
        else ([], [])
    )
    notes = notes_for(view, query, meaning)
    for note in notes:
        note.confidence = gate.confidence(query, note, notes, gate.NOTES_HANDICAP)
    pools: list[list[AnyHit]] = [
        monorepo.own_first(view.project, list(each)) for each in (found, made, notes)
    ]
    hits = sorted((hit for pool in pools for hit in pool), key=lambda hit: hit.score, reverse=True)
    for hit in hits:
        hit.held_back = hit.held_back or _objection_to(hit, query, moment, conversation)
    conversation.note_near_misses([hit.id for hit in made if hit.confidence >= gate.WORTH_A_LOOK])
    needed = gate.WORTH_INJECTING if moment.is_first else gate.WORTH_INTERRUPTING
    gate.hold_back_the_weak(pools, needed, view.settings.injection_min_relevance_score)
    return hits
