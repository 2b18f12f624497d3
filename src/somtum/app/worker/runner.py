"""Working through the queue. A job that fails stays, is reported, and is tried at the next run."""

import os
import time
from contextlib import suppress
from typing import Any

from somtum.app.lifecycle import embed_soon, opened
from somtum.app.worker.tasks import TASKS, follow_ups
from somtum.core import home, job_queue, notices
from somtum.core.errors import BusyError, SomtumError
from somtum.core.locks import locked
from somtum.core.project import Project, locate
from somtum.store.workspace import Workspace

# A command first does the project's waiting captures itself, if they are this small.
_QUICK_BYTES = 16 * 2**20
_HANDOVER_SECONDS = 0.3


def _in_order(names: list[str]) -> list[str]:
    return sorted(
        names,
        key=lambda name: (
            next((at for at, task in enumerate(TASKS) if name.startswith(task)), len(TASKS)),
            -home.age(os.path.join(job_queue.folder(), name)),
        ),
    )


def _project_of(job: dict[str, Any]) -> Project:
    project = locate(job["folder"])
    # The folder may have gone, or become another project's, since the job was queued.
    return (
        project
        if project.id == job["project_id"]
        else project.replace(id=job["project_id"], located=False)
    )


def _run(name: str) -> bool:
    """False if the job failed and is still there."""
    taken = os.path.join(job_queue.folder(), name.removesuffix(job_queue.TAKEN) + job_queue.TAKEN)
    with suppress(FileNotFoundError):
        # The same job may be queued again while this one runs.
        os.replace(os.path.join(job_queue.folder(), name), taken)
    job = home.read_state(taken)
    if job.get("task") in TASKS and "folder" in job:
        project, task, started = _project_of(job), job["task"], time.monotonic()
        try:
            with opened(project) as workspace:
                outcome = TASKS[task](workspace, job)
                follow_ups(workspace, job)
                embed_soon(workspace)
        except Exception as error:
            cause = error if isinstance(error, SomtumError | OSError) else type(error).__name__
            home.log(task, f"ERROR: {cause}")
            with suppress(OSError):
                notices.post(
                    project, task, f"Background work ({task}) failed and will be retried: {cause}"
                )
            return False
        notices.withdraw(project, task)
        if outcome:
            verdict = outcome if outcome.startswith("WARN") else f"ok — {outcome}"
            home.log(task, f"{verdict} ({(time.monotonic() - started) * 1000:.0f} ms)")
    home.remove(taken)
    return True


def drain() -> None:
    failed: set[str] = set()

    def untried() -> list[str]:
        return [name for name in job_queue.waiting() if name not in failed]

    # Looking again after the lock is freed catches a job whose own worker found it held.
    while untried():
        try:
            with locked(os.path.join(job_queue.folder(), ".worker.lock"), _HANDOVER_SECONDS):
                while names := _in_order(untried()):
                    if not _run(names[0]):
                        failed.add(names[0].removesuffix(job_queue.TAKEN) + job_queue.TAKEN)
        except BusyError:
            return


def catch_up(workspace: Workspace) -> None:
    """Let a command see the turn that has just ended. Capturing twice does no harm."""
    for name in _in_order(job_queue.waiting()):
        if name.startswith(
            (f"pass_over_{workspace.project.id}_", f"capture_{workspace.project.id}_")
        ):
            job = home.read_state(os.path.join(job_queue.folder(), name))
            with suppress(OSError, SomtumError):
                if "path" in job and os.path.getsize(job["path"]) < _QUICK_BYTES:
                    TASKS[job["task"]](workspace, job)
