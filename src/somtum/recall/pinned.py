"""What is injected at a start: the pinned memories and the brief."""

from somtum.core.records.memory import BRIEF, Memory
from somtum.core.text import strings
from somtum.recall import context_block, notes, selection
from somtum.recall.conversation_state import ConversationState
from somtum.recall.freshness import Freshness
from somtum.recall.ranking import Hit
from somtum.recall.recalled import Recalled
from somtum.store import brief_lines, memory_reader
from somtum.store.memory_reader import Filter
from somtum.store.workspace import ProjectView

_RULES = "Standing rules, which the user pinned:"
_BRIEF = "How the user works in this project, from their earlier conversations:"
_ROOM_FOR_RULES = 4_000
_MOST_RULES = 25


def memories(view: ProjectView) -> list[Memory]:
    return [
        memory
        for store in view.ready_stores()
        for memory in memory_reader.newest(store, Filter("pinned"), 1_000)
        if memory.holds_in(view.project.workspace) and memory.session_id != BRIEF
    ]


def _brief(view: ProjectView, conversation: ConversationState, agent: str) -> dict[str, Memory]:
    """Each line as it is told. Two devices may each have added some, so the limit is kept here too."""
    lines = brief_lines.all_in(store) if (store := view.ready_store()) else []
    if not lines:
        return {}
    from somtum.core import instruction_files

    said = instruction_files.Said(instruction_files.lines_in(view.project.root, agent))
    told, room = {}, brief_lines.MOST_UNITS
    for line in lines:
        text = context_block.escaped(f"- {strings.one_line(line.body)}")
        is_news = (line.pinned or line.body not in said) and not conversation.has_seen(
            notes.key_of(line)
        )
        if is_news and text not in told and strings.units(text) < room:
            told[text], room = line, room - strings.units(text) - 1
    return told


def rules(view: ProjectView, conversation: ConversationState, agent: str) -> Recalled:
    freshness, pinned, brief = Freshness(view), memories(view), _brief(view, conversation, agent)
    news = [each for each in pinned[:_MOST_RULES] if not conversation.has_seen(notes.key_of(each))]
    hits = [Hit(item=memory, label=freshness.of(memory).label) for memory in news]
    room = _ROOM_FOR_RULES - strings.units(context_block.around(_RULES))
    room -= strings.units(context_block.around(_BRIEF, *brief)) if brief else 0
    texts = selection.fitted(list(map(notes.NoteTelling, hits)), room)
    told = [hit for hit in hits if hit.id in texts]
    context = context_block.around(_RULES, *texts.values()) if told else ""
    if told and (left_out := len(pinned[_MOST_RULES:]) + len(news) - len(told)):
        context += f"\n{left_out} more are pinned: `somtum list --pinned`."
    titles = {hit.item.short_id: hit.item.title for hit in told}
    if brief:
        context = f"{context}\n{context_block.around(_BRIEF, *brief)}".strip()
        titles["brief"] = strings.count(len(brief), "line")
        told += [Hit(item=line) for line in brief.values()]
    conversation.mark_seen(*(notes.key_of(hit.item) for hit in told))
    return Recalled(context=context, titles=titles, candidates=told, method="pinned")
