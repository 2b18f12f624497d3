"""Opening a project for work, and leaving it in order. Every door but the hooks comes this way."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from somtum.app import project_merge
from somtum.core import home, job_queue
from somtum.core.errors import SomtumError
from somtum.core.project import Project, locate
from somtum.recall.embedding import model_files
from somtum.store import activity_log, catalog, purge
from somtum.store.database import explained
from somtum.store.index import vectors
from somtum.store.markdown import copies
from somtum.store.workspace import Workspace, database_of
from somtum.transfer.sync.progress import IDENTITY


def project_at(folder: str | os.PathLike[str] = ".") -> Project:
    if not os.path.isdir(folder):
        raise SomtumError(f"{os.fspath(folder)} is not a folder. Give the project's folder.")
    return locate(os.fspath(folder))


def project_by_id(project_id: str) -> Project:
    """A stored project, at its last known folder if that is still the same project."""
    root = catalog.described(project_id).get("root", "")
    if os.path.isdir(root) and (project := locate(root)).id == project_id:
        return project
    folder = home.path("projects", project_id)
    return Project(id=project_id, root=folder, folder=folder, located=False)


@contextmanager
def opened(project: Project) -> Iterator[Workspace]:
    try:
        with closing(Workspace(project)) as workspace:
            _prepare(workspace)
            yield workspace
            settle(workspace)
    except sqlite3.Error as error:
        raise explained(error, database_of(project.id)) from error


def _prepare(workspace: Workspace) -> None:
    project_merge.bring_up_to_date(workspace)
    if os.name == "posix" and os.stat(home.path()).st_mode & 0o077:
        os.chmod(home.path(), 0o700)
    if not os.path.exists(home.path("config.json")):
        home.write(home.path("config.json"), "{}\n")
    activity_log.file_away(workspace.store, workspace.global_store)
    tend_mailbox(workspace)


def tend_mailbox(workspace: Workspace) -> None:
    if os.path.exists(workspace.project.path(IDENTITY)):
        from somtum.transfer.sync.runner import tend_own_mailbox

        tend_own_mailbox(workspace)


def settle(workspace: Workspace, advance: Callable[[int], object] = bool) -> None:
    """Bring whatever follows the database up to date."""
    project = workspace.project
    tend_mailbox(workspace)
    name = catalog.described(project.id).get("name", project.id)
    copies.catch_up(workspace.store, name, advance)
    for store in workspace.existing_stores():
        purge.scrub(store)


def embed_soon(workspace: Workspace) -> bool:
    """Queue the making of any missing vectors. True if there is work for the worker."""
    model = model_files.at_hand(workspace.settings)
    stores = workspace.store, workspace.global_store
    if model and any(vectors.lacking(store, model.name, 1) for store in stores):
        job_queue.add(workspace.project, "embed")
        return True
    return False
