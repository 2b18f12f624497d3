"""Opening a project's stores, and the upkeep that goes with writing to them."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager

from somtum.app.runtime import project_merge
from somtum.core import home
from somtum.core.errors import InputError
from somtum.core.progress import Advance, no_progress
from somtum.core.project import Project, locate
from somtum.core.state import job_queue, jobs
from somtum.store import activity_log, brief_sources, catalog, hidden_log, markers, purge, stamp
from somtum.store.database import TIMEOUT, Store
from somtum.store.journal import expiry
from somtum.store.markdown import copies
from somtum.store.workspace import Workspace
from somtum.transfer.sync.progress import IDENTITY

_MOST_COPIED_AT_ONCE = 2_000


def project_at(folder: str | os.PathLike[str] = ".") -> Project:
    if not os.path.isdir(folder):
        raise InputError(f"{os.fspath(folder)} is not a folder. Give the project's folder.")
    return locate(os.fspath(folder))


def project_by_id(project_id: str) -> Project:
    """A stored project, at its last known folder if that is still the same project."""
    root = catalog.description_of(project_id).root
    if os.path.isdir(root) and (project := locate(root)).id == project_id:
        return project
    folder = home.path("projects", project_id)
    return Project(id=project_id, root=folder, folder=folder, located=False)


def open_for_reading(project: Project, timeout: float = TIMEOUT) -> closing[Workspace]:
    """Nothing follows when it closes."""
    return closing(Workspace(project, timeout))


@contextmanager
def open_empty(project: Project) -> Iterator[Workspace]:
    """The global store, beside an empty one that is thrown away when it closes."""
    from tempfile import TemporaryDirectory

    from somtum.store.schema.migrations import open_store

    with TemporaryDirectory(prefix="somtum-") as folder:
        empty = open_store(os.path.join(folder, "db.sqlite"), project.id, redact=str)
        with closing(Workspace(project, stand_in=empty)) as workspace:
            yield workspace


@contextmanager
def open_for_writing(project: Project) -> Iterator[Workspace]:
    """What was written is published when it closes."""
    with closing(Workspace(project)) as workspace:
        yield workspace
        publish(workspace)


def take_in(workspace: Workspace) -> None:
    """Index what other programs wrote, merge former stores, and read the project's own mailbox."""
    for store in workspace.stores:
        store.index_foreign_writes()
    project_merge.merge_former_stores(workspace)
    _sync_own_mailbox(workspace)


def run_maintenance(workspace: Workspace) -> None:
    """Everything that may have piled up since the stores were last written."""
    take_in(workspace)
    if os.name == "posix" and os.stat(home.path()).st_mode & 0o077:
        os.chmod(home.path(), 0o700)
    if not os.path.exists(home.path("config.json")):
        home.write(home.path("config.json"), "{}\n")
    activity_log.flush(workspace.store, workspace.global_store)
    if expiry.is_due(workspace.store, workspace.settings.journal_keep_days):
        expiry.run(workspace.store, workspace.settings.journal_keep_days)


def publish(workspace: Workspace, advance: Advance = no_progress) -> None:
    """Bring up to date what follows the database: the mailbox, the Markdown copies, a purge's scrub."""
    brief_sources.follow_hidden(workspace.store)
    if lost := brief_sources.without_a_source(workspace.store):
        purge.purge(workspace.store, list(map(markers.of_memory, lost)))
    _sync_own_mailbox(workspace)
    publish_store(workspace.store, advance)
    publish_store(workspace.global_store)
    if copies.are_owed(workspace.store):
        job_queue.add(workspace.project, jobs.WriteCopies())


def publish_import(workspace: Workspace, imported: int, advance: Advance = no_progress) -> None:
    """After a large import, the worker writes the new memories' Markdown copies."""
    store = workspace.store
    if imported > _MOST_COPIED_AT_ONCE:
        copies.update(store, name_of(store), advance, postpone_new=True)
    publish(workspace, advance)
    if copies.are_owed(store):
        job_queue.start_worker()


def publish_store(store: Store, advance: Advance = no_progress) -> None:
    copies.update(store, name_of(store), advance)
    hidden_log.update(store)
    stamp.update(store)
    purge.scrub(store)


def name_of(store: Store) -> str:
    return catalog.description_of(store.project_id).name or store.project_id


def _sync_own_mailbox(workspace: Workspace) -> None:
    if os.path.exists(workspace.project.path(IDENTITY)):
        from somtum.transfer.sync import runner

        runner.sync_own_mailbox(workspace)
