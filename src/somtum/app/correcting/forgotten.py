"""Forgetting anything by its type and whole id, and listing all that is forgotten."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from somtum.app.browsing import conversations
from somtum.app.correcting import forgetting
from somtum.core import home
from somtum.core.errors import NotFoundError
from somtum.core.records.journal import Conversation, Passage
from somtum.core.records.memory import BRIEF, NO_CONVERSATION
from somtum.store import brief_lines, cached_answers, memory_reader
from somtum.store.database import Store
from somtum.store.journal import derived, journal_writer, passages, threads, turns
from somtum.store.memory_reader import Filter
from somtum.store.workspace import Workspace

Type = Literal["memory", "passage", "thread", "conversation", "cache"]


@dataclass
class Forgotten:
    """What one Forget named. What went along with it comes back with it, and is not listed."""

    type: Type
    id: str
    title: str
    at: int
    conversation: str = ""


def stored(workspace: Workspace, item_type: str, item_id: str) -> forgetting.Item | None:
    """By whole ids only, so that no change falls on another item, and nothing is scanned."""
    store = workspace.store
    if item_type == "memory":
        in_project = memory_reader.get(store, item_id)
        return in_project or memory_reader.get(workspace.global_store, item_id)
    if item_type == "thread":
        turn = turns.get(store, item_id.rpartition(".")[0])
        return threads.of_turn(store, turn, visible_only=False) if turn else None
    if item_type == "passage":
        turn = turns.get(store, item_id.rpartition(".")[0])
        said = passages.of_turn(store, turn, include_forgotten=True) if turn else []
        return next((each for each in said if each.id == item_id), None)
    if conversation := turns.conversation(store, item_id):
        return conversation
    # Only memories tell of a conversation that the journal lacks.
    its_memories = memory_reader.newest(store, Filter("all", session_id=item_id), 1)
    is_known = item_id not in NO_CONVERSATION and list(its_memories)
    return Conversation(id=item_id) if is_known else None


def answer_of(store: Store, turn_id: str) -> list[Passage]:
    """The passages that a cached answer was made of, forgotten or not."""
    turn = turns.get(store, turn_id)
    said = passages.of_turn(store, turn, include_forgotten=True) if turn else []
    return [each for each in said if each.is_answer]


def is_answer_forgotten(store: Store, turn_id: str) -> bool:
    """Forgotten as a cached answer, and not merely out of use."""
    if not cached_answers.was_retired(store, turn_id):
        return False
    if said := answer_of(store, turn_id):
        return all(each.deleted_at for each in said)
    memory = memory_reader.get(store, turn_id)
    return bool(memory and memory.deleted_at)


def _set_answer_state(workspace: Workspace, turn_id: str, is_forgotten: bool) -> None:
    """With what the cached answer was made of: its turn's last words, or without a journal its memory."""
    store = workspace.store
    change = cached_answers.retire if is_forgotten else cached_answers.reinstate
    if not change(store, turn_id):
        raise NotFoundError(turn_id, "cached answer")
    if turn := turns.get(store, turn_id):
        deleted_at = home.now() if is_forgotten else None
        with derived.following(store, turn.conversation):
            for each in answer_of(store, turn_id):
                if bool(each.deleted_at) != is_forgotten:
                    journal_writer.set_passage_forgotten(store, each, deleted_at)
    elif (memory := memory_reader.get(store, turn_id)) and is_forgotten:
        forgetting.forget(workspace, memory)
    elif memory and not memory.live:
        forgetting.restore(workspace, memory)


def set_state(workspace: Workspace, item_type: Type, item_id: str, is_forgotten: bool) -> None:
    if item_type == "cache":
        _set_answer_state(workspace, item_id, is_forgotten)
    elif not (found := stored(workspace, item_type, item_id)):
        raise NotFoundError(item_id, item_type)
    elif is_forgotten:
        forgetting.forget(workspace, found)
    else:
        forgetting.restore(workspace, found)


def _of_the_journal(workspace: Workspace) -> Iterator[Forgotten]:
    store = workspace.store
    whole = {each.id: each for each in turns.forgotten_conversations(store)}
    for each in whole.values():
        title = conversations.hidden_title(workspace, each)
        yield Forgotten("conversation", each.id, title, each.deleted_at or 0, each.id)
    opening = {turn.thread: turn for turn in turns.forgotten(store)[::-1]}
    for turn in opening.values():
        if turn.conversation not in whole or whole[turn.conversation].deleted_at != turn.deleted_at:
            said = passages.of_turn(store, turn, include_forgotten=True)
            title = said[0].title if said else "(untitled)"
            yield Forgotten(
                "thread", f"{turn.id}.t", title, turn.deleted_at or 0, turn.conversation
            )
    answers = set()
    for passage in passages.forgotten(store):
        turn, at = passage.turn, passage.deleted_at or 0
        if not (passage.is_answer and is_answer_forgotten(store, turn.id)):
            yield Forgotten("passage", passage.id, passage.title, at, turn.conversation)
        elif turn.id not in answers:
            answers.add(turn.id)
            yield Forgotten("cache", turn.id, passage.title, at, turn.conversation)


def all_in(workspace: Workspace) -> list[Forgotten]:
    """The last forgotten first."""
    store, found = workspace.store, list(_of_the_journal(workspace))
    times = {each.at for each in found}
    for memory in memory_reader.newest(store, Filter("forgotten")):
        went_along = memory.deleted_at in times and memory.session_id not in NO_CONVERSATION
        was_dropped = {brief_lines.DROPPED, brief_lines.UNFOUNDED}.intersection(memory.tags)
        if not (went_along or (memory.session_id == BRIEF and was_dropped)):
            item_type: Type = "cache" if is_answer_forgotten(store, memory.id) else "memory"
            found.append(Forgotten(item_type, memory.id, memory.title, memory.deleted_at or 0))
    return sorted(found, key=lambda each: each.at, reverse=True)
