"""Browsing the journal: pages of days, and a conversation as turns with their memories."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby

from somtum.app.browsing import journal
from somtum.core import dates
from somtum.core.errors import InputError, NotFoundError
from somtum.core.records.journal import Conversation, JournalTurn, Passage, Thread
from somtum.core.records.memory import TITLE_UNITS, Memory
from somtum.core.text import strings
from somtum.journal import timeline
from somtum.store import memory_reader
from somtum.store.journal import passages, threads, turns
from somtum.store.memory_reader import Filter
from somtum.store.workspace import Workspace

_PAGE_CHARACTERS = 18_000
_MOST_REQUESTS = 3


@dataclass
class Exchange:
    """What a page holds of one turn."""

    turn: JournalTurn
    thread: Thread
    passages: list[Passage]
    # One for each passage.
    labels: list[str]
    memories: list[Memory]
    # Whether more of it is on the page before, and on the page after.
    began_earlier: bool
    goes_on: bool


@dataclass
class Chat:
    conversation: Conversation
    title: str
    page: journal.Page
    exchanges: list[Exchange]
    # The passage that was asked for, if it is on the page.
    target: Passage | None


@dataclass
class Day:
    """One conversation on one day."""

    entry: timeline.Entry
    first_passage: str | None
    # What the user asked after their first request.
    requests: list[str]
    # What took the place of its last answer.
    correction: Memory | None


def correction_in(workspace: Workspace, label: str) -> Memory | None:
    """The memory that a passage's label names: one that replaced it, or was edited to correct it."""
    is_replaced = label.startswith(("superseded by ", "corrected in "))
    return memory_reader.get(workspace.store, label.rpartition(" ")[2]) if is_replaced else None


def _day(workspace: Workspace, entry: timeline.Entry) -> Day:
    store = workspace.store
    its = [
        turn
        for turn in turns.of_conversation(store, entry.conversation, visible_only=True)
        if str(dates.local_day(turn.created_at)) == entry.date
    ]
    if not its:
        return Day(entry, None, [], None)
    opening = [turn for turn in its[1:] if not turn.continues][-_MOST_REQUESTS:]
    requests = strings.distinct(
        strings.shorten(timeline.request_of(store, turn), TITLE_UNITS)
        for turn in opening
        if not any(each.superseded_by for each in passages.prompt_of(store, turn))
    )
    answer = [each for each in passages.of_turn(store, its[-1]) if each.is_answer]
    corrections = (correction_in(workspace, journal.label_of(workspace, each)) for each in answer)
    first = next((each.id for each in passages.of_turn(store, its[0])), None)
    return Day(entry, first, requests, next(filter(None, corrections), None))


def days(workspace: Workspace, until: str | None, skip: int, limit: int) -> list[Day]:
    """Newest first, from the day `until` back, without the first `skip`."""
    entries = timeline.page(workspace, dates.parse_typed(until, end_of_day=True), skip, limit)
    return [_day(workspace, entry) for entry in entries]


def recent_threads(workspace: Workspace, limit: int) -> list[Thread]:
    numbers: dict[int, None] = {}
    for turn in turns.newest(workspace.store):
        numbers[turn.thread] = None
        if len(numbers) == limit:
            break
    found = threads.by_number(workspace.store, list(numbers))
    return [found[number] for number in numbers]


def branches(workspace: Workspace) -> list[tuple[str, int, int]]:
    return turns.branches(workspace.store)


def is_stored(workspace: Workspace, conversation_id: str) -> bool:
    """Whether it has words to read. A commit that an agent made has them in that agent's turn."""
    return bool(passages.lengths_in_conversation(workspace.store, conversation_id))


def hidden_title(workspace: Workspace, conversation: Conversation) -> str:
    store = workspace.store
    if conversation.title:
        return conversation.title
    for turn in turns.of_conversation(store, conversation.id):
        for passage in passages.of_turn(store, turn, include_forgotten=True):
            return passage.title
    its_memories = list(memory_reader.newest(store, Filter("all", session_id=conversation.id)))
    return its_memories[-1].title if its_memories else "(untitled)"


def _locate(workspace: Workspace, wanted: str, at: str) -> tuple[Conversation, Passage | None]:
    # A link may outlive the passage or memory that it points at.
    with suppress(NotFoundError):
        if at and (passage := journal.find_conversation(workspace, at)[1]):
            # A fork shares its first turns, and they are stored with the original.
            return journal.find_conversation(workspace, passage.turn.conversation)[0], passage
    return journal.find_conversation(workspace, wanted)


def _memories_of(workspace: Workspace, turn: JournalTurn) -> list[Memory]:
    ids = turns.memories_of(workspace.store, turn)
    found = (memory_reader.get(workspace.store, each) for each in ids)
    # A distilled note stands for its own turn's plain memory. One that went with a passage would repeat it.
    return [
        each
        for each in found
        if each
        and not (
            each.superseded_by in ids
            or each.deleted_at
            or turns.went_with_a_correction(workspace.store, each)
        )
    ]


def _exchanges(workspace: Workspace, page: journal.Page) -> list[Exchange]:
    label_of = {each.doc: label for each, label in zip(page.passages, page.labels, strict=True)}
    exchanges = []
    shown: set[str] = set()
    for _, group in groupby(page.passages, lambda passage: passage.turn.id):
        said = list(group)
        turn = said[0].turn
        # Turns that carry on one piece of work share its memory, which stands beside the first.
        made = [each for each in _memories_of(workspace, turn) if each.id not in shown]
        shown.update(memory.id for memory in made)
        labels = [label_of[each.doc] for each in said]
        whole = [each.doc for each in passages.of_turn(workspace.store, turn)]
        thread = threads.of_turn(workspace.store, turn) or Thread(turns=[turn])
        began_earlier, goes_on = said[0].doc in whole[1:], said[-1].doc in whole[:-1]
        exchanges.append(Exchange(turn, thread, said, labels, made, began_earlier, goes_on))
    return exchanges


def chat(workspace: Workspace, wanted: str, number: int = 1, at: str = "") -> Chat:
    """One page: the one that holds the passage or memory `at`, or else the one with that number."""
    conversation, target = _locate(workspace, wanted, at)
    docs = [doc for doc, _ in passages.lengths_in_conversation(workspace.store, conversation.id)]

    def page_near(doc: int) -> journal.Page:
        """What is forgotten opens the page that it stood on."""
        nearest = sorted(docs, key=lambda each: abs(each - doc))[:1]
        around = next(iter(passages.in_order(workspace.store, nearest)), None)
        return journal.read(workspace, conversation, 1, around, _PAGE_CHARACTERS)

    try:
        if target:
            page = page_near(target.doc)
        else:
            page = journal.read(workspace, conversation, number, None, _PAGE_CHARACTERS)
    except InputError:
        page = page_near(max(docs, default=0))  # The last pages have been forgotten.
    if target and not any(each.doc == target.doc for each in page.passages):
        target = None
    title = page.summary.title if page.summary else hidden_title(workspace, conversation)
    return Chat(conversation, title, page, _exchanges(workspace, page), target)
