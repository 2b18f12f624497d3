"""Opening a project for work, and leaving it in order. Every door but the hooks comes this way."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from somtum import adoption, embedding, home, jobs
from somtum.errors import SomtumError
from somtum.project import Project, locate
from somtum.store import activity, copies, erasure, vectors
from somtum.store.database import explained
from somtum.sync.progress import IDENTITY
from somtum.workspace import Workspace, database_of


def project_at(folder: str | os.PathLike[str] = ".") -> Project:
    if not os.path.isdir(folder):
        raise SomtumError(f"{os.fspath(folder)} is not a folder. Give the project's folder.")
    return locate(os.fspath(folder))


def project_by_id(project_id: str) -> Project:
    """A stored project, at its last known folder if that is still the same project."""
    root = adoption.described(project_id).get("root", "")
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
    adoption.bring_up_to_date(workspace)
    if os.name == "posix" and os.stat(home.path()).st_mode & 0o077:
        os.chmod(home.path(), 0o700)
    if not os.path.exists(home.path("config.json")):
        home.write(home.path("config.json"), "{}\n")
    activity.file_away(workspace.store, workspace.global_store)
    tend_mailbox(workspace)


def tend_mailbox(workspace: Workspace) -> None:
    if os.path.exists(workspace.project.path(IDENTITY)):
        from somtum.sync.remotes import tend_own_mailbox

        tend_own_mailbox(workspace)


def settle(workspace: Workspace, advance: Callable[[int], object] = bool) -> None:
    """Bring whatever follows the database up to date."""
    project = workspace.project
    tend_mailbox(workspace)
    name = adoption.described(project.id).get("name", project.id)
    copies.catch_up(workspace.store, name, advance)
    for store in workspace.existing_stores():
        erasure.scrub(store)


def embed_soon(workspace: Workspace) -> bool:
    """Queue the making of any missing vectors. True if there is work for the worker."""
    model = embedding.at_hand(workspace.settings)
    stores = workspace.store, workspace.global_store
    if model and any(vectors.lacking(store, model.name, 1) for store in stores):
        jobs.add(workspace.project, "embed")
        return True
    return False
