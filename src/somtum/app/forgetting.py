"""Forgetting and restoring a memory, a passage, a conversation, or many at once."""

from collections.abc import Iterable

from somtum.app import memories
from somtum.core import home
from somtum.core.errors import InputError
from somtum.core.journal import Conversation, JournalTurn, Passage, Thread
from somtum.core.memory import Memory
from somtum.core.text import strings, tokenizer
from somtum.store import memory_reader, memory_writer
from somtum.store.database import Store
from somtum.store.journal import journal_writer, passages, turns
from somtum.store.memory_reader import Filter
from somtum.store.workspace import Workspace

Item = Memory | Passage | Thread | Conversation

# This many words in a row make a quotation.
_QUOTED_WORDS = 4


def name_of(workspace: Workspace, item: Item) -> str:
    """For a message. It names all that goes with a passage, but not its words."""
    if isinstance(item, Memory):
        return repr(item.title)
    if isinstance(item, Conversation):
        return f"the conversation {item.id}"
    if isinstance(item, Thread):
        return f"the thread {item.short_id}, with its {strings.count(len(item.turns), 'turn')} and their memories"
    with_turn = ", with the memory that quotes it and that memory's turn"
    return (
        f"the passage {item.short_id}{with_turn if memories_quoting(workspace.store, item) else ''}"
    )


def _linked(store: Store, turn: JournalTurn) -> list[Memory]:
    return [
        memory
        for each in turns.memories_of(store, turn)
        if (memory := memory_reader.get(store, each))
    ]


def memories_of(store: Store, thread: Thread) -> list[Memory]:
    """Those that its own turns made. One that it only repeated is another conversation's."""
    linked = {each.id: each for turn in thread.turns for each in _linked(store, turn)}
    return [each for each in linked.values() if each.session_id == thread.conversation]


def memories_quoting(store: Store, passage: Passage) -> list[Memory]:
    """The memories of its turn that would still repeat what it says. They share its fate."""
    words = tokenizer.words(passage.text, function_words=True)
    runs = [words[at : at + _QUOTED_WORDS] for at in range(max(len(words) - _QUOTED_WORDS + 1, 1))]
    quotations = [f" {' '.join(run)} " for run in runs if tokenizer.has_topic(" ".join(run))]

    def quotes(memory: Memory) -> bool:
        text = (
            f" {' '.join(tokenizer.words(f'{memory.title} {memory.body}', function_words=True))} "
        )
        return any(each in text for each in quotations)

    return list(filter(quotes, _linked(store, passage.turn)))


def _set_memories(store: Store, found: Iterable[Memory], deleted_at: int | None) -> int:
    changing = [memory for memory in found if (memory.deleted_at is None) != (deleted_at is None)]
    for memory in changing:
        memory_writer.update(store, memory, deleted_at=deleted_at)
    return len(changing)


def forget(workspace: Workspace, item: Item) -> bool:
    """False if it was forgotten already."""
    if isinstance(item, Memory):
        return memories.forget(workspace, item)
    store, now = workspace.store, home.now()
    with store.writing():
        if isinstance(item, Passage):
            if item.deleted_at:
                return False
            journal_writer.set_passage_forgotten(store, item, now)
            _set_memories(store, memories_quoting(store, item), now)
            return True
        if isinstance(item, Thread):
            journal_writer.set_forgotten(store, item.turns, now)
            _set_memories(store, memories_of(store, item), now)
            return any(not turn.deleted_at for turn in item.turns)
        kept = [turn for turn in turns.of_conversation(store, item.id) if not turn.deleted_at]
        count = _set_memories(
            store, memory_reader.newest(store, Filter("kept", session_id=item.id)), now
        )
        if kept or count:
            journal_writer.set_forgotten(store, kept, now)
            journal_writer.set_conversation_forgotten(store, item, now)
        return bool(kept or count)


def forget_many(workspace: Workspace, branch: str | None = None) -> int:
    """Forget one branch's memories and turns, or all of the project's. Returns the number of memories."""
    store, now = workspace.store, home.now()
    with store.writing():
        journal_writer.set_forgotten(store, turns.newest(store, branch=branch), now)
        return _set_memories(store, memory_reader.newest(store, Filter("kept", branch=branch)), now)


def restore(workspace: Workspace, item: Item) -> None:
    store = workspace.store
    if isinstance(item, Memory):
        with store.writing():
            memories.restore(workspace, item)
            for turn in turns.of_memory(store, item.id):
                journal_writer.set_forgotten(store, [turn], None)
                _restore_quoted(store, turn, item)
    elif isinstance(item, Passage):
        _restore_passage(store, item)
    elif isinstance(item, Thread):
        _restore_thread(store, item)
    else:
        _restore_conversation(store, item)


def _restore_quoted(store: Store, turn: JournalTurn, memory: Memory) -> None:
    """Bring back the passages that were superseded together with a memory."""
    for passage in passages.of_turn(store, turn) if memory.superseded_by else ():
        if passage.superseded_by == memory.superseded_by:
            journal_writer.set_passage_superseded(store, passage, None)


def _restore_passage(store: Store, passage: Passage) -> None:
    if passage.turn.rewound:
        raise InputError(
            f"{passage.short_id} was taken back in the agent. Going back to it there restores it."
        )
    with store.writing():
        journal_writer.set_passage_forgotten(store, passage, None)
        if successor := passage.superseded_by:
            journal_writer.set_passage_superseded(store, passage, None)
            for memory in memories_quoting(store, passage):
                if memory.superseded_by == successor:
                    memory_writer.update(store, memory, superseded_by=None)
        # It stays hidden for as long as its turn or its turn's memory is forgotten.
        if passages.is_forgotten(store, passage):
            journal_writer.set_forgotten(store, [passage.turn], None)
            _set_memories(store, _linked(store, passage.turn), None)


def _restore_thread(store: Store, thread: Thread) -> None:
    """It undoes forgetting the thread or, if it is not forgotten, replacing it."""
    with store.writing():
        its_memories = memories_of(store, thread)
        if times := {turn.deleted_at for turn in thread.turns} - {None}:
            _set_memories(store, (each for each in its_memories if each.deleted_at in times), None)
            journal_writer.set_forgotten(store, thread.turns, None)
            return
        replaced = [each for each in passages.of_turns(store, thread.turns) if each.superseded_by]
        for passage in replaced:
            journal_writer.set_passage_superseded(store, passage, None)
        for memory in its_memories:
            if memory.superseded_by in {each.superseded_by for each in replaced}:
                memory_writer.update(store, memory, superseded_by=None)


def _restore_conversation(store: Store, conversation: Conversation) -> None:
    """What was forgotten by itself before the whole conversation was, stays forgotten."""
    with store.writing():
        its_turns = turns.of_conversation(store, conversation.id)
        forgotten = list(
            memory_reader.newest(store, Filter("forgotten", session_id=conversation.id))
        )
        times = {turn.deleted_at for turn in its_turns} | {conversation.deleted_at}
        _set_memories(store, (memory for memory in forgotten if memory.deleted_at in times), None)
        journal_writer.set_forgotten(store, its_turns, None)
        journal_writer.set_conversation_forgotten(store, conversation, None)
