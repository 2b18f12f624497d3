"""`somtum stats`."""

from typing import Annotated

import typer

from somtum.app import stats
from somtum.cli import output
from somtum.cli.app import AsJson, command, reading
from somtum.core import dates, home


@command("stats", "stats --since 7d")
def show_stats(
    since: Annotated[
        str | None, typer.Option(help="Count events from this age or date on, such as 7d.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Count memories, injections, and tokens spent and saved."""
    start = dates.parse_typed(since)
    with reading() as workspace:
        found = stats.of(workspace, start)
    if as_json:
        return output.as_json(found)
    kinds = ", ".join(f"{count:,} {kind}" for kind, count in found["by_kind"].items() if count)
    lines = {
        "Memories": f"{found['memories']:,}, and {found['global_memories']:,} global"
        + (f" (stored: {kinds})" if kinds else ""),
        "Cache": "{cache_entries:,} answers; {cache_hits:,} hits and {cache_misses:,} misses in all",
        **({"Since": home.iso(start)} if start else {}),
        "Injections": "{injections:,}, about {tokens_injected_estimated:,} tokens (estimate)",
        "Cache hits": "{cache_answers:,} answered, {cache_hints:,} hinted, {cache_false_hits:,} false",
        "Tokens spent": "{tokens_spent_measured:,} on distillation (measured)",
        "Tokens avoided": "{tokens_avoided_measured:,} by cached answers (measured when first answered); "
        "{tokens_avoided_by_gating_estimated:,} by file gating (estimate)",
    }
    for name, line in lines.items():
        output.say(f"{name:<16}{line.format(**found)}")
    return None
