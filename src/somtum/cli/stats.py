"""`somtum stats`."""

import shutil
import textwrap
from typing import Annotated

import typer

from somtum.app.reports import figures, stats
from somtum.cli import output
from somtum.cli.app import AsJson, command, reading
from somtum.core import dates

_NUMBER_WIDTH = 11


@command("stats", "stats --since 7d")
def show_stats(
    since: Annotated[
        str | None,
        typer.Option(help="Count from this date or age on. 7d is today and the six days before."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Count memories, injections, and tokens spent and saved."""
    start = figures.start_of_period(since)
    with reading() as workspace:
        found = stats.of(workspace, start)
    if as_json:
        return output.as_json(found)
    kinds = ", ".join(f"{count:,} {kind}" for kind, count in found["by_kind"].items() if count)
    output.say(
        f"Live memories: {found['memories']:,}, and {found['global_memories']:,} global"
        + (f" (with the superseded: {kinds})" if kinds else "")
    )
    output.say(
        f"Cached answers: {found['cache_entries']:,} (of all lookups, "
        f"{found['cache_hits']:,} found one and {found['cache_misses']:,} did not)"
    )
    output.say(f"\nSince {dates.local_time(start)}" if start else "\nIn all", bold=True)
    width, indent = shutil.get_terminal_size().columns, " " * (_NUMBER_WIDTH + 2)
    for figure in figures.FIGURES:
        output.say(f"{found[figure.name]:>{_NUMBER_WIDTH},}  {figure.title}", bold=True)
        output.say(
            textwrap.fill(
                figure.explanation, max(width, 40), initial_indent=indent, subsequent_indent=indent
            )
        )
    return None
