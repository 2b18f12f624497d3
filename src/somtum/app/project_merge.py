"""Finding the stores that belong to a project under other ids, and merging them in."""

from __future__ import annotations

import os

from somtum.core import home, notices, pauses
from somtum.core.errors import DamagedStoreError
from somtum.core.project import id_of
from somtum.store.catalog import described, former_ids, store_ids
from somtum.store.workspace import database_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from somtum.core.project import Project
    from somtum.store.workspace import Workspace

_MARKER = "somtum.json"
_SUBFOLDERS_TRIED = 5_000


def _marker(project: Project) -> dict[str, Any]:
    return home.read_state(os.path.join(project.common_dir, _MARKER)) if project.common_dir else {}


def strays(project: Project) -> list[str]:
    """Stores to merge in. Cheap enough for every hook."""
    if not project.has_its_own_id:
        return []
    former = former_ids(project)
    marker = _marker(project)
    # A checkout that still stands at its old place was copied, not moved.
    if marker.get("id", project.id) != project.id and not marker.get("remote"):
        old_root = str(marker.get("root"))
        if old_root == project.main_root or not os.path.exists(os.path.join(old_root, ".git")):
            former.append(id_of(old_root))
    stored = set(home.names_in(home.path("projects"))).intersection(former) - {project.id}
    return [name for name in sorted(stored) if os.path.exists(database_of(name))]


def remote_changed(project: Project) -> bool:
    marker = _marker(project)
    return bool(marker.get("remote")) and marker.get("id") != project.id


def _subfolder_strays(project: Project) -> list[str]:
    """The original opened a new store for each subfolder that it was started in."""
    unclaimed = {name for name in store_ids() if name != project.id and not described(name)}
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


def bring_up_to_date(workspace: Workspace) -> None:
    """Make or migrate the stores, index what others wrote to them, and merge in the strays."""
    for store in (workspace.store, workspace.global_store):
        store.index_foreign_writes()
    if workspace.project.has_its_own_id:
        _adopt(workspace)


def _take_in_damaged(project: Project, stray: str) -> None:
    """Its Markdown copies join the project's, where `doctor --fix` finds them."""
    import shutil

    aside = project.path("damaged", stray)
    shutil.move(home.path("projects", stray), aside)
    if os.path.isdir(copies := os.path.join(aside, "memories")):
        shutil.copytree(copies, project.path("memories"), dirs_exist_ok=True)
    notices.post(
        project,
        "stray",
        f"An earlier store of this project is damaged, and is in {aside}. Run: somtum doctor --fix",
    )


def _adopt(workspace: Workspace) -> None:
    """Merge in the project's strays, and record which store is now its own."""
    project = workspace.project
    description = {"name": project.name, "remote": project.address, "root": project.main_root}
    is_new = described(project.id) != description
    for stray in strays(project) + (_subfolder_strays(project) if is_new else []):
        try:
            merge(workspace, stray)
        except DamagedStoreError:
            _take_in_damaged(project, stray)
    if is_new:
        home.write_state(project.path("project.json"), description)
    marker = _marker(project)
    if remote_changed(project) and marker["id"] in store_ids():
        notices.post(
            project,
            "remote",
            f"This checkout's remote was {marker['remote']}, whose memories stay apart. "
            f"To bring them here: somtum projects merge {marker['id']}",
        )
    if project.common_dir and marker != (current := {"id": project.id, **description}):
        from contextlib import suppress

        with suppress(OSError):  # A read-only checkout works; only a move goes unnoticed.
            home.write_state(os.path.join(project.common_dir, _MARKER), current)


def merge(workspace: Workspace, source_id: str) -> None:
    """Move another store into this project's. Its database stays among the backups."""
    import shutil
    from contextlib import closing

    from somtum.core.config import writer
    from somtum.core.locks import locked
    from somtum.store import backups, database_merge
    from somtum.store.schema.migrations import open_store

    target = workspace.store
    with locked(home.path("projects", ".merge.lock"), workspace.patience):
        if not os.path.exists(database_of(source_id)):
            return
        # First, so that nothing is captured here without the other store's restrictions.
        writer.inherit(workspace.project, home.path("projects", source_id, "config.json"))
        pauses.inherit(workspace.project, workspace.project.replace(id=source_id))
        workspace.read_settings_again()
        with closing(
            open_store(database_of(source_id), source_id, workspace.redact, workspace.patience)
        ) as source:
            database_merge.absorb(target, source)
            backups.take(source, f"merged-{source_id}")
        for name in ("backups", "sync", "damaged", "drafts"):
            if os.path.isdir(kept := os.path.join(source.folder, name)):
                shutil.copytree(kept, workspace.project.path(name), dirs_exist_ok=True)
        shutil.rmtree(source.folder)
    notices.withdraw(workspace.project, "remote")
