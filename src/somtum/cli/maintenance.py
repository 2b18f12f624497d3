"""Commands that look after the stores."""

from contextlib import closing
from typing import Annotated

import typer

from somtum.app import memories, project_merge
from somtum.app.lifecycle import project_at, project_by_id
from somtum.app.service import working_on
from somtum.cli import output
from somtum.cli.app import AsJson, Yes, command, group, here
from somtum.core.errors import SomtumError
from somtum.core.text import strings
from somtum.store import catalog, memory_reader
from somtum.store.connection import connect
from somtum.store.index import indexer, vectors
from somtum.store.markdown import copies
from somtum.store.workspace import Workspace, database_of

projects = group(
    "projects", "List the stores, or merge two.", "projects", invoke_without_command=True
)


@command("rebuild", "rebuild")
def rebuild(as_json: AsJson = False) -> None:
    """Make the Markdown copies and the search index again from the database."""
    with here() as workspace:
        project = workspace.project
        for store in (workspace.store, workspace.global_store):
            indexer.rebuild(store)
        copies.rebuild(workspace.store, project.name)
        count = memory_reader.count(workspace.store)
    if as_json:
        output.as_json(
            {
                "project_id": project.id,
                "observations": count,
                "output_path": project.path("index.md"),
            }
        )
    else:
        output.say(f"Rebuilt {strings.count(count)}: {project.path('index.md')}")


def embed_all(workspace: Workspace, most: int = 2**62) -> int:
    """Get the model, and embed what lacks a vector. The worker does any beyond `most`."""
    from somtum.recall.embedding import download
    from somtum.recall.embedding.vector_index import embed_lacking

    model = download.obtain(workspace.settings["retrieval.embeddings.model"])
    stores = workspace.store, workspace.global_store
    lacking = sum(min(vectors.count_lacking(store, model.name), most) for store in stores)
    with output.progress("Embedding", lacking) as advance:
        return sum(embed_lacking(store, model, most, advance) for store in stores)


@command("reindex", "reindex")
def reindex(as_json: AsJson = False) -> None:
    """Download the model if need be, and embed whatever lacks a vector."""
    with here() as workspace:
        if not workspace.settings["retrieval.embeddings.enabled"]:
            if as_json:
                output.as_json({"ok": False, "reason": "disabled"}, pretty=False)
            raise SomtumError(
                "Embeddings are off. First: somtum config set retrieval.embeddings.enabled true"
            )
        count = embed_all(workspace)
    value = {"ok": True, "project_id": workspace.project.id, "embedded": count, "failed": 0}
    output.result(as_json, value, f"Embedded {strings.count(count)}.")


@command("reset", "reset --yes")
def reset(yes: Yes = False) -> None:
    """Remove all that is stored for this project, backups included. Its settings stay."""
    project = project_at()
    output.confirm(f"Remove every memory of {project.name} ({project.id}) for good?", yes)
    for each in (project, *(project.replace(id=stray) for stray in project_merge.strays(project))):
        memories.reset(each)
    output.say(f"Removed all that was stored for {project.name}.")


def _count(project_id: str) -> int | None:
    try:
        with closing(connect(database_of(project_id), project_id)) as store:
            return memory_reader.count(store) if store.has_memories_table else 0
    except SomtumError:
        return None


@projects.callback()
def list_projects(context: typer.Context, as_json: AsJson = False) -> None:
    if context.invoked_subcommand:
        return None
    current = project_at().id
    found = [
        {"id": name, "name": None, "remote": None, "root": None}
        | catalog.described(name)
        | {"memories": _count(name), "current": name == current}
        for name in catalog.store_ids()
    ]
    if as_json:
        return output.as_json(found)
    rows = (
        (
            str(each["id"]),
            "unreadable" if each["memories"] is None else str(each["memories"]),
            f"{each['name'] or '?'}{' (this one)' if each['current'] else ''}",
            str(each["remote"] or each["root"] or "made by the original Somtum"),
        )
        for each in found
    )
    return output.table(("id", "memories", "name", "where"), rows, wide="where")


def _store_id(part: str) -> str:
    found = [name for name in catalog.store_ids() if part and part in name]
    if part in found or len(found) == 1:
        return part if part in found else found[0]
    raise SomtumError(
        f"{part!r} names {'several stores' if found else 'no store'}. `somtum projects` lists them."
    )


@command("merge", "projects merge a2934e40f0efab1a", group=projects)
def merge(
    source: Annotated[str, typer.Argument(help="The store to move.")],
    target: Annotated[
        str | None, typer.Argument(help="Where to; this project's by default.")
    ] = None,
    _yes: Yes = False,
) -> None:
    """Move one store's memories into another. Nothing is lost."""
    source_id = _store_id(source)
    project = project_by_id(_store_id(target)) if target else project_at()
    if source_id == project.id:
        raise SomtumError("A store cannot be merged into itself. `somtum projects` lists them.")
    with working_on(project) as workspace:
        project_merge.merge(workspace, source_id)
        count = strings.count(memory_reader.count(workspace.store))
        output.say(f"Merged {source_id} into {project.id}, which now has {count}.")
