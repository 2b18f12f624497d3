"""Erasing for good: purging, and resetting a project."""

import os
import shutil

from somtum.app import forgetting
from somtum.core import home
from somtum.core.journal import Passage, Thread
from somtum.core.memory import Memory
from somtum.core.project import Project
from somtum.store import catalog, memory_reader, purge
from somtum.store.database import Store
from somtum.store.journal import journal_writer, turns
from somtum.store.memory_reader import Filter
from somtum.store.workspace import Workspace
from somtum.transfer.remotes import git_clone


def _with_plain_capture(store: Store, memory: Memory) -> list[str]:
    """A distilled note and the plain memory of the same turn go together."""
    at = memory.created_at
    same_turn = list(
        memory_reader.newest(store, Filter("all", session_id=memory.session_id, since=at, until=at))
    )
    notes = {each.id for each in same_turn if each.source == "distilled"}
    own_notes = notes & {memory.id, memory.superseded_by}
    replaced = {each.id for each in same_turn if own_notes and each.superseded_by in notes}
    return sorted({memory.id, *own_notes, *replaced})


def purge_one(workspace: Workspace, item: forgetting.Item) -> None:
    store = workspace.store
    if isinstance(item, Memory):
        store = workspace.store_of(item)
        ids = _with_plain_capture(store, item)
    elif isinstance(item, Passage):
        quoting = forgetting.memories_quoting(store, item)
        ids = [
            item.id,
            *(each for memory in quoting for each in _with_plain_capture(store, memory)),
        ]
    elif isinstance(item, Thread):
        ids = [turn.id for turn in item.turns]
        ids += [memory.id for memory in forgetting.memories_of(store, item)]
    else:
        # The turns' own ids cover a fork of the conversation, and the marker what is still unread.
        ids = [turn.id for turn in turns.of_conversation(store, item.id)]
        ids += [
            memory.id for memory in memory_reader.newest(store, Filter("all", session_id=item.id))
        ]
        ids.append(journal_writer.purge_marker(item.id, home.now()))
    purge.purge(store, ids)


def erase_traces(workspace: Workspace) -> list[str]:
    """Finish a purge, and say where its text may yet be."""
    cautions = []
    for store in workspace.stores:
        purge.scrub(store)
        if not purge.is_scrubbed(store):
            cautions.append(
                f"Another program is reading {store.path}, so the text leaves that file only at a later command."
            )
        if os.path.isdir(aside := os.path.join(store.folder, "damaged")):
            cautions.append(
                f"A damaged database in {aside} may still hold the text. Remove that folder."
            )
    git_clone.remove_leftovers(workspace.project)
    if git_clone.was_used(workspace.project):
        cautions.append(
            "What was synced to a git remote stays in its history, and in every clone of it. To drop "
            "that history, sync every device, then delete the project's somtum-sync/ branch there."
        )
    return cautions


def purge_forgotten(workspace: Workspace, before: int, dry_run: bool = False) -> int:
    """Returns the number of memories. Forgotten turns and passages go too."""
    total = 0
    for store in workspace.stores:
        memory_ids, others = purge.forgotten_before(store, before)
        total += len(memory_ids)
        if (memory_ids or others) and not dry_run:
            purge.purge(store, memory_ids + others)
    return total


def reset(project: Project) -> None:
    """Remove all that is stored for a project, under its former ids too. Settings and pauses stay."""
    for store_id in (project.id, *catalog.former_stores(project)):
        _remove_files(project.replace(id=store_id))


def _remove_files(project: Project) -> None:
    for name in home.names_in(project.path()):
        if os.path.isdir(project.path(name)):
            shutil.rmtree(project.path(name))
        elif name not in ("config.json", "pauses.json"):
            home.remove(project.path(name))
    for folder in ("session", "warmstart", "queue"):
        for name in home.names_in(home.path(folder)):
            if f"_{project.id}" in name:
                home.remove(home.path(folder, name))
