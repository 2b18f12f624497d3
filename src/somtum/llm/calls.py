"""One call to a model, charged against the day's cap."""

import time
from dataclasses import dataclass

from somtum.core import home
from somtum.core.config.loader import Settings
from somtum.core.locks import Lock
from somtum.core.text import strings
from somtum.llm import budget
from somtum.llm.backends import Backend
from somtum.llm.outcome import Answer, BackendError
from somtum.llm.request import Request
from somtum.store import activity_log
from somtum.store.workspace import Workspace

CAP_REACHED = "today's cap is reached (extraction.daily_token_cap)"
_RETRIES_WHEN_BUSY, _LONGEST_WAIT_SECONDS = 2, 10


def exclusively(timeout: float) -> Lock:
    """Calls take turns, over all projects, so that two cannot both fit under the cap."""
    return Lock(home.path("queue", ".distill.lock"), timeout)


def _patiently(backend: Backend, request: Request, settings: Settings) -> Answer:
    """A busy server's refusal costs nothing, so it is waited out if the wait is short."""
    for _ in range(_RETRIES_WHEN_BUSY):
        try:
            return backend.call(request, settings)
        except BackendError as error:
            if error.retry_after is None or not 0 <= error.retry_after <= _LONGEST_WAIT_SECONDS:
                raise
            time.sleep(error.retry_after)
    return backend.call(request, settings)


@dataclass
class Caller:
    workspace: Workspace
    backend: Backend
    tokens: int = 0

    def most_cost(self, request: Request) -> int:
        """What is set aside before a call."""
        return self.backend.requests * (self.backend.overhead + request.most_tokens)

    def can_afford(self, request: Request) -> bool:
        cap = self.workspace.settings.extraction_daily_token_cap
        return self.most_cost(request) <= cap - budget.today()

    def ask(self, request: Request) -> Answer:
        # Charged first and corrected after, so that a crash cannot hide what was spent.
        budget.add(cost := self.most_cost(request))
        tokens = cost
        try:
            answer = _patiently(self.backend, request, self.workspace.settings)
            # A backend that counts nothing may also have ignored the limit on its reply.
            seen = self.backend.overhead + request.tokens + strings.estimate_tokens(answer.text)
            tokens = max(cost, seen) if answer.tokens is None else answer.tokens
        except BackendError as error:
            tokens = cost if error.tokens is None else error.tokens
            raise
        finally:
            budget.add(tokens - cost)
            self.tokens += tokens
            if tokens:
                activity_log.add_to_ledger(
                    self.workspace.store, "extraction", tokens, None, home.now()
                )
        return answer

    def why_unusable(self, answer: Answer, wanted: str) -> str:
        if answer.is_too_long:
            return "the text, or the reply to it, is too long for the model"
        start = strings.shorten(self.workspace.redact(strings.one_line(answer.text)), 100)
        return (
            "the model refused" if answer.is_refused else f"the reply held no {wanted}: {start!r}"
        )
