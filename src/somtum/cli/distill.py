"""`somtum distill`."""

from dataclasses import asdict
from typing import Annotated

import typer

from somtum.cli import output
from somtum.cli.app import AsJson, DryRun, Yes, command, writing
from somtum.core.text import strings


@command("distill", "distill --dry-run")
def distill(
    past: Annotated[
        bool, typer.Option("--past", help="Also what was captured while distillation was off.")
    ] = False,
    yes: Yes = False,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Have a model write titles and conclusions of threads.

    It shows the cost first.
    """
    from somtum.app import distillation
    from somtum.capture.distill.runner import Progress

    progress = Progress()
    with writing() as workspace:
        cost = distillation.estimate(workspace, past)
        output.note(
            f"Queued: {strings.count(cost.turns, 'turn')}. Through {cost.backend}, an estimated "
            f"{cost.most_tokens:,} tokens at most. Spent today: {cost.spent_today:,} of {cost.daily_cap:,}."
        )
        if cost.turns and not dry_run:
            output.confirm("Go ahead?", yes)
            with output.progress("Distilling", cost.turns) as advance:
                progress = distillation.run(workspace, past, advance)
    done = f"{strings.count(progress.turns, 'turn')} into {strings.count(progress.notes, 'note')}"
    output.result(as_json, asdict(progress), f"Distilled {done}, for {progress.tokens:,} tokens.")
    if progress.stopped:
        output.warn(f"Stopped: {progress.stopped}. The rest stays queued.")
    raise typer.Exit(progress.failed)
