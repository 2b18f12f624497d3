"""Distilling the queued turns on request."""

from dataclasses import dataclass

from somtum.capture.distill import backends, budget, runner
from somtum.core.errors import SettingsError
from somtum.core.progress import Advance, no_progress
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
    backend, tokens = backends.chosen(settings), 0
    queued = rest = distill_queue.waiting(store, _ANY_NUMBER_OF_ATTEMPTS) + (
        distill_queue.past(store) if include_past else []
    )
    while batch := runner.next_batch(backend, settings, rest):
        tokens, rest = tokens + runner.most_cost(backend, batch), rest[len(batch) :]
    return Estimate(
        len(queued), backend.name, tokens, budget.today(), settings.extraction_daily_token_cap
    )


def run(
    workspace: Workspace, include_past: bool, advance: Advance = no_progress
) -> runner.Progress:
    if include_past:
        distill_queue.add_past(workspace.store)
    progress, shown = runner.Progress(), 0
    while runner.one_batch(workspace, progress, _ANY_NUMBER_OF_ATTEMPTS, timeout=300):
        advance(progress.turns - shown)
        shown = progress.turns
    return progress
