"""Commands that look after the stores."""

from dataclasses import asdict
from typing import Annotated

import typer

from somtum.app import search, service
from somtum.app.correcting import erasure
from somtum.app.ingest import git_history
from somtum.app.runtime import embeddings, project_merge, stores
from somtum.app.runtime.lifecycle import project_at, project_by_id
from somtum.cli import output
from somtum.cli.app import AsJson, Yes, command, group, writing
from somtum.core.errors import InputError
from somtum.core.text import strings

projects = group(
    "projects", "List every project's store, or merge two.", "projects", invoke_without_command=True
)


@command("rebuild", "rebuild")
def rebuild(as_json: AsJson = False) -> None:
    """Make the Markdown copies and the search index again."""
    with writing() as workspace:
        count, project = stores.rebuild(workspace), workspace.project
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


@command("reindex", "reindex")
def reindex(as_json: AsJson = False) -> None:
    """Download the models, and embed whatever lacks a vector."""
    with writing() as workspace, embeddings.reindexing(workspace):
        if as_json and not workspace.settings.retrieval_embeddings_enabled:
            output.as_json({"ok": False, "reason": "disabled"}, pretty=False)
        git_history.follow(workspace)
        done = embeddings.Embedded(0, 0)
        for model in embeddings.obtain_models(workspace):
            missing = embeddings.count_missing(workspace, model.name)
            with output.progress("Embedding", missing) as advance:
                made = embeddings.embed_missing(workspace, model, advance=advance)
            # Both models read the same texts.
            done = embeddings.Embedded(*map(max, done, made))
    value = {"ok": True, "project_id": workspace.project.id, "embedded": done.memories, "failed": 0}
    output.result(
        as_json,
        value,
        f"Embedded {strings.count(done.memories)} and {strings.count(done.passages, 'passage')}.",
    )


@command("reset", "reset --yes")
def reset(yes: Yes = False) -> None:
    """Remove all that is stored for this project.

    Its backups go too. Its settings stay.
    """
    project = project_at()
    output.confirm(f"Remove every memory of {project.name} ({project.id}) for good?", yes)
    erasure.reset(project)
    output.say(f"Removed all that was stored for {project.name}.")


@projects.callback()
def list_projects(context: typer.Context, as_json: AsJson = False) -> None:
    if context.invoked_subcommand:
        return None
    current = project_at().id
    found = [(store, stores.count_memories(store.id)) for store in stores.all_stores()]
    if as_json:
        return output.as_json(
            [
                {**asdict(store), "memories": count, "current": store.id == current}
                for store, count in found
            ]
        )
    rows = (
        (
            store.id,
            "unreadable" if count is None else str(count),
            f"{store.name or '?'}{' (this one)' if store.id == current else ''}",
            store.remote or store.root or "made by the original Somtum",
        )
        for store, count in found
    )
    return output.table(("id", "memories", "name", "where"), rows, wide="where")


@command("merge", "projects merge a2934e40f0efab1a", group=projects)
def merge(
    source: Annotated[str, typer.Argument(help="The store to move.")],
    target: Annotated[
        str | None, typer.Argument(help="Where to; this project's by default.")
    ] = None,
    _yes: Yes = False,
) -> None:
    """Move one store's memories into another. Nothing is lost."""
    source_id = stores.full_id(source)
    project = project_by_id(stores.full_id(target)) if target else project_at()
    if source_id == project.id:
        raise InputError("A store cannot be merged into itself. `somtum projects` lists them.")
    with service.writing(project) as workspace:
        project_merge.merge(workspace, source_id)
        count = strings.count(search.count(workspace, search.Criteria("live")))
    output.say(f"Merged {source_id} into {project.id}, which now has {count}.")
