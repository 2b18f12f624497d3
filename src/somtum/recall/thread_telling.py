"""A thread as one conversation is told of it: without the turns that it holds, and what it was told."""

from collections.abc import Sequence
from functools import cached_property

from somtum.core.records.journal import Thread
from somtum.recall import conclusions, notes
from somtum.recall.aftermath import Aftermath
from somtum.recall.conversation_state import ConversationState
from somtum.recall.freshness import Freshness, Standing
from somtum.recall.outline import subject_of
from somtum.recall.query import Query
from somtum.recall.ranking import Hit
from somtum.store.journal import passages
from somtum.store.workspace import ProjectView

_POINTER_UNITS, _SHORTEST_POINTER = 110, 25
# So much of a conclusion is searched for in later threads.
_COMPARED_UNITS = 2_000


def pointer_to(view: ProjectView, thread: Thread) -> str:
    """One line; or nothing, if its first request would not tell a reader what it is about."""
    if not (store := view.ready_store()):
        return ""
    aftermath = Aftermath(store, thread)
    subject = subject_of(list(filter(aftermath.stands, passages.prompt_of(store, thread.turns[0]))))
    pointer = conclusions.Conclusion(
        thread=thread, subject=subject, label=aftermath.label([turn.key for turn in thread.turns])
    )
    return pointer.heading(_POINTER_UNITS) if len(subject) >= _SHORTEST_POINTER else ""


class ThreadTelling:
    def __init__(
        self,
        view: ProjectView,
        conversation: ConversationState,
        hit: Hit[Thread],
        query: Query | None,
    ) -> None:
        self.hit, self.weight, self.standing = hit, 1, Standing()
        self.sequels: list[notes.NoteTelling | ThreadTelling] = []

        own = Thread(turns=[turn for turn in hit.item.turns if not conversation.holds(turn)])
        self._writer = conclusions.Writer(
            view.ready_stores()[0], own, query, hit.nearness, conversation.has_seen
        )
        self.corrections = self._writer.corrections
        # What it is known by; and, once it has a text, how a conversation remembers being told that.
        self.gist = self._writer.gist | set(map(notes.key_of, self.corrections)) or {
            f"told:{hit.id}"
        }
        self.keys: list[str] = []

    @property
    def title(self) -> str:
        return self._writer.subject or next((each.title for each in self.corrections), "")

    @property
    def account(self) -> str:
        return self.standing.account

    @property
    def is_empty(self) -> bool:
        return self._writer.is_empty

    def judge(self, freshness: Freshness) -> Standing:
        self.standing = self._writer.standing(freshness)
        return self.standing

    @cached_property
    def least(self) -> int:
        return self._writer.least(self.standing)

    def text(self, room: int) -> str:
        told = self._writer.within(room, self.standing)
        self.keys = [f"told:{self.hit.id}", *self.gist, *(each.key for each in told.said)]
        return told.text()

    def substance(self) -> tuple[str, Sequence[str]]:
        """What it says, and the files that it changed."""
        told = self._writer.within(_COMPARED_UNITS, Standing())
        return " ".join(
            [told.subject, told.summary, *(each.text for each in told.said)]
        ), told.files
