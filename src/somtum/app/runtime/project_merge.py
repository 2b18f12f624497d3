"""Merging into a project the stores that it had under other ids."""

import os
import shutil
from contextlib import closing, suppress

from somtum.core import home
from somtum.core.config import writer as settings_writer
from somtum.core.errors import DamagedStoreError
from somtum.core.locks import Lock
from somtum.core.project import Project, id_of
from somtum.core.state import notices, pauses, state_files
from somtum.store import backups, catalog, database_merge
from somtum.store.schema.migrations import open_store
from somtum.store.workspace import Workspace, database_of

_SUBFOLDERS_TRIED = 5_000


def _subfolder_stores(project: Project) -> list[str]:
    """The original Somtum opened a new store for each subfolder that it was started in."""
    unclaimed = {name for name in catalog.store_ids() if not catalog.description_of(name).name}
    unclaimed.discard(project.id)
    found = []
    if unclaimed and project.git_dir:
        for tried, (folder, inner, files) in enumerate(os.walk(project.root)):
            if tried > _SUBFOLDERS_TRIED:
                break
            if folder != project.root and ".git" in inner + files:
                inner.clear()
            elif id_of(folder) in unclaimed:
                found.append(id_of(folder))
            inner[:] = [name for name in inner if name[0] != "." and name != "node_modules"]
    return found


def _set_damaged_store_aside(project: Project, store_id: str) -> None:
    """Its Markdown copies join the project's, where `doctor --fix` finds them."""
    aside = project.path("damaged", store_id)
    shutil.move(home.path("projects", store_id), aside)
    if os.path.isdir(copies := os.path.join(aside, "memories")):
        shutil.copytree(copies, project.path("memories"), dirs_exist_ok=True)
    notices.post(
        project,
        "stray",
        f"An earlier store of this project is damaged, and is in {aside}. Run: somtum doctor --fix",
    )


def merge_former_stores(workspace: Workspace) -> None:
    """Also records which store is now the project's own."""
    project = workspace.project
    if not project.has_its_own_id:
        return
    description = catalog.describe(project)
    is_new = catalog.description_of(project.id) != description
    for store_id in catalog.former_stores(project) + (_subfolder_stores(project) if is_new else []):
        try:
            merge(workspace, store_id)
        except DamagedStoreError:
            _set_damaged_store_aside(project, store_id)
    if is_new:
        catalog.save_description(project.id, description)
    marker = catalog.marker_of(project)
    if marker.remote and marker.id != project.id and marker.id in catalog.store_ids():
        notices.post(
            project,
            "remote",
            f"This checkout's remote was {marker.remote}, whose memories stay apart. "
            f"To bring them here: somtum projects merge {marker.id}",
        )
    current = catalog.Marker(id=project.id, **description.fields())
    if marker != current and (file := catalog.marker_file(project)):
        with suppress(OSError):  # A read-only checkout works; only a move goes unnoticed.
            state_files.write(file, current)


def merge(workspace: Workspace, source_id: str) -> None:
    """Move another store into this project's. Its database stays among the backups."""
    project = workspace.project
    with Lock(home.path("projects", ".merge.lock"), workspace.timeout):
        if not os.path.exists(path := database_of(source_id)):
            return
        # First, so that nothing is captured here without the other store's restrictions.
        settings_writer.inherit(project, home.path("projects", source_id, "config.json"))
        pauses.inherit(project, project.replace(id=source_id))
        workspace.reload_settings()
        with closing(open_store(path, source_id, workspace.redact, workspace.timeout)) as source:
            database_merge.absorb(workspace.store, source)
            backups.take(source, f"merged-{source_id}")
        for name in ("backups", "sync", "damaged", "drafts"):
            if os.path.isdir(kept := os.path.join(source.folder, name)):
                shutil.copytree(kept, project.path(name), dirs_exist_ok=True)
        shutil.rmtree(source.folder)
    notices.withdraw(project, "remote")
