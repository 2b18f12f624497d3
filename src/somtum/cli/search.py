"""Commands that find and show memories."""

from typing import Annotated

import typer

from somtum.app import memories, search
from somtum.app.search import Criteria
from somtum.cli import output
from somtum.cli.app import AsJson, MemoryId, command, reading
from somtum.core import home
from somtum.core.memory import KINDS, Memory
from somtum.core.text import strings
from somtum.recall.search import Results

Kind = Annotated[
    str | None,
    typer.Option(help=f"Only this kind: {', '.join(KINDS)}.", autocompletion=lambda: KINDS),
]
File = Annotated[str | None, typer.Option(help="Only memories about this file or folder.")]
Tag = Annotated[str | None, typer.Option(help="Only memories with this tag.")]
Since = Annotated[str | None, typer.Option(help="Only from this date or age on, such as 7d.")]


def _titled(memory: Memory, label: str = "") -> str:
    marks = [
        label,
        "pinned" if memory.pinned else "",
        "global" if memory.scope == "global" else "",
        f"by {memory.author}" if memory.author else "",
    ]
    return strings.one_line(" ".join([memory.title, *(f"({mark})" for mark in marks if mark)]))


def _explain_strategy(results: Results, asked: bool) -> None:
    if results.requested == "index":
        output.note("The `index` strategy is served by hybrid ranking.")
    if results.strategy == "bm25" != results.requested and (asked or output.is_interactive()):
        output.note("No model is installed, so this ranks by keywords alone. See `somtum reindex`.")


@command("search", "search vat rounding --kind bugfix", free_text=True)
def search_command(
    words: Annotated[list[str], typer.Argument(help="Any text.")],
    k: Annotated[int | None, typer.Option("--k", "-k", min=1, help="Most results.")] = None,
    strategy: Annotated[str | None, typer.Option(help="bm25, embeddings or hybrid.")] = None,
    kind: Kind = None,
    file: File = None,
    tag: Tag = None,
    since: Since = None,
    as_json: AsJson = False,
) -> None:
    """Search this project's and the global memories."""
    criteria = Criteria(kind=kind, file=file, tag=tag, since=since)
    with reading() as workspace:
        results = search.find(workspace, " ".join(words), criteria, limit=k, strategy=strategy)
    _explain_strategy(results, asked=bool(strategy))
    if as_json:
        output.as_json(
            [
                {
                    "id": hit.memory.id,
                    "score": round(hit.score, 6),
                    "source": results.strategy,
                    **{name: getattr(hit.memory, name) for name in ("title", "kind", "files")},
                    **({"label": hit.label} if hit.label else {}),
                }
                for hit in results.hits
            ]
        )
    elif results.hits:
        rows = (
            (
                output.shown_id(hit.memory.id),
                hit.memory.kind,
                f"{hit.score:.2f}",
                f"{_titled(hit.memory, hit.label)}\n{strings.shorten(strings.one_line(hit.memory.body), 160)}",
            )
            for hit in results.hits
        )
        output.table(("id", "kind", "score", "memory"), rows, wide="memory")
    else:
        output.say("no matches")


@command("list", "list --kind decision --limit 10")
def list_memories(
    kind: Kind = None,
    limit: Annotated[
        int, typer.Option("--limit", "-k", min=1, max=10**9, help="Most memories.")
    ] = 50,
    file: File = None,
    tag: Tag = None,
    since: Since = None,
    superseded: Annotated[
        bool, typer.Option("--show-superseded", help="Superseded ones too.")
    ] = False,
    pinned: Annotated[bool, typer.Option("--pinned", help="Only the standing rules.")] = False,
    forgotten: Annotated[
        bool, typer.Option("--forgotten", help="Only those that can be restored.")
    ] = False,
    everywhere: Annotated[
        bool, typer.Option("--global", help="The global memories instead.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """List this project's memories, newest first."""
    state = "forgotten" if forgotten else "pinned" if pinned else "kept" if superseded else "live"
    criteria = Criteria(state, kind=kind, file=file, tag=tag, since=since)
    with reading() as workspace:
        found = search.newest(workspace, criteria, limit, everywhere=everywhere)
    if as_json:
        names = ("id", "kind", "title", "files", "tags", "created_at")
        output.as_json([{name: getattr(memory, name) for name in names} for memory in found])
    elif found:
        rows = (
            (
                output.shown_id(memory.id),
                memory.kind,
                home.iso(memory.created_at)[:10],
                _titled(memory, "superseded" if memory.superseded_by else ""),
            )
            for memory in found
        )
        output.table(("id", "kind", "created", "title"), rows, wide="title")
    else:
        output.note("No memories here. They come as you work, or from `somtum remember TEXT`.")


@command("show", "show 7TQ4M2XK")
def show(memory_id: MemoryId, as_json: AsJson = False) -> None:
    """Show one memory in full, even a forgotten one."""
    with reading() as workspace:
        memory = memories.find(workspace, memory_id)
        (label,) = memories.cautions(workspace, [memory])
    if as_json:
        return output.as_json(memory.fields())
    facts = {
        "id": memory.id,
        "kind": memory.kind,
        "created": f"{home.iso(memory.created_at)} ({strings.ago(home.now() - memory.created_at)})",
        "files": ", ".join(memory.files),
        "tags": ", ".join(memory.tags),
        "source": memory.source,
        "branch": memory.git_branch,
        "replaced by": memory.superseded_by,
    }
    output.say(_titled(memory, label), bold=True)
    for name, fact in facts.items():
        if fact:
            output.say(strings.one_line(f"{name}: {fact}"))
    return output.say(f"\n{memory.body}")
