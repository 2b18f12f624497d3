"""A project as a command or a library call works on it."""

from collections.abc import Iterator
from contextlib import contextmanager

from somtum.app.lifecycle import embed_soon, opened
from somtum.app.worker.runner import catch_up
from somtum.core import job_queue
from somtum.core.project import Project
from somtum.store import change_log
from somtum.store.workspace import Workspace


@contextmanager
def working_on(project: Project) -> Iterator[Workspace]:
    """It shows the turn that has just ended, and what it writes gets its vectors later."""
    with opened(project) as workspace:
        stores = workspace.store, workspace.global_store
        before = [change_log.latest(store) for store in stores]
        catch_up(workspace)
        yield workspace
        if [change_log.latest(store) for store in stores] != before and embed_soon(workspace):
            job_queue.start_worker()
