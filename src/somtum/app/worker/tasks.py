"""What the worker does for each kind of job."""

import os
import time
from contextlib import suppress
from functools import singledispatch
from typing import Any, NamedTuple

from somtum.agents import registry
from somtum.agents.protocol import Transcript
from somtum.app.ingest import git_history, pipeline
from somtum.app.ingest.pipeline import Pipeline
from somtum.app.runtime import embeddings
from somtum.app.worker import priority
from somtum.core import home
from somtum.core.errors import BusyError, SomtumError, TranscriptError
from somtum.core.git.history import History
from somtum.core.project import id_of, is_id
from somtum.core.state import job_queue, jobs, notices
from somtum.core.text.strings import estimate_tokens
from somtum.journal import warm_start
from somtum.recall.cache.writer import TurnEnd
from somtum.store import backups, distill_queue, memory_reader, metadata, transcript_cursors
from somtum.store.markdown import copies
from somtum.store.workspace import Workspace

# After this many, the settings are read again.
_EMBEDDED_AT_ONCE = 1_000
_COMMITS_AT_ONCE = 100
_LATE_WRITE_MS = 5_000
_DAY = 86_400
# How long each kind of short-lived file is of use, in seconds.
_LIFETIMES = {"warmstart": {"": 1_800}, "session": {"win_": 30 * _DAY, "": _DAY}}


class Outcome(NamedTuple):
    """A few words for the log."""

    message: str
    level: str = "info"


def run(workspace: Workspace, job: jobs.Job) -> Outcome | None:
    try:
        return _run(job, workspace)
    except TranscriptError as error:
        # Trying again would not help.
        notices.post(workspace.project, pipeline.UNREADABLE, str(error))
        return Outcome(str(error), "warning")


def queue_follow_ups(workspace: Workspace, job: jobs.Job) -> None:
    """Queue what is due after a turn, and when a conversation starts, is compacted or ends."""
    if not isinstance(job, jobs.Capture | jobs.StartConversation):
        return
    git_history.follow(workspace, _COMMITS_AT_ONCE)
    if isinstance(job, jobs.Capture) and job.turn_end is not None:
        return
    project, settings = workspace.project, workspace.settings
    if settings.extraction_backend == "none":
        notices.withdraw(project, "distillation")
    elif job.account == job_queue.account():
        # A worker that another conversation started must not spend that one's key on this one.
        job_queue.add(project, jobs.Distill())
    if settings.sync_enabled and settings.sync_remote:
        job_queue.add(project, jobs.Sync())


def _open(path: str | None) -> Transcript | None:
    """None if it has gone, or is still empty."""
    is_there = path and any(agent.transcripts.size(path) for agent in registry.AGENTS)
    return registry.open_transcript(path) if path and is_there else None


def _capture(reading: Pipeline, transcript: Transcript, **options: Any) -> Outcome:
    captured = reading.capture(transcript, **options)
    reading.finish()
    return Outcome(str(captured))


_GONE = Outcome("the transcript is gone or empty", "warning")


@singledispatch
def _run(_job: jobs.Job, _workspace: Workspace) -> Outcome | None:
    """`Maintain` needs nothing more: maintenance runs before every job."""
    return None


def _wait_for_answer(job: jobs.Capture, workspace: Workspace) -> None:
    """Until the transcript ends with an unread answer, or the job is a few seconds old."""
    transcripts = registry.get(job.wait_for).transcripts
    read_to = transcript_cursors.get(workspace.store, os.path.realpath(job.path)).read_to
    while 0 <= home.now() - job.at < _LATE_WRITE_MS:
        if transcripts.size(job.path):
            # `doctor` sends every agent's hook a transcript in Claude Code's format.
            is_foreign = transcripts.open(job.path) is None
            if is_foreign or transcripts.ends_with_answer(job.path, read_to):
                return
        time.sleep(0.05)


@_run.register
def _capture_job(job: jobs.Capture, workspace: Workspace) -> Outcome:
    if job.inline:
        return _capture_inline(job, workspace)
    if job.wait_for:
        _wait_for_answer(job, workspace)
    agents = registry.AGENTS if is_id(job.session_id) else ()
    found = (agent.transcripts.of_conversation(job.session_id) for agent in agents)
    if not (transcript := _open(job.path or next(filter(None, found), None))):
        return _GONE
    turn_end = None if job.turn_end is None else TurnEnd(job.turn_end, job.at)
    return _capture(
        Pipeline(workspace, live=True), transcript, turn_end=turn_end, last_answer=job.answer
    )


def _capture_inline(job: jobs.Capture, workspace: Workspace) -> Outcome:
    path = workspace.project.path("inline", f"{id_of(job.inline)}.jsonl")
    home.write(path, job.inline)
    try:
        transcript = registry.open_transcript(path)
        return _capture(Pipeline(workspace), transcript, session_id=job.session_id)
    finally:
        home.remove(path)


@_run.register
def _skip(job: jobs.SkipTranscript, workspace: Workspace) -> None:
    if transcript := _open(job.path):
        Pipeline(workspace).skip(transcript, job.end)


@_run.register
def _save_warm_start(job: jobs.SaveWarmStart, workspace: Workspace) -> Outcome:
    if not (transcript := _open(job.path)):
        return _GONE
    warm_start.save(workspace, transcript, job.window)
    return Outcome("saved")


@_run.register
def _read_commits(_job: jobs.ReadCommits, workspace: Workspace) -> None:
    """It stops as soon as another job comes, and what is left is queued again."""
    git_history.follow(workspace, must_stop=job_queue.has_untried)


@_run.register
def _write_copies(_job: jobs.WriteCopies, workspace: Workspace) -> None:
    """A batch at a time, so that a capture never waits long behind it."""
    copies.write_owed(workspace.store)


@_run.register
def _embed(_job: jobs.Embed, workspace: Workspace) -> Outcome | None:
    """It stops as soon as another job comes, and what is left is queued again."""
    if embeddings.is_reindexing(workspace.project):
        return None
    if embeddings.has_backlog(workspace):
        priority.lower()

    def must_stop() -> bool:
        return job_queue.has_untried() or embeddings.is_reindexing(workspace.project)

    done = [
        embeddings.embed_missing(workspace, model, _EMBEDDED_AT_ONCE, must_stop=must_stop)
        for model in embeddings.installed_models(workspace)
    ]
    if not done:
        return None
    memories, passages = map(max, zip(*done, strict=True))
    return Outcome(f"embedded={memories} passages={passages}")


def _may_spend_tokens(job: jobs.Job, workspace: Workspace) -> bool:
    is_on = workspace.settings.extraction_backend != "none"
    return is_on and job.account == job_queue.account() and not workspace.settings.privacy_problem


@_run.register
def _distill(job: jobs.Distill, workspace: Workspace) -> Outcome | None:
    """One call at a time, so that a capture never waits long behind it."""
    from somtum.capture.distill import accounts, runner

    if not _may_spend_tokens(job, workspace):
        return None
    queued = distill_queue.waiting(workspace.store, runner.UNATTENDED_ATTEMPTS, 100)
    tokens = sum(estimate_tokens(each.text) for each in accounts.of_memories(workspace, queued))
    if not job.under_way and tokens < workspace.settings.extraction_min_new_tokens:
        job_queue.add(workspace.project, jobs.UpdateBrief())
        return None
    progress = runner.Progress()
    with suppress(BusyError):  # `somtum distill` is running.
        if runner.one_batch(workspace, progress, runner.UNATTENDED_ATTEMPTS, timeout=0):
            job_queue.add(workspace.project, jobs.Distill(under_way=True))
        elif not progress.stopped:
            job_queue.add(workspace.project, jobs.UpdateBrief())
    if progress.stopped:
        return Outcome(progress.stopped, "warning")
    if not progress.tokens:
        return None
    return Outcome(f"turns={progress.turns} notes={progress.notes} tokens={progress.tokens}")


@_run.register
def _update_brief(job: jobs.UpdateBrief, workspace: Workspace) -> Outcome | None:
    from somtum.brief import updating

    if not (_may_spend_tokens(job, workspace) and updating.is_due(workspace)):
        return None
    with suppress(BusyError):  # `somtum brief --update` is running.
        done = updating.run(workspace, timeout=0, must_stop=job_queue.has_untried)
        if done.is_interrupted:
            job_queue.add(workspace.project, jobs.UpdateBrief())
        return Outcome(
            done.stopped or f"tokens={done.tokens}", "warning" if done.stopped else "info"
        )
    return None


@_run.register
def _sync(_job: jobs.Sync, workspace: Workspace) -> Outcome:
    """A failure is tried again at the next start or exit, not after every turn."""
    from somtum.transfer.sync import runner

    try:
        done = runner.sync(workspace, runner.address_of(workspace), pull=True, push=True)[1]
    except SomtumError as error:
        problem = str(error)
    else:
        if not done.problems:
            return Outcome(f"sent={done.sent} received={done.received}")
        problem = done.problems[0]
    notices.post(workspace.project, "remote-sync", problem)
    return Outcome(problem, "warning")


def _remove_expired() -> None:
    for folder, lifetimes in _LIFETIMES.items():
        for name in home.names_in(home.path(folder)):
            lifetime = next(
                seconds for start, seconds in lifetimes.items() if name.startswith(start)
            )
            if home.age(home.path(folder, name)) > lifetime:
                home.remove(home.path(folder, name))


@_run.register
def _start_conversation(job: jobs.StartConversation, workspace: Workspace) -> None:
    """Tidy up, finish what a killed client left, and ask git ahead of the first prompt."""
    _remove_expired()
    store, reading = workspace.store, Pipeline(workspace)
    recent = transcript_cursors.read_since(store, home.now() - 7 * _DAY * 1000)
    for path in [*job.missed, *(path for path in recent if home.age(path) > 600)]:
        with suppress(TranscriptError):
            if (transcript := _open(path)) and pipeline.unread(store, transcript):
                reading.capture(transcript)
    reading.finish()
    for each in workspace.stores:
        if memory_reader.count(each):
            backups.take_due(each)
    if workspace.project.git_dir:
        history = History(workspace.project, timeout=20)
        history.moves  # noqa: B018
        history.lacks("", metadata.COMMIT_TIPS.get(store))
        for memory in memory_reader.one_for_each_branch(store):
            if not history.is_own(memory.git_branch) and history.is_unmerged(memory):
                history.was_abandoned(memory)
