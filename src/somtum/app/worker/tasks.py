"""What the worker can be asked to do. Each task returns a few words for the log, if any."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Any

from somtum.agents import transcripts
from somtum.app.ingest import pipeline
from somtum.capture.turn_context import Setting
from somtum.core import home, job_queue, notices
from somtum.core.errors import BusyError, NotATranscriptError, SomtumError
from somtum.core.project import id_of
from somtum.core.text.strings import estimate_tokens
from somtum.journal import warm_start
from somtum.recall.cache import writer
from somtum.recall.embedding import model_files
from somtum.recall.freshness import Freshness
from somtum.store import backups, distill_queue, memory_reader, transcript_cursors
from somtum.store.workspace import Workspace

if TYPE_CHECKING:
    from somtum.recall.embedding.onnx_model import Model

Job = dict[str, Any]

_EMBEDDED_AT_ONCE = 200
_DAY = 86_400
# How long each kind of short-lived file is of use, in seconds.
_LIFETIMES = {"warmstart": {"": 1_800}, "session": {"win_": 30 * _DAY, "": _DAY}}


def _capture_inline(workspace: Workspace, job: Job) -> str:
    path = workspace.project.path("inline", f"{id_of(job['inline'])}.jsonl")
    home.write(path, job["inline"])
    try:
        return str(pipeline.capture_file(Setting(workspace), path, session_id=job["session_id"]))
    finally:
        home.remove(path)


def capture(workspace: Workspace, job: Job) -> str:
    if "inline" in job:
        return _capture_inline(workspace, job)
    path = job.get("path") or transcripts.of_session(job["session_id"])
    if not path or not os.path.isfile(path):
        return "WARN: the transcript is gone"
    setting, answer = Setting(workspace, live=True), job.get("answer", "")
    try:
        captured = pipeline.capture_file(setting, path, last_answer=answer)
    except NotATranscriptError as error:
        return f"WARN: {error}"  # Trying again would not help.
    cached = "turn_end" in job and writer.fill(setting, path, job["turn_end"], answer, job["at"])
    return f"{captured} cached={cached:d}"


def save_warm_start(workspace: Workspace, job: Job) -> str:
    return f"saved={os.path.isfile(job['path']) and warm_start.save(workspace, job['path'], job['window']):d}"


def distill(workspace: Workspace, job: Job) -> str:
    """One call at a time, so that a capture never waits long behind it."""
    from somtum.capture.distill import runner

    if job.get("account") != job_queue.account() or workspace.settings.unread_privacy:
        return ""
    queued = distill_queue.waiting(workspace.store, runner.UNATTENDED_ATTEMPTS, 100)
    enough = workspace.settings["extraction.min_new_tokens"] * ("under_way" not in job)
    if (
        workspace.settings["extraction.backend"] == "none"
        or sum(estimate_tokens(turn.text) for turn in queued) < enough
    ):
        return ""
    progress = runner.Progress()
    with suppress(BusyError):  # `somtum distill` is at it.
        if runner.one_batch(workspace, progress, runner.UNATTENDED_ATTEMPTS, patience=0):
            job_queue.add(workspace.project, "distill", under_way=True)
    if progress.stopped:
        return f"WARN: {progress.stopped}"
    return f"turns={progress.turns} notes={progress.notes} tokens={progress.tokens}" * bool(
        progress.tokens
    )


def follow_ups(workspace: Workspace, job: Job) -> None:
    """Queue what is due when a conversation starts, is compacted or ends."""
    if job["task"] == "start" or (job["task"] == "capture" and "turn_end" not in job):
        if workspace.settings["extraction.backend"] == "none":
            notices.withdraw(workspace.project, "distillation")
        elif job.get("account") == job_queue.account():
            # A worker that another window started must not spend that window's key on this one.
            job_queue.add(workspace.project, "distill")
        if workspace.settings["sync.enabled"] and workspace.settings["sync.remote"]:
            job_queue.add(workspace.project, "sync")


def sync(workspace: Workspace, _job: Job) -> str:
    """A failure is tried again at the next start or exit, not after every turn."""
    from somtum.transfer.sync import runner

    try:
        done = runner.sync(workspace, runner.address_of(workspace), pull=True, push=True)[1]
    except SomtumError as error:
        problem = str(error)
    else:
        if not done.problems:
            return f"sent={done.sent} received={done.received}"
        problem = done.problems[0]
    notices.post(workspace.project, "remote-sync", problem)
    return f"WARN: {problem}"


def pass_over(workspace: Workspace, job: Job) -> str:
    if os.path.isfile(job["path"]):
        pipeline.pass_over(workspace, job["path"], job["end"])
    return ""


def prepare(_workspace: Workspace, _job: Job) -> str:
    """Opening the project has already migrated and merged its stores."""
    return ""


def _remove_expired() -> None:
    for folder, lifetimes in _LIFETIMES.items():
        for name in home.names_in(home.path(folder)):
            lifetime = next(
                seconds for start, seconds in lifetimes.items() if name.startswith(start)
            )
            if home.age(home.path(folder, name)) > lifetime:
                home.remove(home.path(folder, name))


def start(workspace: Workspace, job: Job) -> str:
    """At a conversation's start: tidy, finish what a killed client left, and ask git ahead."""
    _remove_expired()
    setting = Setting(workspace)
    for path in filter(os.path.isfile, job.get("missed", ())):
        pipeline.capture_file(setting, path)
    for path in transcript_cursors.lately_read(workspace.store, home.now() - 7 * _DAY * 1000):
        if os.path.isfile(path) and home.age(path) > 600 and pipeline.unread_bytes(workspace, path):
            pipeline.capture_file(setting, path)
    for store in (workspace.store, workspace.global_store):
        if memory_reader.count(store):
            backups.take_weekly(store)
    if workspace.project.git_dir:
        history = Freshness(workspace.project, patience=20).history
        history.moves  # noqa: B018
        for memory in memory_reader.one_for_each_branch(workspace.store):
            if not history.is_own(memory.git_branch):
                history.is_unmerged(memory)
    return ""


def embed(workspace: Workspace, _job: Job) -> str:
    """A batch at a time, so that a capture never waits long behind it."""
    if not (files := model_files.at_hand(workspace.settings)):
        return ""
    from somtum.recall.embedding.vector_index import embed_lacking

    stores = workspace.store, workspace.global_store
    done = sum(embed_lacking(store, _model(files), _EMBEDDED_AT_ONCE) for store in stores)
    return f"embedded={done}"


@cache
def _model(files: model_files.ModelFiles) -> "Model":
    from somtum.recall.embedding.onnx_model import Model

    return Model(files)


# In order of urgency.
TASKS: dict[str, Callable[[Workspace, Job], str]] = {
    "warm_start": save_warm_start,
    "pass_over": pass_over,
    "capture": capture,
    "prepare": prepare,
    "start": start,
    "embed": embed,
    "sync": sync,
    "distill": distill,
}
