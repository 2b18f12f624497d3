"""Listing the stores in the home, and the ids that a project's store may have."""

from __future__ import annotations

import os

from somtum.core import home
from somtum.core.project import id_of, split_remote
from somtum.store.workspace import database_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from somtum.core.project import Project


def described(project_id: str) -> dict[str, Any]:
    """A store's name, remote and folder. The original Somtum recorded none of them."""
    return home.read_state(home.path("projects", project_id, "project.json"))


def store_ids() -> list[str]:
    names = home.names_in(home.path("projects"))
    return [name for name in names if os.path.exists(database_of(name))]


def former_ids(project: Project) -> list[str]:
    """The ids that the original Somtum may have given this project."""
    spellings = {project.root, project.root + "/", project.main_root, project.folder}
    if project.remote:
        spellings.add(project.remote)
    if parts := project.remote and split_remote(project.remote):
        for host, repository in {parts, (parts[0].lower(), parts[1].lower())}:
            starts = (f"https://{host}/", f"http://{host}/", f"git@{host}:", f"ssh://git@{host}/")
            for start in starts:
                spellings.update(start + repository + end for end in ("", "/", ".git", ".git/"))
    return sorted({id_of(spelling) for spelling in spellings} - {project.id})
