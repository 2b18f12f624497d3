"""How a command, a tool call, a request or a library call opens its project."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager

from somtum.app.ingest import git_history, git_position
from somtum.app.runtime import embeddings, lifecycle, pending_upkeep
from somtum.app.worker import runner as worker
from somtum.core.errors import BusyError, DamagedStoreError, StorageError
from somtum.core.project import Project
from somtum.core.records.memory import GLOBAL_ID
from somtum.core.state import job_queue
from somtum.store import activity_log, catalog, change_log, hidden_log, metadata, purge
from somtum.store.database import Store
from somtum.store.journal import expiry
from somtum.store.markdown import copies
from somtum.store.workspace import ProjectView, Workspace

__all__ = ["ProjectView", "Store", "Workspace", "reading", "writing"]
# So many of the newest are read before a command runs, and the rest by the worker.
_COMMITS = 300


@contextmanager
def writing(project: Project) -> Iterator[Workspace]:
    """Runs maintenance and captures the turn that has just ended. New text is embedded later."""
    with lifecycle.open_for_writing(project) as workspace:
        before = _latest_changes(workspace)
        lifecycle.run_maintenance(workspace)
        worker.run_waiting_captures(workspace)
        has_moved = git_position.has_head_moved(workspace)
        has_more = has_moved and git_history.follow(workspace, _COMMITS)
        yield workspace
        if _latest_changes(workspace) != before and embeddings.queue_missing(workspace):
            has_more = True
        if has_more:
            job_queue.start_worker()


@contextmanager
def reading(project: Project) -> Iterator[Workspace]:
    """It writes first only if what it shows would otherwise be out of date."""
    if _is_outside_any_project(project):
        with lifecycle.open_empty(project) as workspace:
            yield workspace
        return
    failure = ""
    if _is_maintenance_due(project):
        try:
            with writing(project):
                pass
        except (BusyError, DamagedStoreError):
            raise
        except (StorageError, OSError) as error:
            # On a full disk, what is stored must still be readable.
            failure = f"This may be out of date, since nothing could be written: {error}"
    with lifecycle.open_for_reading(project) as workspace:
        if failure:
            workspace.settings.warnings.append(failure)
        yield workspace


def _latest_changes(workspace: Workspace) -> list[int]:
    return [metadata.JOURNAL_SEQ.get(workspace.store), *map(change_log.latest, workspace.stores)]


def _is_outside_any_project(project: Project) -> bool:
    """A folder without git becomes a project when something is stored for it, not when it is read."""
    if project.git_dir or project.id == GLOBAL_ID or os.path.isdir(project.path()):
        return False
    with closing(ProjectView(project)) as view:
        return not (pending_upkeep.outdated_stores(view) or job_queue.waiting_for(project))


def _is_maintenance_due(project: Project) -> bool:
    with closing(ProjectView(project)) as view:
        store = view.ready_store()
        return bool(
            not store
            or pending_upkeep.outdated_stores(view)
            or pending_upkeep.unread_mail(view)
            or git_position.has_head_moved(view)
            or (project.has_its_own_id and not catalog.is_described(project))
            or activity_log.has_entries(store.folder)
            or job_queue.waiting_for(project)
            or expiry.is_due(store, view.settings.journal_keep_days)
            or not all(map(copies.are_current, view.ready_stores()))
            or not hidden_log.is_current(store)
            or not all(map(purge.is_scrubbed, view.ready_stores()))
        )
