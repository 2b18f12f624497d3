"""What a user does to memories, through any interface."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from ulid import ULID

from somtum.core import anchors, home
from somtum.core.errors import ConflictError, InputError, NotFoundError
from somtum.core.git.repository import Repository
from somtum.core.project import Project, below
from somtum.core.records import edit_merge
from somtum.core.records.memory import GLOBAL_ID, Memory, sanitized
from somtum.core.text.strings import well_formed
from somtum.recall.freshness import Freshness
from somtum.store import activity_log, memory_reader, memory_writer, metadata
from somtum.store.workspace import Workspace


def find(workspace: Workspace, wanted: str) -> Memory:
    """The project's or the global memory whose id is, or alone contains, `wanted`."""
    wanted = well_formed(wanted.strip())
    stores = workspace.stores
    for store in stores:
        if memory := memory_reader.get(store, wanted):
            return memory
    found = [memory for store in stores for memory in memory_reader.with_id_part(store, wanted, 6)]
    if not found or not wanted:
        raise NotFoundError(wanted)
    if len(found) > 1:
        choices = "".join(f"\n  {memory.id}  {memory.title}" for memory in found[:6])
        raise InputError(f"{wanted!r} is part of several ids. Give more of it:{choices}")
    return found[0]


def project_paths(project: Project, files: Iterable[str]) -> list[str]:
    """Paths as typed, from the current folder or else from the project's root."""
    paths = []
    for file in filter(None, files):
        here, in_root = os.path.join(project.folder, file), os.path.join(project.root, file)
        from_root = os.path.exists(in_root) and not os.path.exists(here)
        paths.append(project.relative(in_root if from_root else file) or file)
    return paths


def _inside(project: Project, files: Sequence[str]) -> list[str]:
    return [file for file in files if project.relative(os.path.join(project.root, file))]


def _anchors_now(project: Project, files: Sequence[str]) -> dict[str, Any] | None:
    inside = _inside(project, files)
    return {file: anchors.of_file(os.path.join(project.root, file)) for file in inside} or None


def remember(
    workspace: Workspace,
    body: str,
    *,
    title: str | None = None,
    kind: str = "other",
    files: Iterable[str] = (),
    tags: Iterable[str] = (),
    scope: str = "project",
    pinned: bool = False,
    source: str = "manual",
) -> Memory:
    project = workspace.project
    if scope not in ("project", "workspace", "global"):
        raise InputError(f"{scope!r} is not a scope. Choose from: project, workspace, global.")
    memory = Memory(
        id=str(ULID()),
        project_id=project.id if scope == "project" else GLOBAL_ID,
        kind=kind,
        title=title or "",
        body=body.strip(),
        files=project_paths(project, files),
        tags=list(tags),
        created_at=home.now(),
        scope=scope,
        pinned=pinned,
        source=source,
    )
    memory = sanitized(memory, workspace.redact)
    repository = Repository(project)
    if scope == "workspace":
        memory.folder = project.workspace
    elif scope == "project":
        branch, commit = repository.position()
        memory = memory.replace(
            folder=below(project.root, project.folder),
            git_branch=branch,
            git_commit=commit,
            git_before_first_commit=repository.has_no_commits_of_its_own(branch, commit),
            anchors=_anchors_now(project, memory.files),
        )
    store = workspace.store_of(memory)
    with store.writing():
        memory_writer.insert(store, memory)
    return memory


def _current(workspace: Workspace, memory: Memory) -> Memory:
    current = memory_reader.get(workspace.store_of(memory), memory.id)
    if current is None:
        raise NotFoundError(memory.id)
    return current


def change(workspace: Workspace, memory: Memory, **changes: Any) -> Memory:
    store = workspace.store_of(memory)
    with store.writing():
        return memory_writer.update(store, _current(workspace, memory), **changes)


def _anchors_after_edit(
    workspace: Workspace, current: Memory, files: Sequence[str]
) -> dict[str, Any] | None:
    """Renames are followed. A file that is gone keeps its anchor, or its lack of one if that was vouched for."""
    project, freshness = workspace.project, Freshness(workspace, timeout=60)
    found, inside = {}, _inside(project, files)
    for file in inside:
        path = freshness.path_now(file)
        if path or current.anchors is None or file not in current.files:
            found[file] = anchors.of_file(path or os.path.join(project.root, file))
        elif file in current.anchors:
            found[file] = current.anchors[file]
    return found if inside else None


def _reword(workspace: Workspace, current: Memory, edited: Memory) -> Memory:
    edited = sanitized(edited, workspace.redact)
    changes = memory_writer.wording(edited)
    if changes == memory_writer.wording(current):
        return current
    if (
        current.project_id != GLOBAL_ID
        and workspace.project.is_on_disk
        and (edited.body, edited.files) != (current.body, current.files)
    ):
        changes["anchors"] = _anchors_after_edit(workspace, current, edited.files)
    return change(workspace, current, **changes, edited_at=home.now())


def edit(workspace: Workspace, memory: Memory, **asked: Any) -> Memory:
    """Change any of kind, title, body, files and tags. The old wording goes to the history.

    `memory` is as the editor saw it. Changes made since then are kept, and one to the same
    field raises `EditConflictError`.
    """
    with workspace.store_of(memory).writing():
        current = _current(workspace, memory)
        return _reword(workspace, current, edit_merge.merge(memory, asked, current))


def version(memory: Memory) -> str:
    """A short name for the present wording, by which `as_of` finds it later."""
    return memory_writer.digest(memory_writer.wording(memory))[:8]


def as_of(workspace: Workspace, memory: Memory, wanted: str) -> Memory:
    """The memory with the wording that had this `version`."""
    earlier = (
        memory.replace(**{name: each[name] for name in memory_writer.WORDING})
        for each in memory_writer.history(workspace.store_of(memory), memory.id)
    )
    for candidate in (memory, *earlier):
        if version(candidate) == wanted:
            return candidate
    raise ConflictError(f"{memory.short_id} has no version {wanted!r}. Read it again.")


def vouch_for(workspace: Workspace, memory: Memory) -> Memory:
    """The memory holds for the code as it is now. A file that is gone is left without an anchor."""
    if not workspace.project.is_on_disk:
        raise InputError("The project's folder was not found, so its code cannot be checked.")
    freshness = Freshness(workspace, timeout=60)
    paths = {file: freshness.path_now(file) for file in _inside(workspace.project, memory.files)}
    present = {file: anchors.of_file(path) for file, path in paths.items() if path}
    with workspace.store.writing():
        metadata.vouched_at(memory.id).set(workspace.store, home.now())
    return change(workspace, memory, anchors=present)


def forget(workspace: Workspace, memory: Memory) -> bool:
    """False if it was forgotten already."""
    if memory.deleted_at is None:
        change(workspace, memory, deleted_at=home.now())
    return memory.deleted_at is None


def restore(workspace: Workspace, memory: Memory) -> Memory:
    return change(workspace, memory, deleted_at=None, superseded_by=None)


def pin(workspace: Workspace, memory: Memory, pinned: bool = True) -> Memory:
    if pinned and not memory.live:
        raise InputError(
            f"{memory.id} is forgotten or superseded. First: somtum restore {memory.short_id}"
        )
    return change(workspace, memory, pinned=pinned)


def share(workspace: Workspace, memory: Memory) -> Memory:
    if memory.project_id == GLOBAL_ID:
        raise InputError("A global memory belongs to no project, so it has no team to go to.")
    return change(workspace, memory, shared=True)


def history(workspace: Workspace, memory: Memory) -> list[dict[str, Any]]:
    """Earlier and rival wordings, oldest first, numbered from 1.

    `changes` says what the next edit did; for a rival, how the present wording differs.
    """
    present = following = memory_writer.wording(memory)
    found = []
    for each in reversed(memory_writer.history(workspace.store_of(memory), memory.id)):
        if changes := edit_merge.differences(each, present if each["rival"] else following):
            found.append({**each, "changes": changes})
        if not each["rival"]:
            following = each
    return [{"number": number, **each} for number, each in enumerate(reversed(found), 1)]


def bring_back(workspace: Workspace, memory: Memory, number: int) -> Memory:
    versions = history(workspace, memory)
    if not 0 < number <= len(versions):
        raise InputError(
            f"There is no text number {number}. `somtum history {memory.short_id}` lists them."
        )
    earlier = {name: versions[number - 1][name] for name in memory_writer.WORDING}
    with workspace.store_of(memory).writing():
        current = _current(workspace, memory)
        return _reword(workspace, current, current.replace(**earlier))


def find_kept(workspace: Workspace, wanted: str) -> Memory | None:
    """As `find`, but None for one that is unknown or forgotten."""
    with suppress(NotFoundError):
        memory = find(workspace, wanted)
        return memory if memory.deleted_at is None else None
    return None


def cautions(workspace: Workspace, found: Iterable[Memory]) -> list[str]:
    """For each memory, why it may no longer hold here; "" if nothing suggests that."""
    freshness = Freshness(workspace, timeout=5)
    return [freshness.of(memory).label for memory in found]


def note_read(workspace: Workspace, found: Iterable[Memory]) -> None:
    """Record that the agent was given these, which sets their `last_confirmed_at`."""
    if ids := [memory.id for memory in found]:
        activity_log.record(workspace.store.folder, "read", "", ids=ids)


def original_vector(workspace: Workspace, memory: Memory) -> bytes:
    if not memory.embedding_bytes:
        return b""
    return memory_reader.original_vector(workspace.store_of(memory), memory.id)
