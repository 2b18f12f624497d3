"""Working through the queue. A job that fails stays, is reported, and is tried at the next run."""

import os
import time
from contextlib import suppress

from somtum.app.runtime import embeddings, lifecycle
from somtum.app.worker import tasks
from somtum.core import home, log
from somtum.core.errors import BusyError, SomtumError
from somtum.core.locks import Lock
from somtum.core.project import Project, locate
from somtum.core.state import job_queue, jobs, notices
from somtum.store.workspace import Workspace

# A command first does the project's waiting captures itself, if they are this small.
_QUICK_BYTES = 16 * 2**20
_HANDOVER_SECONDS = 0.3


def _urgency(name: str) -> tuple[int, float]:
    rank = next(
        (at for at, task in enumerate(jobs.TASKS) if name.startswith(task)), len(jobs.TASKS)
    )
    return rank, -home.age(os.path.join(job_queue.folder(), name))


def _next_of(names: list[str], last: jobs.Job | None) -> str:
    """Embedding may go on for hours, so it takes turns with the less urgent jobs."""
    if isinstance(last, jobs.Embed):
        names = [name for name in names if not name.startswith(last.task)] or names
    return min(names, key=_urgency)


def _project_of(job: jobs.Job) -> Project:
    project = locate(job.folder)
    # The folder may have gone, or become another project's, since the job was queued.
    if project.id != job.project_id:
        return project.replace(id=job.project_id, located=False)
    return project


def _run(job: jobs.Job) -> bool:
    """False if the job failed."""
    project, started = _project_of(job), time.monotonic()
    try:
        with lifecycle.open_for_writing(project) as workspace:
            lifecycle.run_maintenance(workspace)
            outcome = tasks.run(workspace, job)
            tasks.queue_follow_ups(workspace, job)
            embeddings.queue_missing(workspace)
    except Exception as error:
        log.write("error", job.task, cause := log.describe(error), project.id)
        with suppress(OSError):
            message = f"Background work ({job.task}) failed and will be retried: {cause}"
            notices.post(project, job.task, message)
        return False
    notices.withdraw(project, job.task)
    if outcome:
        elapsed = (time.monotonic() - started) * 1000
        log.write(outcome.level, job.task, f"{outcome.message} ({elapsed:.0f} ms)", project.id)
    return True


def _take(name: str) -> str:
    """Rename a job's file, so that the same job can be queued again while it runs."""
    folder, taken = job_queue.folder(), name.removesuffix(job_queue.TAKEN) + job_queue.TAKEN
    with suppress(FileNotFoundError):
        home.replace(os.path.join(folder, name), os.path.join(folder, taken))
    return taken


def drain() -> None:
    failed: set[str] = set()
    job: jobs.Job | None = None

    def untried() -> list[str]:
        return [name for name in job_queue.waiting() if name not in failed]

    # Looking again after the lock is freed catches a job whose own worker found it held.
    while untried():
        try:
            with Lock(job_queue.worker_lock(), _HANDOVER_SECONDS):
                while names := untried():
                    job = job_queue.read(name := _take(_next_of(names, job)))
                    if job is None or _run(job):
                        home.remove(os.path.join(job_queue.folder(), name))
                    else:
                        failed.add(name)
        except BusyError:
            return


def run_waiting_captures(workspace: Workspace) -> None:
    """Let a command see the turn that has just ended. Capturing twice does no harm."""
    for name in sorted(job_queue.waiting_for(workspace.project), key=_urgency):
        job = job_queue.read(name)
        if isinstance(job, jobs.SkipTranscript | jobs.Capture):
            with suppress(OSError, SomtumError):
                if os.path.getsize(job.path) < _QUICK_BYTES:
                    tasks.run(workspace, job)
