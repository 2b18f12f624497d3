"""A project as a command or a library call works on it."""

from collections.abc import Iterator
from contextlib import contextmanager

from somtum import jobs
from somtum.opening import embed_soon, opened
from somtum.project import Project
from somtum.store import changes
from somtum.worker.queue import catch_up
from somtum.workspace import Workspace


@contextmanager
def working_on(project: Project) -> Iterator[Workspace]:
    """It shows the turn that has just ended, and what it writes gets its vectors later."""
    with opened(project) as workspace:
        stores = workspace.store, workspace.global_store
        before = [changes.latest(store) for store in stores]
        catch_up(workspace)
        yield workspace
        if [changes.latest(store) for store in stores] != before and embed_soon(workspace):
            jobs.start_worker()
