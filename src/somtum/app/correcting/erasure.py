"""Erasing for good: purging, and resetting a project."""

import os
import shutil
from collections.abc import Sequence

from somtum.app.correcting import forgetting
from somtum.core import home
from somtum.core.project import Project
from somtum.core.records.journal import JournalTurn, Passage, Thread
from somtum.core.records.memory import Memory
from somtum.core.records.memory_parts import CORRECTION
from somtum.core.records.withheld import Withheld
from somtum.store import catalog, lasting, markers, memory_reader, purge
from somtum.store.database import Store
from somtum.store.journal import derived, turns
from somtum.store.memory_reader import Filter
from somtum.store.workspace import Workspace
from somtum.transfer.remotes import git_clone


def _with_plain_capture(store: Store, memory: Memory) -> list[str]:
    """A distilled note and the plain memories of the same turns go together."""
    at = memory.created_at
    same_turn = list(
        memory_reader.newest(store, Filter("all", session_id=memory.session_id, since=at, until=at))
    )
    notes = {each.id for each in same_turn if each.source == "distilled"}
    own_notes = notes & {memory.id, memory.superseded_by}
    replaced = {each.id for each in same_turn if own_notes and each.superseded_by in notes}
    if memory.source == "distilled":
        replaced |= {each.id for each in memory_reader.superseded_by(store, memory.id)}
    elif len(derived.turns_of(store, memory)) < len(
        turns.of_memory(store, memory.superseded_by or "")
    ):
        return [memory.id]  # The note is of more turns. It goes by itself, and they stay.
    return sorted({memory.id, *own_notes, *replaced})


def _written_during(store: Store, its_turns: Sequence[JournalTurn]) -> list[Memory]:
    """The corrections that were typed into these turns, and the notes that the agent made of them."""
    said = forgetting.said_in(store, its_turns)
    own = forgetting.given_by(store, its_turns)
    successors = {each.superseded_by for each in said} | {each.superseded_by for each in own}
    found = [
        each
        for each in memory_reader.with_ids(store, list(filter(None, successors)))
        if CORRECTION in each.tags
    ]
    for turn in its_turns:
        during = Filter("all", session_id="manual", since=turn.created_at, until=turn.ended_at)
        if notes := [each for each in memory_reader.newest(store, during) if each.source == "mcp"]:
            withheld = Withheld(each.text for each in said if each.turn.id == turn.id)
            found += [each for each in notes if withheld.is_in(f"{each.title}. {each.body}")]
    return found


def markers_for(store: Store, item: forgetting.Item) -> list[str]:
    if isinstance(item, Memory):
        return _with_plain_capture(store, item)
    if isinstance(item, Passage):
        return [item.id]
    if isinstance(item, Thread):
        its_turns, own, more = item.turns, forgetting.memories_of(store, item), []
    else:
        its_turns = turns.of_conversation(store, item.id)
        own = list(memory_reader.newest(store, Filter("all", session_id=item.id)))
        # The turns' own markers cover a fork of the conversation, and this one what is still unread.
        more = [markers.of_conversation(item.id, home.now())]
    more += [each.id for each in forgetting.message_elsewhere(store, item)]
    keys = {turn.key for turn in its_turns}
    # A memory that other turns gave too would take those with it, so it is made again from them.
    only_here = [each for each in own if keys.issuperset(derived.turns_of(store, each))]
    ids = [each.id for each in (*only_here, *_written_during(store, its_turns))]
    return [*ids, *(markers.of_turn(turn.id) for turn in its_turns), *more]


def purge_one(workspace: Workspace, item: forgetting.Item) -> None:
    store = workspace.store_of(item) if isinstance(item, Memory) else workspace.store
    purge.purge(store, markers_for(store, item))


def erase_traces(workspace: Workspace) -> list[str]:
    """Finish a purge, and say where its text may yet be."""
    cautions = []
    for store in workspace.stores:
        purge.scrub(store)
        if not purge.is_scrubbed(store):
            cautions.append(
                f"Another program is reading {store.path}, so the text leaves that file only at a later command."
            )
    git_clone.remove_leftovers(workspace.project)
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
    """Remove all that is stored for a project, under its former ids too.

    Its settings stay, and so does the record of what was paused, kept out or purged.
    """
    every = [project.replace(id=each) for each in (project.id, *catalog.former_stores(project))]
    lasting.gather([each.path() for each in every])
    for each in every:
        _remove_files(each)


def _remove_files(project: Project) -> None:
    for name in home.names_in(project.path()):
        if os.path.isdir(project.path(name)):
            shutil.rmtree(project.path(name))
        elif name not in ("config.json", "pauses.json", *lasting.FILES):
            home.remove(project.path(name))
    for folder in ("session", "warmstart", "queue"):
        for name in home.names_in(home.path(folder)):
            if f"_{project.id}" in name:
                home.remove(home.path(folder, name))
