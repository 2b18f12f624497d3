"""One hook call: what its handler is given, and the record of what it injects."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from somtum.core import home
from somtum.core.records.hook_event import Event, Reply
from somtum.core.state import warm_start_files
from somtum.core.text import strings
from somtum.recall.conversation_state import ConversationState, Source
from somtum.store import activity_log
from somtum.store.workspace import ProjectView

if TYPE_CHECKING:
    from somtum.agents.protocol import Agent
    from somtum.recall.prompt_recall import MeaningSource
    from somtum.recall.recalled import Recalled

_TITLES_SHOWN = 3


class Call:
    """A trial writes nothing."""

    def __init__(
        self,
        agent: Agent,
        event: Event,
        view: ProjectView,
        meaning: MeaningSource,
        is_trial: bool = False,
    ) -> None:
        self.agent, self.event, self.view, self.meaning = agent, event, view, meaning
        self.project, self.settings = view.project, view.settings
        self.is_trial = is_trial
        # Each text of the reply. The dispatcher records them once the reply is made.
        self.sent: list[dict[str, Any]] = []

    @property
    def transcript_location(self) -> str:
        given = self.event.transcript
        return given and os.path.join(self.project.folder, os.path.expanduser(given))

    def conversation(self) -> ConversationState:
        return ConversationState(self.project, self.event.session_id, self.event.subagent_id)

    def record(self, occasion: str, context: str = "", **details: Any) -> None:
        if self.is_trial:
            return
        tokens = strings.estimate_tokens(context)
        activity_log.record(self.project.path(), occasion, self.event.session_id, tokens, **details)

    def note_sent(
        self,
        kind: str,
        text: str,
        sources: Sequence[Source] = (),
        *,
        subject: str = "",
        method: str = "",
        candidates: Sequence[dict[str, Any]] = (),
    ) -> None:
        """Nothing here is redacted, so all of it must come from stored text, never from the event."""
        now = home.now()
        self.sent.append(
            {
                "id": f"{now}-{len(self.sent)}-{os.urandom(3).hex()}",
                "at": now,
                "kind": kind,
                "agent": self.agent.name,
                "session_id": self.event.session_id,
                "is_for_prompt": bool(self.event.prompt),
                "subject": subject,
                "method": method,
                "text": text,
                "sources": list({each.id: each.fields() for each in sources}.values()),
                "candidates": list(candidates),
            }
        )

    def take_warm_start(self, conversation: ConversationState) -> str:
        if self.is_trial:
            return ""
        if context := warm_start_files.take(self.project.id, conversation.key):
            self.record("warm_start", context)
            # It quotes the conversation, of which nothing may be kept while capture is off.
            if self.settings.capture_enabled and not self.settings.privacy_problem:
                own = self.event.session_id
                source = Source(type="conversation", id=own, conversation=own)
                self.note_sent("warm_start", context, [source])
        return context

    def reply_with_past_work(self, context: str, listed: Sequence[Source]) -> Reply:
        if not context:
            self.note_sent("past_work", "", method="the timeline has nothing new to answer with")
            return Reply(outcome="injected 0: past work")
        self.record("past_work", context)
        self.note_sent("past_work", context, listed)
        message = (
            "Somtum recalled: past work (`somtum timeline`)"
            if self.settings.injection_show_budget
            else ""
        )
        return Reply(outcome="injected past work", context=context, message=message)

    def _record_recall(
        self, occasion: str, recalled: Recalled, subject: str, listed: Sequence[Source]
    ) -> None:
        candidates = recalled.explanation()
        # The words that matched could be from the private part.
        if not self.is_trial and "<private" in self.event.prompt.lower():
            candidates = [{**each, "matched": []} for each in candidates]
        origins = recalled.origins()
        self.note_sent(
            occasion,
            recalled.context,
            [*recalled.sources(), *listed],
            subject=subject,
            method=recalled.method,
            candidates=[each | origins[each["id"]] for each in candidates],
        )
        if not (candidates or occasion == "prompt"):
            self.record(occasion, recalled.context)
            return
        # Purging a global memory does not reach this project's database, so its words stay out.
        kept = [{**each, "matched": []} if each["global"] else each for each in candidates]
        self.record(
            occasion,
            recalled.context,
            method=recalled.method,
            candidates=kept,
            sent_id=self.sent[-1]["id"],
        )

    def reply_with(
        self, occasion: str, recalled: Recalled, subject: str = "", listed: Sequence[Source] = ()
    ) -> Reply:
        """`listed` is what the context names besides the recalled items."""
        if recalled.context or occasion == "prompt":
            self._record_recall(occasion, recalled, subject, listed)
        titles = [
            f"[{name}] {strings.shorten(strings.one_line(title), 60)}"
            if at < _TITLES_SHOWN
            else f"[{name}]"
            for at, (name, title) in enumerate(recalled.titles.items())
        ]
        message = ""
        if titles and self.settings.injection_show_budget:
            message = f"Somtum recalled: {' · '.join(titles)}"
        return Reply(
            outcome=f"injected {len(titles)}: {recalled.method}",
            context=recalled.context,
            message=message,
        )
