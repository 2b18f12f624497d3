"""Browsing the journal: pages of days, and a conversation as turns with their memories."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby

from somtum.app import journal
from somtum.core import dates
from somtum.core.errors import NotFoundError
from somtum.core.journal import Conversation, JournalTurn, Passage
from somtum.core.memory import TITLE_UNITS, Memory
from somtum.core.text import strings
from somtum.journal import timeline
from somtum.store import memory_reader
from somtum.store.journal import passages, turns
from somtum.store.memory_reader import Filter
from somtum.store.workspace import Workspace

_PAGE_CHARACTERS = 18_000


@dataclass
class Exchange:
    """What a page holds of one turn."""

    turn: JournalTurn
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


def days(workspace: Workspace, until: str | None, skip: int, limit: int) -> list[timeline.Entry]:
    """Newest first, from the day `until` back, without the first `skip`."""
    return timeline.page(workspace, dates.parse_typed(until, end_of_day=True), skip, limit)


def first_passage_id(workspace: Workspace, entry: timeline.Entry) -> str | None:
    """Where that day of the conversation starts."""
    start = entry.created_at
    for turn in list(turns.newest(workspace.store, start, start)):
        if turn.conversation == entry.conversation:
            return next((each.id for each in passages.of_turn(workspace.store, turn)), None)
    return None


def forgotten(workspace: Workspace, limit: int, offset: int) -> list[Conversation]:
    """Each has a title, so that it can be told from the others."""
    return [
        each.replace(title=_hidden_title(workspace, each))
        for each in turns.forgotten_conversations(workspace.store, limit, offset)
    ]


def _hidden_title(workspace: Workspace, conversation: Conversation) -> str:
    store = workspace.store
    if conversation.title:
        return conversation.title
    for turn in turns.of_conversation(store, conversation.id):
        for passage in passages.of_turn(store, turn, include_forgotten=True):
            return strings.shorten(strings.one_line(passage.text), TITLE_UNITS)
    its_memories = list(memory_reader.newest(store, Filter("all", session_id=conversation.id)))
    return its_memories[-1].title if its_memories else "(untitled)"


def named(workspace: Workspace, conversation_id: str) -> Conversation:
    """By its whole id, so that a change cannot fall on another one."""
    conversation, _ = journal.find_conversation(workspace, conversation_id)
    if conversation.id != conversation_id:
        raise NotFoundError(conversation_id, "conversation")
    return conversation


def _locate(workspace: Workspace, wanted: str, at: str) -> tuple[Conversation, Passage | None]:
    # A link may outlive the passage or memory that it points at.
    with suppress(NotFoundError):
        if at and (passage := journal.find_conversation(workspace, at)[1]):
            # A fork shares its first turns, and they are stored with the original.
            return named(workspace, passage.turn.conversation), passage
    return journal.find_conversation(workspace, wanted)


def _memories_of(workspace: Workspace, turn: JournalTurn) -> list[Memory]:
    ids = turns.memories_of(workspace.store, turn)
    found = (memory_reader.get(workspace.store, each) for each in ids)
    # A distilled note stands for its own turn's plain memory.
    return [memory for memory in found if memory and memory.superseded_by not in ids]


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
        exchanges.append(
            Exchange(turn, said, labels, made, said[0].doc in whole[1:], said[-1].doc in whole[:-1])
        )
    return exchanges


def chat(workspace: Workspace, wanted: str, number: int = 1, at: str = "") -> Chat:
    """One page: the one that holds the passage or memory `at`, or else the one with that number."""
    conversation, target = _locate(workspace, wanted, at)
    page = journal.read(workspace, conversation, number, target, _PAGE_CHARACTERS)
    is_on_page = target and any(each.doc == target.doc for each in page.passages)
    title = page.summary.title if page.summary else _hidden_title(workspace, conversation)
    return Chat(
        conversation, title, page, _exchanges(workspace, page), target if is_on_page else None
    )
