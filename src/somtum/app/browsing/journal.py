"""Reading the journal: passages, conversations, the timeline, and who wrote a line."""

import os
import re
import shlex
from dataclasses import dataclass
from typing import Any

from somtum.agents import registry
from somtum.app import memories
from somtum.core import dates, home
from somtum.core.errors import InputError, NotFoundError
from somtum.core.records.journal import (
    OPEN_DAYS,
    THREAD_MARK,
    WORK_MARK,
    Conversation,
    Passage,
    Thread,
    split_passage_id,
)
from somtum.core.records.memory import GLOBAL_ID, Memory
from somtum.core.text import strings
from somtum.journal import blame, commit_summaries, labels, timeline
from somtum.journal.commit_summaries import CommitSummary
from somtum.store import memory_reader
from somtum.store.journal import commits, journal_writer, open_items, passages, threads, turns
from somtum.store.memory_reader import Filter
from somtum.store.workspace import Workspace

PAGE_CHARACTERS = 9_000
# What a passage's id, time and speaker add to its text in JSON.
_OVERHEAD = 200
_NEIGHBOURS, _MOST_CHOICES = 2, 6
_WORK_ID = rf"(?ai)(\w+){re.escape(WORK_MARK)}(\d{{1,4}})"


def _only(wanted: str, found: dict[str, Any]) -> Any:
    if len(found) > 1:
        choices = "".join(f"\n  {each}" for each in list(found)[:_MOST_CHOICES])
        raise InputError(f"{wanted!r} is part of several ids. Give more of it:{choices}")
    return next(iter(found.values()), None)


def _conversation(workspace: Workspace, wanted: str) -> Conversation | None:
    ids = turns.conversation_ids_with(workspace.store, wanted, 50) if wanted else []
    name = wanted if wanted in ids else _only(wanted, {each: each for each in ids})
    return (turns.conversation(workspace.store, name) or Conversation(id=name)) if name else None


def find_conversation(workspace: Workspace, wanted: str) -> tuple[Conversation, Passage | None]:
    """By its id or a unique part of it; or by one of its passages or memories, whose place comes with it."""
    wanted = strings.well_formed(wanted.strip())
    found = _conversation(workspace, wanted) or find(workspace, wanted)
    if isinstance(found, Conversation):
        return found, None
    if isinstance(found, Thread):
        opening = passages.of_turns(workspace.store, found.turns)[:1]
        return find_conversation(workspace, found.conversation)[0], next(iter(opening), None)
    name = found.session_id if isinstance(found, Memory) else found.turn.conversation
    if not (conversation := _conversation(workspace, name)):
        raise NotFoundError(wanted, "conversation")
    return conversation, source_of(workspace, found) if isinstance(found, Memory) else found


def find(workspace: Workspace, wanted: str) -> Memory | Passage | Thread | Conversation:
    """Whatever has this id, or alone has it as a part. Forgotten ones too."""
    wanted, store = strings.well_formed(wanted.strip()), workspace.store
    if item := re.fullmatch(_WORK_ID, wanted):
        wanted = f"{item[1]}.0"  # An item of open work leads to its turn.
    if wanted.lower().endswith(THREAD_MARK) and (turn_id := wanted[: -len(THREAD_MARK)]):
        its = threads.with_id(store, turn_id, _MOST_CHOICES)
        thread: Thread | None = _only(wanted, {each.id: each for each in its})
        if thread:
            return thread
    is_a_conversation = turns.conversation(store, wanted) and not memory_reader.get(store, wanted)
    if is_a_conversation and (conversation := _conversation(workspace, wanted)):
        return conversation
    try:
        return memories.find(workspace, wanted)
    except NotFoundError:
        if conversation := _conversation(workspace, wanted):
            return conversation
    turn_id, place = split_passage_id(wanted) or (wanted, 0)
    found = passages.with_id(store, turn_id, place, _MOST_CHOICES) if turn_id else []
    passage: Passage | None = _only(wanted, {each.id: each for each in found})
    if not passage:
        raise NotFoundError(wanted, "memory, passage or conversation")
    return passage


def fields_of(passage: Passage, label: str) -> dict[str, Any]:
    """A passage as every interface gives it in JSON."""
    return {
        "id": passage.id,
        "text": passage.text,
        "conversation": passage.turn.conversation,
        "created_at": passage.created_at,
        "date": str(dates.local_day(passage.created_at)),
        "speaker": passage.speaker,
        **({"commit": passage.turn.commit} if passage.turn.commit else {}),
        **({"author": passage.turn.facts.author} if passage.turn.facts.author else {}),
        **({"label": label} if label else {}),
    }


def label_of(workspace: Workspace, passage: Passage) -> str:
    """Why it may no longer hold; "" if nothing suggests that."""
    return labels.of_passage(workspace.store, passage)


def is_hidden(workspace: Workspace, passage: Passage) -> bool:
    return passage.turn.rewound or passages.is_forgotten(workspace.store, passage)


def facts_of(workspace: Workspace, passage: Passage) -> dict[str, Any]:
    """What is known of a passage beyond its words."""
    turn, store = passage.turn, workspace.store
    state = "rewound" if turn.rewound else "forgotten"
    return {
        "agent": passage.agent,
        "branch": turn.branch,
        "files": turn.files,
        "memories": [
            each for each in turns.memories_of(store, turn) if memory_reader.get(store, each)
        ],
        "label": state if is_hidden(workspace, passage) else label_of(workspace, passage),
        "resume": resume_command(workspace, turn.conversation),
    }


def neighbours(workspace: Workspace, passage: Passage) -> tuple[list[Passage], list[Passage]]:
    """What came before it, with the prompt that it answers, and what came after."""
    store = workspace.store
    docs = [doc for doc, _ in passages.lengths_in_conversation(store, passage.turn.conversation)]
    if passage.doc not in docs:
        return [], []
    at = docs.index(passage.doc)
    prompt = [
        each.doc for each in passages.of_turn(store, passage.turn)[:1] if each.doc != passage.doc
    ]
    before = passages.in_order(store, prompt + docs[max(at - _NEIGHBOURS, 0) : at])
    return before, passages.in_order(store, docs[at + 1 : at + 1 + _NEIGHBOURS])


def fields_among_neighbours(workspace: Workspace, passage: Passage) -> dict[str, Any]:
    before, after = (
        [fields_of(each, label_of(workspace, each)) for each in side]
        for side in neighbours(workspace, passage)
    )
    own = fields_of(passage, "") | facts_of(workspace, passage)
    return own | {"before": before, "after": after}


def source_of(workspace: Workspace, memory: Memory) -> Passage | None:
    """The first passage of the turn that a memory was made from."""
    made_by = [] if memory.project_id == GLOBAL_ID else turns.of_memory(workspace.store, memory.id)
    own = [turn for turn in made_by if turn.id == memory.id] or made_by
    return next(
        (each for turn in own for each in passages.of_turn(workspace.store, turn, True)), None
    )


def resume_command(workspace: Workspace, conversation_id: str) -> str:
    """Empty where the agent is not known."""
    conversation = turns.conversation(workspace.store, conversation_id)
    if not conversation or conversation.agent not in registry.NAMES:
        return ""
    return shlex.join(registry.get(conversation.agent).transcripts.resume_command(conversation_id))


@dataclass
class Page:
    # None if all of the conversation is forgotten.
    summary: timeline.Entry | None
    passages: list[Passage]
    # One for each passage.
    labels: list[str]
    # They stand in for a conversation that the journal lacks.
    memories: list[Memory]
    number: int
    pages: int
    resume_command: str

    def fields(self) -> dict[str, Any]:
        names = ("id", "title", "body", "created_at")
        return {
            **(self.summary.fields() if self.summary else {}),
            "resume": self.resume_command,
            "page": self.number,
            "pages": self.pages,
            "next_page": self.number + 1 if self.number < self.pages else None,
            "passages": list(map(fields_of, self.passages, self.labels)),
            "memories": [
                {name: getattr(memory, name) for name in names} for memory in self.memories
            ],
        }


def read(
    workspace: Workspace,
    conversation: Conversation,
    number: int = 1,
    around: Passage | None = None,
    characters: int = PAGE_CHARACTERS,
) -> Page:
    """One page of a conversation: the one with that number, or the one that holds `around`."""
    store = workspace.store
    pages: list[list[int]] = [[]]
    used = 0
    for doc, length in passages.lengths_in_conversation(store, conversation.id):
        if pages[-1] and used + length + _OVERHEAD > characters:
            pages.append([])
            used = 0
        pages[-1].append(doc)
        used += length + _OVERHEAD
        number = len(pages) if around and doc == around.doc else number
    if not 0 < number <= len(pages):
        raise InputError(
            f"The conversation has {strings.count(len(pages), 'page')}, so there is no page {number}."
        )
    visible = turns.of_conversation(store, conversation.id, visible_only=True)
    kept: list[Memory] = []
    summary: timeline.Entry | None
    if visible:
        summary = timeline.of_turns(store, visible)
    else:
        its_own = Filter("kept", session_id=conversation.id)
        kept = list(memory_reader.newest(store, its_own, 100))[::-1]
        summary = timeline.of_memories(kept) if kept else None
    said = passages.in_order(store, pages[number - 1])
    marks = [label_of(workspace, each) for each in said]
    resume = resume_command(workspace, conversation.id)
    return Page(summary, said, marks, kept, number, len(pages), resume)


def days(
    workspace: Workspace,
    since: str | int | None,
    until: str | int | None,
    branch: str | None,
    limit: int,
) -> list[timeline.Entry]:
    start, end = dates.parse_typed(since), dates.parse_typed(until, end_of_day=True)
    name = strings.well_formed(branch) if branch else None
    return timeline.of_period(workspace, start, end, name, limit)


def commits_of(
    workspace: Workspace, since: str | int | None, until: str | int | None, limit: int
) -> list[CommitSummary]:
    """Newest first."""
    start, end = dates.parse_typed(since), dates.parse_typed(until, end_of_day=True)
    found = commits.of_period(workspace.store, start, end, limit)
    summaries = (commit_summaries.of(workspace.store, each) for each in found)
    return sorted(summaries, key=lambda each: each.created_at)[::-1]


def open_work(
    workspace: Workspace,
    branch: str | None = None,
    limit: int = 50,
    since: str | int | None = None,
    until: str | int | None = None,
    is_open: bool = True,
) -> list[dict[str, Any]]:
    start = max(dates.parse_typed(since) or 0, home.now() - OPEN_DAYS * dates.DAY)
    end = dates.parse_typed(until, end_of_day=True) or home.now() + dates.DAY
    store, name = workspace.store, strings.well_formed(branch) if branch else None
    # Later items must not use up the limit.
    found = open_items.since(store, start, -1 if until else limit, name, is_open)
    return [
        {
            "id": f"{each.turn.id}.0",
            "item": each.id,
            "state": each.state,
            "agent": (
                turns.conversation(store, each.turn.conversation) or Conversation(id="")
            ).agent,
            "kind": each.item.kind,
            "text": each.item.text,
            "conversation": each.turn.conversation,
            "branch": each.turn.branch,
            "created_at": each.turn.ended_at,
        }
        for each in found
        if each.turn.created_at <= end
    ][:limit]


def mark_work(workspace: Workspace, wanted: str, state: str) -> str:
    """`state` is done, dismissed or open. Returns the item's text."""
    store = workspace.store
    named = re.fullmatch(_WORK_ID, wanted.strip())
    found = open_items.with_id(store, named[1], int(named[2])) if named else []
    stored: open_items.StoredItem | None = _only(wanted, {each.id: each for each in found})
    if not stored:
        raise InputError(f"{wanted!r} is no item of open work. `somtum work` lists them.")
    marked = stored.item.replace(state=state, marked_at=max(home.now(), stored.item.marked_at + 1))
    with store.writing():
        # Earlier turns may have left the same item, and it is told only once.
        for each in (stored, *open_items.since(store, 0, 1_000, stored.turn.branch)):
            if open_items.take_marks(store, each.turn, [marked]):
                journal_writer.log_change(store, each.turn.key)
    return stored.item.text


def who_wrote(
    workspace: Workspace, place: str, line: int | None = None, limit: int = 10
) -> blame.Blame:
    """`place` is a file as typed, with or without `:LINE`."""
    place = strings.well_formed(place.strip())
    if found := re.fullmatch(r"(.+?):(\d{1,9})(?::\d+)?:?", place):
        place, line = found[1], int(found[2])
    if not place:
        raise InputError("Give a file, such as src/cart.py or src/cart.py:42.")
    (file,) = memories.project_paths(workspace.project, [place])
    if os.path.isabs(file) or file.startswith("../"):
        raise InputError(f"{place} is outside this project.")
    return blame.of(workspace, file, line, limit)


def count_commits(workspace: Workspace) -> int:
    return commits.count(workspace.store)
