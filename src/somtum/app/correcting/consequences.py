"""Saying beforehand what else a forget or a purge takes."""

from collections.abc import Iterable

from somtum.app.correcting import erasure, forgetting, forgotten
from somtum.core.records.journal import JournalTurn, Passage, Thread
from somtum.core.records.memory import Memory
from somtum.core.records.withheld import Withheld
from somtum.core.text import strings
from somtum.store import brief_sources, cached_answers, memory_reader, purge, remaking
from somtum.store.database import Store
from somtum.store.journal import derived, open_items, passages, turns
from somtum.store.memory_reader import Filter
from somtum.store.workspace import Workspace


def _whole_turns(store: Store, item: forgetting.Item) -> list[JournalTurn]:
    if isinstance(item, Memory):
        return turns.of_memory(store, item.id)
    if isinstance(item, Passage):
        return []
    return item.turns if isinstance(item, Thread) else turns.of_conversation(store, item.id)


def _remade(memory: Memory) -> str:
    return f"the memory {memory.short_id} is made again without it: {memory.title}"


def _of_memories(
    store: Store,
    item: forgetting.Item,
    whole: list[JournalTurn],
    gone: list[derived.Said],
    is_purge: bool,
) -> list[str]:
    chosen = memory_reader.with_ids(store, erasure.markers_for(store, item))
    going = {each.id: each for each in chosen if is_purge or each.session_id != "manual"}
    keys, remade = {turn.key for turn in whole}, []
    for memory, rest in derived.changed_by(store, gone):
        its_turns = derived.turns_of(store, memory)
        if memory.id in going or (its_turns and keys.issuperset(its_turns)):
            continue
        if rest:
            remade.append(_remade(memory))
        else:
            going[memory.id] = memory
    if is_purge and isinstance(item, Memory):
        remade += [
            _remade(each)
            for each in forgetting.given_by(store, whole)
            if each.id not in going and remaking.beside(each, [item.body]) is not each
        ]
    going.pop(item.id, None)
    return [f"the memory {each.short_id}: {each.title}" for each in going.values()] + remade


def _as_gone(said: list[Passage]) -> list[derived.Said]:
    return [derived.Said(each.doc, each.turn.key, each.text) for each in said]


def _of_the_journal(
    store: Store, whole: list[JournalTurn], said: list[Passage], is_purge: bool
) -> list[str]:
    gone = _as_gone(said)
    touched = {each.turn.key: each.turn for each in said}.values()
    tracer = derived.Tracer(store, gone)
    todos = [
        each
        for turn in touched
        for each in open_items.of_turn(store, turn)
        if whole or tracer.given([turn.key]).is_in(each.text)
    ]
    summaries = {
        each.doc
        for name in {turn.conversation for turn in touched}
        for each in passages.summaries_of(store, name)
    } - {each.doc for each in said}
    counts = {
        "turn": len(whole),
        "open item": len(todos),
        "cached answer": sum(bool(cached_answers.by_id(store, turn.id)) for turn in touched),
        "summary passage": len(summaries),
        "damaged database": len(purge.damaged_folders(store)) if is_purge else 0,
    }
    lines = [strings.count(count, name) for name, count in counts.items() if count]
    return lines + [
        f"the brief's line: {each.title}"
        for each in brief_sources.going_with(store, gone)
        if each.live
    ]


def of(workspace: Workspace, item: forgetting.Item, is_purge: bool = False) -> list[str]:
    """A line for each thing that goes with the item, or changes."""
    store = workspace.store_of(item) if isinstance(item, Memory) else workspace.store
    whole = _whole_turns(store, item)
    said = forgetting.said_in(store, whole) + ([item] if isinstance(item, Passage) else [])
    lines = _of_the_journal(store, whole, said, is_purge)
    return lines + _of_memories(store, item, whole, _as_gone(said), is_purge)


def of_memories(workspace: Workspace, ids: Iterable[str]) -> list[str]:
    """What forgetting many memories at once takes with them."""
    store = workspace.store
    its = {turn.key: turn for each in ids for turn in turns.of_memory(store, each)}
    whole = [turn for turn in its.values() if not turns.is_forgotten(store, turn)]
    return _of_the_journal(store, whole, forgetting.said_in(store, whole), is_purge=False)


def of_cached_answer(workspace: Workspace, turn_id: str) -> list[str]:
    store = workspace.store
    if not (said := forgotten.answer_of(store, turn_id)):
        memory = memory_reader.get(store, turn_id)
        return [f"the memory {memory.short_id}: {memory.title}"] if memory else []
    memories = _of_memories(store, said[0], [], _as_gone(said), is_purge=False)
    return [f"{strings.count(len(said), 'passage')} of that answer", *memories]


def also_said_in(workspace: Workspace, item: forgetting.Item) -> list[str]:
    """The ids of what says much the same as a passage and stays, since it is not derived from that."""
    if not isinstance(item, Passage):
        return []
    store, withheld = workspace.store, Withheld([item.text])
    said = passages.of_turns(store, turns.of_conversation(store, item.turn.conversation))
    written = memory_reader.newest(store, Filter("kept", session_id="manual"))
    return [
        *(
            each.short_id
            for each in said
            if each.id != item.id and each.kind != "summary" and withheld.is_mostly_in(each.text)
        ),
        *(each.short_id for each in written if withheld.is_mostly_in(f"{each.title}. {each.body}")),
    ]
