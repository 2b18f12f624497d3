"""Forgetting and restoring a memory, a passage, a conversation, or many at once."""

from collections.abc import Iterable

from somtum.app import memories
from somtum.core import home
from somtum.core.errors import InputError
from somtum.core.records.journal import COMMIT, Conversation, JournalTurn, Passage, Thread
from somtum.core.records.memory import Memory
from somtum.core.state import warm_start_files
from somtum.store import memory_reader, memory_writer
from somtum.store.database import Store
from somtum.store.journal import commits, derived, journal_writer, passages, turns
from somtum.store.memory_reader import Filter
from somtum.store.workspace import Workspace

Item = Memory | Passage | Thread | Conversation


def name_of(item: Item) -> str:
    """For a message. Of the journal, it gives no words."""
    if isinstance(item, Memory):
        return repr(item.title)
    if isinstance(item, Conversation):
        is_commit = item.id.startswith(COMMIT)
        return f"the commit {item.short_id}" if is_commit else f"the conversation {item.id}"
    return f"the {'thread' if isinstance(item, Thread) else 'passage'} {item.short_id}"


def memories_of(store: Store, thread: Thread) -> list[Memory]:
    """Those that its own turns made. One that it only repeated is another conversation's."""
    return [
        each for each in given_by(store, thread.turns) if each.session_id == thread.conversation
    ]


def given_by(store: Store, its_turns: Iterable[JournalTurn]) -> list[Memory]:
    """Also the memories that they only said again."""
    links = memory_reader.of_turns(store, [turn.key for turn in its_turns])
    return list({memory.id: memory for _, memory in links}.values())


def said_in(store: Store, its_turns: Iterable[JournalTurn]) -> list[Passage]:
    """Forgotten passages too."""
    return [
        each for turn in its_turns for each in passages.of_turn(store, turn, include_forgotten=True)
    ]


def _left_without_a_turn(store: Store, found: Iterable[Memory]) -> list[Memory]:
    """One that another conversation gave too stays, for as long as that turn does."""
    distinct = {each.id: each for each in found}.values()
    return [
        each
        for each in distinct
        if all(turn.deleted_at for turn in turns.of_memory(store, each.id))
    ]


def _set_memories(store: Store, found: Iterable[Memory], deleted_at: int | None) -> int:
    changing = [memory for memory in found if (memory.deleted_at is None) != (deleted_at is None)]
    for memory in changing:
        memory_writer.update(store, memory, deleted_at=deleted_at)
    return len(changing)


def conversation_of(item: Item) -> str:
    if isinstance(item, Memory):
        return item.session_id
    if isinstance(item, Conversation):
        return item.id
    return item.conversation if isinstance(item, Thread) else item.turn.conversation


def message_elsewhere(store: Store, item: Item) -> list[Passage]:
    """A commit that the agent made has its message in the turn that made it."""
    name = conversation_of(item)
    if not (isinstance(item, Thread | Conversation) and name.startswith(COMMIT)):
        return []
    return [
        each
        for turn in turns.of_conversation(store, name)
        for each in commits.in_its_turn(store, turn)
    ]


def forget(workspace: Workspace, item: Item) -> bool:
    """False if it was forgotten already."""
    store, now = workspace.store, home.now()
    for passage in message_elsewhere(store, item):
        forget(workspace, passage)
    with derived.following(store, conversation_of(item)):
        if isinstance(item, Memory):
            return memories.forget(workspace, item)
        if isinstance(item, Passage):
            if not item.deleted_at:
                journal_writer.set_passage_forgotten(store, item, now)
            return not item.deleted_at
        if isinstance(item, Thread):
            journal_writer.set_forgotten(store, item.turns, now)
            _set_memories(store, _left_without_a_turn(store, given_by(store, item.turns)), now)
            return any(not turn.deleted_at for turn in item.turns)
        kept = [turn for turn in turns.of_conversation(store, item.id) if not turn.deleted_at]
        journal_writer.set_forgotten(store, kept, now)
        own = memory_reader.newest(store, Filter("kept", session_id=item.id))
        count = _set_memories(
            store, _left_without_a_turn(store, [*own, *given_by(store, kept)]), now
        )
        if kept or count:
            journal_writer.set_conversation_forgotten(store, item, now)
        warm_start_files.remove_all(store.project_id)
        return bool(kept or count)


def forget_many(workspace: Workspace, branch: str | None = None) -> int:
    """Forget one branch's memories and turns, or all of the project's. Returns the number of memories."""
    store, now = workspace.store, home.now()
    with store.writing():
        journal_writer.set_forgotten(store, turns.newest(store, branch=branch), now)
        return _set_memories(store, memory_reader.newest(store, Filter("kept", branch=branch)), now)


def restore(workspace: Workspace, item: Item) -> bool:
    """False if it was not itself forgotten or superseded."""
    store = workspace.store
    message = [each for each in message_elsewhere(store, item) if each.deleted_at]
    for passage in message:
        restore(workspace, passage)
    with derived.following(store, conversation_of(item)):
        if isinstance(item, Memory):
            is_back = _restore_memory(workspace, item)
        elif isinstance(item, Passage):
            is_back = _restore_passage(store, item)
        elif isinstance(item, Thread):
            is_back = _restore_thread(store, item)
        else:
            is_back = _restore_conversation(store, item)
    return is_back or bool(message)


def _restore_memory(workspace: Workspace, memory: Memory) -> bool:
    """With its turns, and the passages that it went with."""
    store = workspace.store
    its_turns = turns.of_memory(store, memory.id)
    journal_writer.set_forgotten(store, its_turns, None)
    for passage in said_in(store, its_turns):
        if memory.superseded_by and passage.superseded_by == memory.superseded_by:
            journal_writer.set_passage_superseded(store, passage, None)
        if memory.deleted_at and passage.deleted_at == memory.deleted_at:
            journal_writer.set_passage_forgotten(store, passage, None)
    memories.restore(workspace, memory)
    return not memory.live or any(turn.deleted_at for turn in its_turns)


def _restore_passage(store: Store, passage: Passage) -> bool:
    if passage.turn.rewound:
        raise InputError(
            f"{passage.short_id} was taken back in the agent. Going back to it there restores it."
        )
    if passage.deleted_at:
        journal_writer.set_passage_forgotten(store, passage, None)
    elif passage.superseded_by:
        journal_writer.set_passage_superseded(store, passage, None)
    elif turns.is_forgotten(store, passage.turn):
        # It was never forgotten by itself, so it can only come back with its turn.
        journal_writer.set_forgotten(store, [passage.turn], None)
        _set_memories(store, given_by(store, [passage.turn]), None)
    else:
        return False
    return True


def _restore_turns(
    store: Store, its_turns: list[JournalTurn], own: list[Memory], times: set[int | None]
) -> None:
    """With each memory that went at one of those times, or when another of its turns did."""
    found = {each.id: each for each in (*own, *given_by(store, its_turns))}.values()
    went_along = [
        each
        for each in found
        if each.deleted_at in times | {turn.deleted_at for turn in turns.of_memory(store, each.id)}
    ]
    _set_memories(store, went_along, None)
    journal_writer.set_forgotten(store, its_turns, None)


def _restore_thread(store: Store, thread: Thread) -> bool:
    """It undoes forgetting the thread or, if it is not forgotten, replacing it."""
    if times := {turn.deleted_at for turn in thread.turns} - {None}:
        _restore_turns(store, thread.turns, [], times)
        return True
    replaced = [each for each in passages.of_turns(store, thread.turns) if each.superseded_by]
    for passage in replaced:
        journal_writer.set_passage_superseded(store, passage, None)
    for memory in memories_of(store, thread):
        if memory.superseded_by in {each.superseded_by for each in replaced}:
            memory_writer.update(store, memory, superseded_by=None)
    return bool(replaced)


def _restore_conversation(store: Store, conversation: Conversation) -> bool:
    """What was forgotten by itself before the whole conversation was, stays forgotten."""
    its_turns = turns.of_conversation(store, conversation.id)
    forgotten = list(memory_reader.newest(store, Filter("forgotten", session_id=conversation.id)))
    times = {turn.deleted_at for turn in its_turns} | {conversation.deleted_at}
    _restore_turns(store, its_turns, forgotten, times)
    journal_writer.set_conversation_forgotten(store, conversation, None)
    return any(times)
