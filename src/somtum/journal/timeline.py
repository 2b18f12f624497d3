"""What was worked on in a period: each conversation, day by day."""

from collections.abc import Iterable
from typing import TypeVar

from somtum.core import dates
from somtum.core.light_dataclass import Record
from somtum.core.records.journal import Conversation, JournalTurn
from somtum.core.records.memory import NO_CONVERSATION, Memory
from somtum.core.text import intent, prose, strings, tokenizer
from somtum.recall.freshness import Freshness
from somtum.store import memory_reader
from somtum.store.database import Store
from somtum.store.journal import commits, passages, turns
from somtum.store.memory_reader import Filter
from somtum.store.workspace import ProjectView

Item = TypeVar("Item", JournalTurn, Memory)

_MOST_FILES, _MOST_TOPICS, _OUTCOME_UNITS = 20, 8, 200
_GIT_SECONDS = 1


class Entry(Record):
    """One conversation on one of the user's days."""

    date: str
    conversation: str
    agent: str
    title: str
    branch: str | None
    files: list[str]
    # One of `ENDINGS`; "dead end" or "reverted" by git's word; "" where only memories record it.
    ending: str
    # The gist of the last answer.
    outcome: str
    # What else was asked.
    topics: list[str]
    turns: int
    created_at: int
    ended_at: int
    # Who had it, if not the user.
    author: str = ""


def request_of(store: Store, turn: JournalTurn) -> str:
    """What the turn was asked for, or "" for a mere go-ahead."""
    if turn.commit:
        return commits.message_of(store, turn).partition("\n")[0]
    ask = next(
        (each.text for each in passages.prompt_of(store, turn) if not each.superseded_by), ""
    )
    is_request = tokenizer.has_topic(ask) and not intent.is_assent(ask)
    return prose.joined(prose.requests(ask), 160) if is_request else ""


def _outcome_of(store: Store, turn: JournalTurn) -> str:
    said = passages.of_turn(store, turn)
    if turn.ending == "failed" and (errors := [each.text for each in said if each.kind == "error"]):
        return strings.shorten(strings.one_line(errors[-1]), _OUTCOME_UNITS)
    answer = [each for each in said if each.is_answer]
    corrections = memory_reader.with_ids(store, [each.superseded_by or "" for each in answer])
    corrected = [f"Corrected: {each.body or each.title}" for each in corrections if each.live]
    standing = (each.text for each in answer if not each.superseded_by)
    return prose.gist("\n\n".join([*corrected, *standing]), _OUTCOME_UNITS)


def _topic_of(store: Store, turn: JournalTurn, is_last: bool) -> str:
    memory = memory_reader.get(store, turn.id)
    note = memory and memory_reader.get(store, memory.superseded_by or "")
    if note and note.source == "distilled" and note.live:
        return note.title
    # An answer that the user replied to may have been taken back, so its question names the turn.
    if memory and not memory.superseded_by and (is_last or turn.facts.acted):
        return memory.title
    return strings.shorten(request_of(store, turn), 80)


def of_turns(store: Store, in_order: list[JournalTurn]) -> Entry:
    first, last = in_order[0], in_order[-1]
    conversation = turns.conversation(store, first.conversation) or Conversation(
        id=first.conversation
    )
    # The client's title may mention something forgotten.
    title = "" if turns.has_forgotten(store, first.conversation) else conversation.title
    opening = [turn for turn in in_order if not turn.continues] or [first]
    # Of a long day, the start says what it was about, and the end where it got to.
    sample = opening if len(opening) <= _MOST_TOPICS else opening[:2] + opening[2 - _MOST_TOPICS :]
    topics = strings.distinct(_topic_of(store, turn, turn is opening[-1]) for turn in sample)
    return Entry(
        date=str(dates.local_day(first.created_at)),
        conversation=first.conversation,
        agent=conversation.agent,
        author=first.facts.author,
        title=title or (topics.pop(0) if topics else "(untitled)"),
        branch=last.branch,
        files=strings.distinct(file for turn in in_order for file in turn.files)[:_MOST_FILES],
        ending=last.ending,
        outcome=_outcome_of(store, last),
        topics=topics,
        turns=len(in_order),
        created_at=first.created_at,
        ended_at=max(turn.ended_at for turn in in_order),
    )


def _judged(store: Store, freshness: Freshness, in_order: list[JournalTurn]) -> Entry:
    """Work is not done if its branch was deleted, or a commit reverted it."""
    entry, keys = of_turns(store, in_order), [turn.key for turn in in_order if turn.files]
    for _, memory in memory_reader.of_turns(store, keys[-1:])[-1:]:
        if freshness.is_dead_end(memory):
            return entry.replace(ending="dead end")
        if (verdict := freshness.git_verdict(memory)) and verdict.is_revert:
            return entry.replace(ending="reverted", outcome=verdict.account)
    return entry


def of_memories(in_order: list[Memory]) -> Entry:
    first, last = in_order[0], in_order[-1]
    return Entry(
        date=str(dates.local_day(first.created_at)),
        conversation=first.session_id,
        agent=first.source or "",
        title=first.title,
        branch=last.git_branch,
        files=strings.distinct(file for memory in in_order for file in memory.files)[:_MOST_FILES],
        ending="",
        outcome="",
        topics=[memory.title for memory in in_order[1:][-_MOST_TOPICS:]],
        turns=len(in_order),
        created_at=first.created_at,
        ended_at=last.created_at,
    )


def _by_day(newest_first: Iterable[Item], limit: int) -> dict[tuple[object, str], list[Item]]:
    """Grouped by day and conversation, each group in order. It stops after the day on which `limit` is reached."""
    groups: dict[tuple[object, str], list[Item]] = {}
    last_day = None
    for item in newest_first:
        day = dates.local_day(item.created_at)
        if day != last_day and len(groups) >= limit:
            break
        conversation = item.session_id if isinstance(item, Memory) else item.conversation
        groups.setdefault((last_day := day, conversation), []).insert(0, item)
    return groups


def _groups(
    store: Store, since: int | None, until: int | None, branch: str | None, limit: int
) -> tuple[list[list[JournalTurn]], list[list[Memory]]]:
    """Each conversation's turns of a day, and the memories of those that the journal lacks."""
    journaled = _by_day(turns.newest(store, since, until, branch), limit)
    wanted = Filter("kept", branch=branch, since=since, until=until)
    memories = memory_reader.newest(store, wanted, outside_journal=True)
    remembered = _by_day(
        (each for each in memories if each.session_id not in NO_CONVERSATION), limit
    )
    lacking = [group for key, group in remembered.items() if key not in journaled]
    return list(journaled.values()), lacking


def of_period(
    view: ProjectView,
    since: int | None = None,
    until: int | None = None,
    branch: str | None = None,
    limit: int = 50,
) -> list[Entry]:
    """Newest first. Memories stand in for a conversation that the journal lacks."""
    store, freshness = view.ready_stores()[0], Freshness(view, _GIT_SECONDS)
    journaled, remembered = _groups(store, since, until, branch, limit)
    entries = [
        *map(of_memories, remembered),
        *(_judged(store, freshness, each) for each in journaled[:limit]),
    ]
    return sorted(entries, key=lambda entry: entry.created_at, reverse=True)[:limit]


def page(view: ProjectView, until: int | None, skip: int, limit: int) -> list[Entry]:
    """The entries after the first `skip`, in an order that does not depend on `limit`."""
    store, freshness = view.ready_stores()[0], Freshness(view, _GIT_SECONDS)
    journaled, remembered = _groups(store, None, until, None, skip + limit)
    starts = [(group[0].created_at, at) for at, group in enumerate(journaled)]
    starts += [(group[0].created_at, at) for at, group in enumerate(remembered, len(journaled))]
    return [
        _judged(store, freshness, journaled[at])
        if at < len(journaled)
        else of_memories(remembered[at - len(journaled)])
        for _, at in sorted(starts, key=lambda start: -start[0])[skip : skip + limit]
    ]
