"""Noticing, cheaply enough for a hook, what git, the original Somtum or another device has left."""

import os

from somtum.core import home, pauses
from somtum.core.project import id_of, read_git_file
from somtum.store import catalog
from somtum.store.workspace import ProjectView, Workspace, database_of

# Up to these sizes, a hook does the work itself.
_MIGRATED_AT_ONCE, _MERGED_AT_ONCE = 600_000, 200_000
_COMMITS_AT_ONCE, _GIT_SECONDS = 40, 0.5


def has_history(view: ProjectView) -> bool:
    return bool(view.project.git_dir) and view.project.has_its_own_id


def reads_commits(view: ProjectView) -> bool:
    from somtum.core import globs

    settings = view.settings
    is_on = settings.git_enabled and settings.journal_enabled and settings.capture_enabled
    is_excluded = globs.matches(view.project.root, settings.capture_exclude)
    return is_on and not (is_excluded or pauses.is_paused(view.project))


def commit_settings(view: ProjectView) -> str:
    """Stands for the settings that decide what is kept of a commit."""
    settings = view.settings
    deciding = settings.git_enabled, settings.capture_exclude, settings.privacy_redact_patterns
    return id_of(repr(deciding))


def _head(view: ProjectView) -> str:
    from somtum.core.git.repository import Repository

    repository = Repository(view.project)
    # Only git itself reads that format, so there the worker alone follows HEAD.
    head = None if repository.has_reftable else repository.position()[1]
    return f"{head} {commit_settings(view)}"


def _head_file(view: ProjectView) -> str:
    return view.project.path("git_answers", f"head_{id_of(view.project.root)}")


def note_head(view: ProjectView) -> None:
    if has_head_moved(view):
        home.write(_head_file(view), _head(view))


def has_head_moved(view: ProjectView) -> bool:
    """Since this checkout's commits were last read, or their settings have changed."""
    return has_history(view) and read_git_file(_head_file(view)) != _head(view)


def _read_new_commits(view: ProjectView) -> None:
    """A pull may have brought a revert of what is about to be told."""
    from contextlib import closing, suppress

    from somtum.app.ingest import git_history
    from somtum.core import job_queue
    from somtum.core.errors import StorageError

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
        if view.ready_store() and has_head_moved(view):
            _read_new_commits(view)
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
