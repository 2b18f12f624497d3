"""Commands that find memories and passages."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

import typer

from somtum.app import search
from somtum.app.browsing import journal, other_projects
from somtum.app.search import Criteria
from somtum.cli import output
from somtum.cli.app import AsJson, OtherProject, Since, Until, command, reading
from somtum.core import dates
from somtum.core.records.journal import Passage
from somtum.core.records.memory import GLOBAL_ID, KINDS, Memory
from somtum.core.text import strings
from somtum.recall.ranking import Hit
from somtum.recall.search import Results

Kind = Annotated[
    str | None,
    typer.Option(help=f"Only this kind: {', '.join(KINDS)}.", autocompletion=lambda: KINDS),
]
File = Annotated[str | None, typer.Option(help="Only memories about this file or folder.")]
Tag = Annotated[str | None, typer.Option(help="Only memories with this tag.")]


def titled(memory: Memory, label: str = "") -> str:
    marks = [
        label,
        "pinned" if memory.pinned else "",
        memory.scope if memory.project_id == GLOBAL_ID else "",
        f"by {memory.author}" if memory.author else "",
    ]
    return strings.one_line(" ".join([memory.title, *(f"({mark})" for mark in marks if mark)]))


def _in_project(hit: Hit[Any]) -> str:
    return f"[{hit.project}] " if hit.project else ""


def _explain_strategy(results: Results[Any], asked: bool) -> None:
    if results.requested == "index":
        output.note("The `index` strategy is served by hybrid ranking.")
    if results.strategy == "bm25" != results.requested and (asked or output.is_interactive()):
        output.note("No model is installed, so this ranks by keywords alone. See `somtum reindex`.")


def _passage_as_json(hit: Hit[Passage]) -> dict[str, object]:
    return journal.fields_of(hit.item, hit.label) | {
        "matched": hit.matched,
        "score": round(hit.score, 6),
    }


def _memory_as_json(hit: Hit[Memory], strategy: str) -> dict[str, object]:
    return {
        "id": hit.item.id,
        "score": round(hit.score, 6),
        "source": strategy,
        **{name: getattr(hit.item, name) for name in ("title", "kind", "files")},
        **({"label": hit.label} if hit.label else {}),
    }


def _show_memories(hits: list[Hit[Memory]]) -> None:
    # Programs read the piped columns, so only a terminal shows the date.
    rows = (
        (
            output.shown_id(hit.item.id),
            hit.item.kind,
            str(dates.local_day(hit.item.created_at))
            if output.is_terminal()
            else f"{hit.score:.2f}",
            f"{_in_project(hit)}{titled(hit.item, hit.label)}\n{strings.shorten(strings.one_line(hit.item.body), 160)}",
        )
        for hit in hits
    )
    output.table(("id", "kind", "date", "memory"), rows, wide="memory")


def _marks(hit: Hit[Passage]) -> list[str]:
    turn = hit.item.turn
    author = turn.facts.author and f"{turn.commit[:8]} by {turn.facts.author}".strip()
    return [author, hit.label]


def show_passages(hits: list[Hit[Passage]]) -> None:
    rows = (
        (
            hit.item.short_id if output.is_terminal() else hit.item.id,
            hit.item.speaker,
            str(dates.local_day(hit.item.created_at)),
            _in_project(hit)
            + "".join(f"({mark}) " for mark in _marks(hit) if mark)
            + f"{strings.one_line(hit.item.text)}\nmatched {', '.join(hit.matched) or 'by meaning'}",
        )
        for hit in hits
    )
    output.table(("id", "speaker", "date", "passage"), rows, wide="passage")


@command("search", "search vat rounding --kind bugfix", free_text=True)
def search_command(
    words: Annotated[list[str], typer.Argument(help="Any text, or a memory's id.")],
    in_journal: Annotated[
        bool, typer.Option("--journal", help="Passages alone: what was said, word for word.")
    ] = False,
    k: Annotated[int | None, typer.Option("--k", "-k", min=1, help="Most results.")] = None,
    strategy: Annotated[str | None, typer.Option(help="bm25, embeddings or hybrid.")] = None,
    kind: Kind = None,
    file: File = None,
    tag: Tag = None,
    since: Since = None,
    until: Until = None,
    every: Annotated[bool, typer.Option("--all-projects", help="In every project.")] = False,
    project: OtherProject = None,
    as_json: AsJson = False,
) -> None:
    """Search the memories, the journal and the commits.

    --json gives the memories, or with --journal the passages.
    """
    text = " ".join(words)
    criteria = Criteria(kind=kind, file=file, tag=tag, since=since, until=until)
    with reading() as workspace, other_projects.opened(workspace, project, every) as projects:

        def best(find: Callable[..., Results[Any]]) -> Results[Any]:
            finder = partial(find, words=text, criteria=criteria, limit=k, strategy=strategy)
            return search.across(projects, finder, k or workspace.settings.retrieval_k)

        results = best(search.find_passages if in_journal else search.find)
        wants_more = criteria.suits_passages and not (in_journal or as_json)
        more = best(search.find_passages).hits if wants_more else []
    _explain_strategy(results, asked=bool(strategy))
    if as_json:
        return output.as_json(
            [
                (_passage_as_json(hit) if in_journal else _memory_as_json(hit, results.strategy))
                | ({"project": hit.project} if hit.project else {})
                for hit in results.hits
            ]
        )
    if results.hits:
        (show_passages if in_journal else _show_memories)(results.hits)
    if more:
        if output.is_terminal():
            output.say("\nIn the journal:", bold=True)
        show_passages(more)
    return None if results.hits or more else output.say("no matches")


@command("list", "list --kind decision --limit 10")
def list_memories(
    kind: Kind = None,
    limit: Annotated[
        int, typer.Option("--limit", "-k", min=1, max=10**9, help="Most memories.")
    ] = 50,
    file: File = None,
    tag: Tag = None,
    since: Since = None,
    until: Until = None,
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
    criteria = Criteria(state, kind=kind, file=file, tag=tag, since=since, until=until)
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
                str(dates.local_day(memory.created_at)),
                titled(memory, "superseded" if memory.superseded_by else ""),
            )
            for memory in found
        )
        output.table(("id", "kind", "created", "title"), rows, wide="title")
    else:
        output.note("No memories here. They come as you work, or from `somtum remember TEXT`.")
