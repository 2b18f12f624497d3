"""Distilling the queued turns on request."""

from dataclasses import dataclass

from somtum.capture.distill import accounts, runner
from somtum.core.errors import SettingsError
from somtum.core.progress import Advance, no_progress
from somtum.llm import backends, budget
from somtum.llm.calls import Caller
from somtum.store import distill_queue
from somtum.store.workspace import Workspace

_ANY_NUMBER_OF_ATTEMPTS = 2**62


@dataclass
class Estimate:
    turns: int
    backend: str
    most_tokens: int
    spent_today: int
    daily_cap: int


def estimate(workspace: Workspace, include_past: bool) -> Estimate:
    """`include_past` adds what was captured while distillation was off."""
    settings, store = workspace.settings, workspace.store
    if settings.extraction_backend == "none":
        raise SettingsError(
            "Distillation is off. It spends tokens; to turn it on: somtum config set extraction.backend auto"
        )
    caller, tokens = Caller(workspace, backends.chosen(settings)), 0
    queued = distill_queue.waiting(store, _ANY_NUMBER_OF_ATTEMPTS)
    queued += distill_queue.past(store) if include_past else []
    rest = list(accounts.of_memories(workspace, queued))
    while batch := runner.next_batch(caller, rest):
        tokens, rest = tokens + caller.most_cost(runner.request_for(batch)), rest[len(batch) :]
    cap = settings.extraction_daily_token_cap
    return Estimate(len(queued), caller.backend.name, tokens, budget.today(), cap)


def run(
    workspace: Workspace, include_past: bool, advance: Advance = no_progress
) -> runner.Progress:
    if include_past:
        distill_queue.add(workspace.store, distill_queue.past(workspace.store))
    progress, shown = runner.Progress(), 0
    while runner.one_batch(workspace, progress, _ANY_NUMBER_OF_ATTEMPTS, timeout=300):
        advance(progress.turns - shown)
        shown = progress.turns
    return progress
