"""Sending queued threads to the model, a batch at a time, under the daily cap."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from somtum.capture.distill import accounts, prompt
from somtum.capture.distill.accounts import Account
from somtum.capture.distill.prompt import Note
from somtum.core.ids import derived_id
from somtum.core.records import memory_parts
from somtum.core.records.memory import Memory, sanitized
from somtum.core.state import notices
from somtum.core.text import strings
from somtum.llm import backends, calls
from somtum.llm.calls import Caller
from somtum.llm.outcome import BackendError
from somtum.llm.request import OUTPUT_TOKENS, Request
from somtum.store import distill_queue, memory_writer
from somtum.store.journal import journal_writer
from somtum.store.workspace import Workspace

# After this many unusable replies a thread waits for `somtum distill`, so it cannot burn tokens.
UNATTENDED_ATTEMPTS = 3
_BATCH_THREADS, _BATCH_TOKENS = 8, 8_000
_TOPIC = "distillation"


@dataclass
class Progress:
    turns: int = 0
    notes: int = 0
    tokens: int = 0
    # Why the queue is not being worked on any further, unless it is empty.
    stopped: str = ""
    failed: bool = False


def request_for(batch: Sequence[Account]) -> Request:
    return prompt.request([each.text for each in batch])


def next_batch(caller: Caller, queued: Sequence[Account]) -> list[Account]:
    # A small model mixes up the threads of a batch.
    most = 1 if caller.backend.is_local else _BATCH_THREADS
    allowed = caller.workspace.settings.extraction_max_observations_per_session
    batch = list(queued[: min(allowed, most)])
    while len(batch) > 1 and (
        request_for(batch).tokens > _BATCH_TOKENS
        or prompt.reply_tokens([each.text for each in batch]) > OUTPUT_TOKENS
    ):
        batch.pop()
    return batch


def _replaced_in(account: Account) -> list[Memory]:
    """A rule stays in the user's words, what they made their own stays, and a dead end keeps its own note."""
    own = {each.id for each in account.memories}
    found = [
        each
        for each in account.memories
        if not (each.deleted_at or each.edited_at or each.pinned)
        and each.superseded_by in (None, *own)
        if each.source == "distilled" or each.kind != "decision" or each.body.startswith("Asked: ")
    ]
    return [each for each in found if memory_parts.DEAD_END not in each.tags] or found


def _as_memory(note: Note, account: Account, plain: list[Memory]) -> Memory:
    # Recall by error needs each line as it was seen.
    errors = strings.distinct(
        line
        for each in plain
        for line in each.body.split("\n")
        if line.startswith("Error: ") and line[7:] not in note.body
    )
    last = plain[-1]
    return last.replace(
        id=derived_id(last.created_at, f"{last.id} {account.text}"),
        kind=note.kind,
        title=note.title,
        body="\n".join([note.body, *errors]),
        files=strings.distinct(file for each in plain for file in each.files),
        anchors={file: anchor for each in plain for file, anchor in (each.anchors or {}).items()}
        or None,
        tags=[
            *(tag for tag in last.tags if all(tag in each.tags for each in plain)),
            *note.tags[:8],
        ],
        source="distilled",
        **dict.fromkeys(("superseded_by", "revisions", "last_confirmed_at")),
        extent=0,
    )


def _keep(workspace: Workspace, account: Account, note: Note | None, progress: Progress) -> None:
    store = workspace.store
    now = accounts.of_memory(workspace, account.memories[0].id)
    if now and now.text != account.text:
        return  # It grew, or lost a passage, while the model had it.
    progress.turns += distill_queue.finish(store, account.memories)
    replaced = _replaced_in(now) if now else []
    plain = [each for each in replaced if each.source != "distilled"]
    note = note and note.model_copy(update={"body": workspace.redact(note.body)})
    if note and plain and workspace.redact(note.title).strip() and note.is_fit_for(account.text):
        memory = sanitized(_as_memory(note, account, plain), workspace.redact)
        if memory_writer.insert(store, memory):
            progress.notes += 1
            for turn in account.turns:
                journal_writer.link(store, turn, [memory.id])
            for older in replaced:
                memory_writer.update(store, older, superseded_by=memory.id)


def _distil(caller: Caller, batch: list[Account], progress: Progress) -> None:
    workspace = caller.workspace
    tries = 1 + min(workspace.settings.extraction_max_retries, 5)
    while tries:
        while batch and not caller.can_afford(request_for(batch)):
            batch.pop()
        if not batch:
            progress.stopped = progress.stopped or calls.CAP_REACHED
            return
        answer = caller.ask(request_for(batch))
        notes = prompt.notes_in(answer.text)
        if notes is None and (answer.is_too_long or answer.is_refused) and len(batch) > 1:
            del batch[len(batch) // 2 :]
            continue
        # A thread that is refused would be refused again, and keeps its plain memories.
        progress.failed = notes is None and not answer.is_refused
        if not progress.failed:
            progress.stopped = ""
            by_number = {note.thread if batch[1:] else 1: note for note in reversed(notes or [])}
            with workspace.store.writing():
                for number, account in enumerate(batch, 1):
                    _keep(workspace, account, by_number.get(number), progress)
            return
        distill_queue.count_attempt(
            workspace.store, (one for each in batch for one in each.memories)
        )
        progress.stopped = caller.why_unusable(answer, "notes")
        # The same request would be cut again.
        tries = 0 if answer.is_too_long else tries - 1


def one_batch(workspace: Workspace, progress: Progress, most_attempts: int, timeout: float) -> bool:
    """Whether there may be more to do."""
    with calls.exclusively(timeout):
        waiting = distill_queue.waiting(workspace.store, most_attempts, 20 * _BATCH_THREADS)
        if not (queued := list(islice(accounts.of_memories(workspace, waiting), _BATCH_THREADS))):
            if not distill_queue.count_waiting(workspace.store):
                notices.withdraw(workspace.project, _TOPIC)
            return False
        caller = None
        try:
            caller = Caller(workspace, backends.chosen(workspace.settings))
            _distil(caller, next_batch(caller, queued), progress)
        except BackendError as error:
            progress.stopped, progress.failed = workspace.redact(str(error)), True
        progress.tokens += caller.tokens if caller else 0
    if progress.stopped:
        left = strings.count(distill_queue.count_waiting(workspace.store), "turn")
        notices.post(
            workspace.project,
            _TOPIC,
            f"Distillation stopped: {progress.stopped}. Still queued: {left}; `somtum distill` tries again.",
        )
    return not progress.stopped
