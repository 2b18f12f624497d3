"""One hook call: what its handler is given, and the record of what it injects."""

from __future__ import annotations

from somtum.core import warm_start_files
from somtum.core.hook_event import Reply
from somtum.core.text import strings
from somtum.recall.conversation_state import ConversationState
from somtum.store import activity_log

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from somtum.agents.protocol import Agent
    from somtum.core.hook_event import Event
    from somtum.recall.embedding.vector_index import Meaning
    from somtum.recall.selection import Recalled
    from somtum.store.workspace import ProjectView

# Marks a conversation that was given its start, until it is compacted.
STARTED = "started"
_TITLES_SHOWN = 3


class Call:
    """`meaning` is set where the transport has a model loaded."""

    def __init__(
        self, agent: Agent, event: Event, view: ProjectView, meaning: Meaning | None
    ) -> None:
        self.agent, self.event, self.view, self.meaning = agent, event, view, meaning
        self.project, self.settings = view.project, view.settings

    def conversation(self) -> ConversationState:
        return ConversationState(self.project, self.event.session_id, self.event.subagent_id)

    def record(self, occasion: str, context: str = "", **details: Any) -> None:
        tokens = strings.estimate_tokens(context)
        activity_log.record(self.project.path(), occasion, self.event.session_id, tokens, **details)

    def take_warm_start(self, conversation: ConversationState) -> str:
        if context := warm_start_files.take(self.project.id, conversation.key):
            self.record("warm_start", context)
        return context

    def reply_with_past_work(self, context: str) -> Reply:
        if not context:
            return Reply(outcome="injected 0: past work")
        self.record("past_work", context)
        message = (
            "Somtum recalled: past work (`somtum timeline`)"
            if self.settings.injection_show_budget
            else ""
        )
        return Reply(outcome="injected past work", context=context, message=message)

    def reply_with(self, occasion: str, recalled: Recalled) -> Reply:
        if recalled.injected or (recalled.candidates and occasion == "prompt"):
            self.record(
                occasion,
                recalled.context,
                method=recalled.method,
                candidates=recalled.explanation(),
            )
        titles = [
            f"[{hit.short_id}] {strings.shorten(strings.one_line(hit.title), 60)}"
            for hit in recalled.injected
        ]
        message = ""
        if titles and self.settings.injection_show_budget:
            message = f"Somtum recalled: {' · '.join(titles[:_TITLES_SHOWN])}"
            if len(titles) > _TITLES_SHOWN:
                others = recalled.injected[_TITLES_SHOWN:]
                message += " · " + " ".join(f"[{hit.short_id}]" for hit in others)
        return Reply(
            outcome=f"injected {len(titles)}: {recalled.method}",
            context=recalled.context,
            message=message,
        )
