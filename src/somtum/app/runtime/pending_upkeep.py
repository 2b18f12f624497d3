"""Noticing, cheaply enough for a hook, what git, the original Somtum or another device has left."""

import os

from somtum.app.ingest import git_position
from somtum.core import home
from somtum.store import catalog
from somtum.store.workspace import ProjectView, Workspace, database_of

# Up to these sizes, a hook does the work itself.
_MIGRATED_AT_ONCE, _MERGED_AT_ONCE = 600_000, 200_000
_COMMITS_AT_ONCE, _GIT_SECONDS = 40, 0.5


def _read_new_commits(view: ProjectView) -> None:
    """A pull may have brought a revert of what is about to be told."""
    from contextlib import closing, suppress

    from somtum.app.ingest import git_history
    from somtum.core.errors import StorageError
    from somtum.core.state import job_queue

    with (
        suppress(StorageError, OSError),
        closing(Workspace(view.project, view.timeout)) as workspace,
    ):
        if git_history.follow(workspace, _COMMITS_AT_ONCE, _GIT_SECONDS):
            job_queue.start_worker()


def outdated_stores(view: ProjectView) -> list[str]:
    """The databases that wait to be migrated, indexed or merged in."""
    paths = [store.path for store in view.existing_stores() if store.needs_update]
    return paths + [database_of(name) for name in catalog.former_stores(view.project)]


def unread_mail(view: ProjectView) -> int:
    """The bytes that other devices have left in the project's own mailbox."""
    if not os.path.isdir(view.project.path("sync")):
        return 0
    from somtum.transfer.sync import progress

    return progress.unread_bytes_at_home(view.project, view.ready_store(), view.settings)


def work_off(view: ProjectView) -> None:
    """Take a small backlog in at once, and leave the rest to the worker."""
    stores, mail = outdated_stores(view), unread_mail(view)
    if not (stores or mail):
        if view.ready_store() and git_position.has_head_moved(view):
            _read_new_commits(view)
        return
    from somtum.core.state import job_queue, jobs, notices

    is_small = sum(map(home.size, stores)) <= _MIGRATED_AT_ONCE and mail <= _MERGED_AT_ONCE
    # After a failure, trying again at once would only slow each prompt.
    has_failed = {jobs.Maintain.task, "mailbox"} & notices.current(view.project).keys()
    try:
        if is_small and not has_failed:
            from somtum.app.runtime import lifecycle

            view.close()
            with lifecycle.open_for_reading(view.project, view.timeout) as workspace:
                lifecycle.take_in(workspace)
            view.reload_settings()
    finally:
        job_queue.add(view.project, jobs.Maintain())
        job_queue.start_worker()
