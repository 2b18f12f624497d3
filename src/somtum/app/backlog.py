"""Noticing, cheaply enough for a hook, what the original Somtum or another device has left."""

import os

from somtum.core import home
from somtum.store import catalog
from somtum.store.workspace import ProjectView, database_of

# Up to these sizes, a hook does the work itself.
_MIGRATED_AT_ONCE, _MERGED_AT_ONCE = 600_000, 200_000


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
        return
    from somtum.core import job_queue, jobs, notices

    is_small = sum(map(home.size, stores)) <= _MIGRATED_AT_ONCE and mail <= _MERGED_AT_ONCE
    # After a failure, trying again at once would only slow each prompt.
    has_failed = {jobs.Maintain.task, "mailbox"} & notices.current(view.project).keys()
    try:
        if is_small and not has_failed:
            from somtum.app import lifecycle

            view.close()
            with lifecycle.open_for_reading(view.project, view.timeout) as workspace:
                lifecycle.take_in(workspace)
            view.reload_settings()
    finally:
        job_queue.add(view.project, jobs.Maintain())
        job_queue.start_worker()
