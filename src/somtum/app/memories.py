"""What a user does to memories, through any interface."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from ulid import ULID

from somtum.capture import supersession
from somtum.core import anchors, home
from somtum.core.errors import InputError, NotFoundError
from somtum.core.git.repository import Repository
from somtum.core.memory import GLOBAL_ID, Memory, sanitized
from somtum.core.project import Project, below
from somtum.core.text.strings import well_formed
from somtum.recall.freshness import Freshness
from somtum.store import activity_log, memory_reader, memory_writer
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
        from_root = not os.path.exists(os.path.join(project.folder, file)) and os.path.exists(
            os.path.join(project.root, file)
        )
        paths.append(
            project.relative(os.path.join(project.root, file) if from_root else file) or file
        )
    return paths


def _anchors_now(project: Project, files: Sequence[str]) -> dict[str, Any] | None:
    inside = [file for file in files if project.relative(os.path.join(project.root, file))]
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
        project_id=GLOBAL_ID if scope == "global" else project.id,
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
    if scope != "global":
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
        supersession.apply(store, memory, repository.default_branch())
    return memory


def change(workspace: Workspace, memory: Memory, **changes: Any) -> Memory:
    store = workspace.store_of(memory)
    with store.writing():
        current = memory_reader.get(store, memory.id)
        if current is None:
            raise NotFoundError(memory.id)
        return memory_writer.update(store, current, **changes)


def edit(workspace: Workspace, memory: Memory, **wording: Any) -> Memory:
    """Change any of kind, title, body, files and tags. The old wording goes to the history."""
    edited = sanitized(memory.replace(**wording), workspace.redact)
    changes = memory_writer.wording(edited)
    if changes == memory_writer.wording(memory):
        return memory
    if memory.project_id != GLOBAL_ID and (edited.body, edited.files) != (
        memory.body,
        memory.files,
    ):
        changes["anchors"] = _anchors_now(workspace.project, edited.files)
    return change(workspace, memory, **changes, edited_at=home.now())


def vouch_for(workspace: Workspace, memory: Memory) -> Memory:
    """The memory holds for the code as it is now."""
    present = [
        file for file in memory.files if os.path.exists(os.path.join(workspace.project.root, file))
    ]
    return change(workspace, memory, anchors=_anchors_now(workspace.project, present) or {})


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
    """Earlier and rival texts, oldest first, numbered from 1."""
    present = memory_writer.digest(memory_writer.wording(memory))
    others = (
        each
        for each in memory_writer.history(workspace.store_of(memory), memory.id)
        if memory_writer.digest(each) != present
    )
    return [{"number": number, **version} for number, version in enumerate(others, 1)]


def bring_back(workspace: Workspace, memory: Memory, number: int) -> Memory:
    versions = history(workspace, memory)
    if not 0 < number <= len(versions):
        raise InputError(
            f"There is no text number {number}. `somtum history {memory.short_id}` lists them."
        )
    return edit(
        workspace, memory, **{name: versions[number - 1][name] for name in memory_writer.WORDING}
    )


def find_kept(workspace: Workspace, wanted: str) -> Memory | None:
    """As `find`, but None for one that is unknown or forgotten."""
    with suppress(NotFoundError):
        memory = find(workspace, wanted)
        return memory if memory.deleted_at is None else None
    return None


def cautions(workspace: Workspace, found: Iterable[Memory]) -> list[str]:
    """For each memory, why it may no longer hold here; "" if nothing suggests that."""
    freshness = Freshness(workspace.project, timeout=5)
    return [freshness.of(memory)[0] for memory in found]


def note_read(workspace: Workspace, found: Iterable[Memory]) -> None:
    """Record that the agent was given these, which sets their `last_confirmed_at`."""
    if ids := [memory.id for memory in found]:
        activity_log.record(workspace.project.path(), "read", "", ids=ids)


def original_vector(workspace: Workspace, memory: Memory) -> bytes:
    return (
        memory_reader.original_vector(workspace.store_of(memory), memory.id)
        if memory.embedding_bytes
        else b""
    )
