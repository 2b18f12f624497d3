"""Turning ranked hits into items to inject, with whatever overtook a claim in its place."""

from __future__ import annotations

from somtum.core.light_dataclass import Record
from somtum.core.memory import Memory
from somtum.core.memory_parts import DEAD_END, TRANSIENT
from somtum.recall.freshness import Freshness
from somtum.recall.ranking import Hit
from somtum.store import memory_reader
from somtum.store.journal import passages, turns

TYPE_CHECKING = False
if TYPE_CHECKING:
    from somtum.core.journal import JournalTurn, Passage
    from somtum.recall.query import Query
    from somtum.store.database import Store
    from somtum.store.workspace import ProjectView

_LONGEST_CHAIN = 20
_GO_AHEADS = 3
# A reply is on the prompt's subject if it holds this much of a rare word's weight.
_SAME_SUBJECT = 0.2
_COMPARED, _NEARLY, _SAME_WORDS = 6, 0.75, 0.3
_NO_PLACE = "better matches took the places"


class Item(Record):
    """What is injected under one heading: a memory, a piece of work's passages, or both."""

    head: Hit
    said: list[Hit]
    # What the user answered, where that may overrule the rest.
    reply: list[Passage]
    # False if the conversation already has the heading's memory, so that only passages are news.
    has_new_heading: bool = True


def _never_unasked(hit: Hit) -> str:
    if not (passage := hit.passage):
        return "it reports a passing state" if TRANSIENT in hit.memory.tags else ""
    if passage.place in passage.turn.facts.muted:
        return "it says nothing lasting"
    if passage.is_ruled_out:
        return "its turn ruled it out"
    return ""


def hold_back_the_overtaken(hits: list[Hit]) -> None:
    """The verdicts that need no reading, and so come before the gate."""
    for hit in hits:
        hit.held_back = _never_unasked(hit)


def _returns_to(query: Query, first: Hit, other: Hit) -> bool:
    """Whether `other` was said later in the same conversation, on the same subject."""
    said, later = first.passage, other.passage
    if not (said and later) or said.speaker == "user" or later.speaker == "shell":
        return False
    shared = sum(
        query.weights[query.term_of[word]] for word in first.matched if word in other.matched
    )
    return (
        first.conversation == other.conversation
        and (later.turn.created_at, later.step) > (said.turn.created_at, said.step)
        and shared >= _SAME_WORDS * first.covered
    )


def later_first(hits: list[Hit], query: Query) -> list[Hit]:
    """Where a conversation came back to a subject, what it said later takes the better place."""
    said = [hit for hit in hits if hit.passage and not hit.held_back]
    for hit in said[:_COMPARED]:
        close = (other for other in said if _NEARLY * hit.score < other.score < hit.score)
        if later := next((other for other in close if _returns_to(query, hit, other)), None):
            later.score, hit.score = hit.score, later.score
    return sorted(hits, key=lambda hit: hit.score, reverse=True)


def _latest(store: Store, memory_id: str) -> Memory | None:
    """The memory, or the last of those that replaced it in turn."""
    for _ in range(_LONGEST_CHAIN):
        memory = memory_reader.get(store, memory_id)
        if not (memory and memory.superseded_by):
            return memory
        memory_id = memory.superseded_by
    return None


def _was_corrected(store: Store, memory: Memory) -> bool:
    if not memory.edited_at:
        return False
    # Few memories are edited, so a hook seldom pays for this import.
    from somtum.store import memory_writer

    return memory_writer.was_corrected(store, memory)


def _as_memory(turn: JournalTurn, project_id: str) -> Memory:
    """Enough of one for a verdict on the turn's branch."""
    return Memory(id=turn.id, project_id=project_id, title="", created_at=0, git_branch=turn.branch)


class Items:
    """Collects hits, best first, under their headings."""

    def __init__(self, view: ProjectView) -> None:
        self._view, self._freshness = view, Freshness(view.project)
        self._memories: dict[str, list[Memory]] = {}
        self.by_head: dict[str, Item] = {}

    def _memories_of(self, store: Store, turn: JournalTurn) -> list[Memory]:
        """The one on the work comes before one on a rule."""
        if turn.id not in self._memories:
            found = (memory_reader.get(store, each) for each in turns.memories_of(store, turn))
            self._memories[turn.id] = sorted(
                filter(None, found), key=lambda each: (each.created_at, -len(each.body))
            )
        return self._memories[turn.id]

    def _heading_for(self, hit: Hit) -> Hit | None:
        """The memory of a passage's turn, or the one that the passage gives way to."""
        passage, store = hit.passage, self._view.ready_store()
        if not (passage and store):
            return hit
        own = self._memories_of(store, passage.turn)
        # A distilled note supersedes its turn's plain memory, and takes nothing back.
        ids = {each.id for each in own}
        successors = [each.superseded_by for each in own if each.superseded_by not in ids]
        memory: Memory | None
        if successor := passage.superseded_by or next(filter(None, successors), None):
            hit.held_back, memory = "superseded", _latest(store, successor)
        elif memory := next((each for each in own if _was_corrected(store, each)), None):
            hit.held_back = "its memory was corrected"
        elif memory := next((each for each in own if DEAD_END in each.tags), None):
            hit.held_back = "its approach was given up"
        elif not (
            memory := next((each for each in own if each.live and TRANSIENT not in each.tags), None)
        ):
            return hit
        return hit.replace(passage=None, memory=memory, held_back="") if memory else None

    def _could_join(self, hit: Hit) -> bool:
        """Whether a hit's work has an item already. Telling so spares reading its memories."""
        passage, store = hit.passage, self._view.ready_store()
        if not (passage and store) or passage.superseded_by:
            return True
        if any(item.head.work == hit.work for item in self.by_head.values()):
            return True
        return not self.by_head.keys().isdisjoint(turns.memories_of(store, passage.turn))

    def add(self, hit: Hit, may_open: bool) -> Item | None:
        """Returns the item, if the hit opened one."""
        if not (may_open or self._could_join(hit)):
            hit.held_back = _NO_PLACE
            return None
        if not (head := self._heading_for(hit)):
            return None
        key, opened = head.work if head.passage else head.id, None
        if key not in self.by_head:
            if not may_open:
                hit.held_back = _NO_PLACE
                return None
            turn = head.passage and head.passage.turn
            judged = _as_memory(turn, self._view.project.id) if turn else head.memory
            head.label, outdated = self._freshness.of(judged)
            head.held_back = head.label if outdated else _never_unasked(head)
            opened = self.by_head[key] = Item(head=head, said=[], reply=[])
        item = self.by_head[key]
        hit.held_back = hit.held_back or item.head.held_back
        if not hit.held_back and hit.passage:
            item.said.append(hit)
        return opened


def add_reply(store: Store, item: Item, query: Query) -> None:
    """A user who objects, or takes the subject up again, has the last word on it."""
    said = [hit.passage for hit in item.said if hit.passage and hit.passage.speaker != "user"]
    for later in turns.after(store, said[0].turn, _GO_AHEADS) if said else ():
        prompt = [
            each for each in passages.prompt_of(store, later) if each.place not in later.facts.muted
        ]
        if later.facts.objects:
            item.head.label = item.head.label or "the user then objected"
        shared = set().union(*query.terms_in([each.text for each in prompt]))
        weight = sum(query.weights[term] for term in shared)
        if later.facts.objects or weight >= _SAME_SUBJECT * query.unit:
            item.reply = prompt
        if later.facts.objects or prompt:
            return
