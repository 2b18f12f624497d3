"""Sending queued turns to the model, a batch at a time, under the daily cap."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from somtum.capture.distill import backends, budget, prompt
from somtum.capture.distill.backends import Backend
from somtum.capture.distill.outcome import Answer, BackendError
from somtum.capture.distill.prompt import Note
from somtum.core import home, notices
from somtum.core.config.loader import Settings
from somtum.core.ids import derived_id
from somtum.core.locks import locked
from somtum.core.memory import Memory, sanitized
from somtum.core.text import strings
from somtum.store import activity_log, distill_queue, memory_reader, memory_writer
from somtum.store.distill_queue import Queued
from somtum.store.journal import journal_writer
from somtum.store.workspace import Workspace

# After this many unusable replies a turn waits for `somtum distill`, so it cannot burn tokens.
UNATTENDED_ATTEMPTS = 3
_BATCH_TOKENS = 6_000
_RETRIES_WHEN_BUSY = 2
_LONGEST_WAIT_SECONDS = 10
_TOPIC = "distillation"


@dataclass
class Progress:
    turns: int = 0
    notes: int = 0
    tokens: int = 0
    # Why the queue is not being worked on any further, unless it is empty.
    stopped: str = ""
    failed: bool = False


def most_cost(backend: Backend, turns: Sequence[Queued]) -> int:
    """What is set aside before a call."""
    return backend.requests * (backend.overhead + prompt.most_tokens(prompt.prompt(turns)))


def next_batch(backend: Backend, settings: Settings, queued: Sequence[Queued]) -> list[Queued]:
    batch = list(
        queued[: min(settings.extraction_max_observations_per_session, backend.batch_turns)]
    )
    while len(batch) > 1 and (
        strings.estimate_tokens(prompt.prompt(batch)) > _BATCH_TOKENS
        or prompt.reply_tokens(batch) > prompt.OUTPUT_TOKENS
    ):
        batch.pop()
    return batch


def _room(workspace: Workspace) -> int:
    return workspace.settings.extraction_daily_token_cap - budget.today()


def _call_patiently(backend: Backend, text: str, settings: Settings) -> Answer:
    """A busy server's refusal costs nothing, so it is waited out if the wait is short."""
    for _ in range(_RETRIES_WHEN_BUSY):
        try:
            return backend.call(text, settings)
        except BackendError as error:
            if error.retry_after is None or not 0 <= error.retry_after <= _LONGEST_WAIT_SECONDS:
                raise
            time.sleep(error.retry_after)
    return backend.call(text, settings)


def _call(
    workspace: Workspace, backend: Backend, batch: list[Queued], progress: Progress
) -> Answer:
    # Charged first and corrected after, so that a crash cannot hide what was spent.
    budget.add(cost := most_cost(backend, batch))
    tokens = cost
    try:
        # A pattern may have been added since the turn was queued.
        text = prompt.prompt([turn._replace(text=workspace.redact(turn.text)) for turn in batch])
        answer = _call_patiently(backend, text, workspace.settings)
        # A backend that counts nothing may also have ignored the limit on its reply.
        seen = backend.overhead + strings.estimate_tokens(text + answer.text)
        tokens = max(cost, seen) if answer.tokens is None else answer.tokens
    except BackendError as error:
        tokens = cost if error.tokens is None else error.tokens
        raise
    finally:
        budget.add(tokens - cost)
        progress.tokens += tokens
        if tokens:
            activity_log.add_to_ledger(workspace.store, "extraction", tokens, None, home.now())
    return answer


def _why_unusable(workspace: Workspace, answer: Answer) -> str:
    if answer.is_too_long:
        return "a turn, or the reply to it, is too long for the model"
    start = strings.shorten(workspace.redact(strings.one_line(answer.text)), 100)
    return f"the reply held no notes: {start!r}"


def _as_memory(note: Note, plain: Memory, number: int, workspace: Workspace) -> Memory:
    # Recall by error needs the line as it was seen.
    errors = [
        line
        for line in plain.body.split("\n")
        if line.startswith("Error: ") and line[7:] not in note.body
    ]
    memory = plain.replace(
        id=derived_id(plain.created_at, f"{plain.id} {plain.extent} {number}"),
        kind=note.kind,
        title=note.title,
        body="\n".join([note.body, *errors]),
        tags=[*plain.tags, *note.tags[:8]],
        source="distilled",
        **dict.fromkeys(("superseded_by", "revisions", "last_confirmed_at")),
        extent=0,
    )
    return sanitized(memory, workspace.redact)


def _keep(workspace: Workspace, batch: list[Queued], notes: list[Note], progress: Progress) -> None:
    store = workspace.store
    with store.writing():
        for number, turn in enumerate(batch, 1):
            plain = memory_reader.get(store, turn.id)
            if (
                not distill_queue.finish(store, turn)
                or not plain
                or plain.deleted_at
                or plain.edited_at
            ):
                continue
            progress.turns += 1
            # A note that names no turn is kept with the first, and replaces it only if it is alone.
            own = [note for note in notes if note.turn == number]
            unplaced = [note for note in notes if number == 1 and not 0 < note.turn <= len(batch)]
            made = [
                _as_memory(note, plain, at, workspace) for at, note in enumerate(own + unplaced)
            ]
            for memory in made:
                journal_writer.link_like(store, memory.id, plain.id)
            progress.notes += sum(memory_writer.insert(store, memory) for memory in made)
            if made and (own or len(batch) == 1) and not plain.pinned:
                thinner = memory_reader.get(store, plain.superseded_by or "")
                for older in [
                    plain,
                    *(
                        [thinner]
                        if thinner and thinner.source == "distilled" and not thinner.edited_at
                        else []
                    ),
                ]:
                    memory_writer.update(store, older, superseded_by=made[0].id)


def _distil(workspace: Workspace, queued: list[Queued], progress: Progress) -> None:
    backend, settings = backends.chosen(workspace.settings), workspace.settings
    batch = next_batch(backend, settings, queued)
    tries = 1 + min(settings.extraction_max_retries, 5)
    while tries:
        while batch and most_cost(backend, batch) > _room(workspace):
            batch.pop()
        if not batch:
            progress.stopped = (
                progress.stopped or "today's cap is reached (extraction.daily_token_cap)"
            )
            return
        answer = _call(workspace, backend, batch, progress)
        notes = prompt.notes_in(answer.text)
        if notes is None and answer.is_too_long and len(batch) > 1:
            del batch[len(batch) // 2 :]
            continue
        progress.failed = notes is None
        if notes is not None:
            progress.stopped = ""
            usable = [note for note in notes if workspace.redact(note.title).strip()]
            _keep(
                workspace,
                batch,
                usable[: settings.extraction_max_observations_per_session],
                progress,
            )
            return
        distill_queue.count_attempt(workspace.store, batch)
        progress.stopped = _why_unusable(workspace, answer)
        # The same request would be cut again.
        tries = 0 if answer.is_too_long else tries - 1


def one_batch(workspace: Workspace, progress: Progress, most_attempts: int, timeout: float) -> bool:
    """Whether there may be more to do."""
    with locked(home.path("queue", ".distill.lock"), timeout):
        if not (
            queued := distill_queue.waiting(workspace.store, most_attempts, backends.BATCH_TURNS)
        ):
            if not distill_queue.count_waiting(workspace.store):
                notices.withdraw(workspace.project, _TOPIC)
            return False
        try:
            _distil(workspace, queued, progress)
        except BackendError as error:
            progress.stopped, progress.failed = workspace.redact(str(error)), True
    if progress.stopped:
        waiting = strings.count(distill_queue.count_waiting(workspace.store), "turn")
        notices.post(
            workspace.project,
            _TOPIC,
            f"Distillation stopped: {progress.stopped}. Still queued: {waiting}; `somtum distill` tries again.",
        )
    return not progress.stopped
