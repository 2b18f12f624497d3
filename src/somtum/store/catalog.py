"""Listing the stores in the home, and finding those that a project had under other ids."""

import os

from somtum.core import home
from somtum.core.light_dataclass import Record
from somtum.core.project import Project, id_of, split_remote
from somtum.core.records.memory import GLOBAL_ID
from somtum.core.state import state_files
from somtum.store.connection import has_held_data
from somtum.store.workspace import database_of


class Description(Record):
    """Whose a store is. The original Somtum recorded nothing of this."""

    name: str = ""
    remote: str | None = None
    root: str = ""


class Marker(Description):
    """Kept in `.git`, to notice a checkout that was moved or given another remote."""

    id: str = ""


def _description_file(project_id: str) -> str:
    return home.path("projects", project_id, "project.json")


def description_of(project_id: str) -> Description:
    return state_files.read(_description_file(project_id), Description)


def save_description(project_id: str, description: Description) -> None:
    state_files.write(_description_file(project_id), description)


def is_described(project: Project) -> bool:
    """Whether the store's description and the checkout's marker are both up to date."""
    current = describe(project)
    is_marked = not project.common_dir or marker_of(project) == Marker(
        id=project.id, **current.fields()
    )
    return is_marked and description_of(project.id) == current


def describe(project: Project) -> Description:
    return Description(name=project.name, remote=project.address, root=project.main_root)


def marker_file(project: Project) -> str | None:
    return project.common_dir and os.path.join(project.common_dir, "somtum.json")


def marker_of(project: Project) -> Marker:
    file = marker_file(project)
    return state_files.read(file, Marker) if file else Marker()


def store_ids() -> list[str]:
    """Also those whose database has been lost."""
    names = (name for name in home.names_in(home.path("projects")) if name != GLOBAL_ID)
    files = {name: database_of(name) for name in names}
    return [name for name, file in files.items() if os.path.exists(file) or has_held_data(file)]


def last_used(project_id: str) -> float:
    """When a store's folder last changed, which it does whenever the store is opened."""
    return os.path.getmtime(home.path("projects", project_id))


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


def former_stores(project: Project) -> list[str]:
    """The ids of stores to merge into this project's. Cheap enough for every hook."""
    if not project.has_its_own_id:
        return []
    others = set(home.names_in(home.path("projects"))) - {project.id}
    if not others:
        return []
    former, marker = former_ids(project), marker_of(project)
    if marker.id not in ("", project.id) and not marker.remote:
        # A checkout that still stands at its old place was copied, not moved.
        was_copied = marker.root != project.main_root and os.path.exists(
            os.path.join(marker.root, ".git")
        )
        if not was_copied:
            former.append(id_of(marker.root))
    return [
        name for name in sorted(others.intersection(former)) if os.path.exists(database_of(name))
    ]
