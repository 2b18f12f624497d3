"""Commands that capture conversations, or stop their capture."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from somtum.app.ingest import backfill
from somtum.app.lifecycle import project_at
from somtum.capture.writer import Captured
from somtum.cli import output
from somtum.cli.app import AsJson, DryRun, Yes, command, here
from somtum.core import pauses
from somtum.core.text import strings
from somtum.store.workspace import Workspace

Everywhere = Annotated[bool, typer.Option("--global", help="In every project.")]


def _summary(captured: Captured) -> str:
    extras = {"made fuller": captured.updated, "confirmed": captured.confirmed}
    return ", ".join(
        [
            strings.count(captured.added, "new memory"),
            *(f"{n} {what}" for what, n in extras.items() if n),
        ]
    )


def read_in_the_past(
    workspace: Workspace, agent: str = "all", limit: int | None = None, as_json: bool = False
) -> None:
    sizes = backfill.unread(workspace, agent, limit)
    with output.progress("Reading past conversations", sum(sizes.values())) as advance:
        done = backfill.run(workspace, sizes, advance)
    for failure in done.failures:
        output.warn(failure)
    read = f"Read {strings.count(len(sizes), 'past conversation')}: {_summary(done.captured)}."
    value = {"transcripts": len(sizes), **asdict(done.captured), "errors": done.failures}
    output.result(as_json, value, read if sizes else "No unread past conversations.")


@command("capture", "capture conversation.jsonl")
def capture(
    file: Annotated[Path, typer.Argument(help="A transcript.")], as_json: AsJson = False
) -> None:
    """Capture one transcript into this project, now."""
    with here() as workspace:
        captured = backfill.one_file(workspace, file)
    output.result(as_json, asdict(captured), f"Captured {_summary(captured)}.")


@command("backfill", "backfill --limit 20 --dry-run")
def backfill_command(
    limit: Annotated[
        int | None, typer.Option("--limit", "-n", min=1, help="Only the newest so many.")
    ] = None,
    agent: Annotated[str, typer.Option(help="all, claude-code or codex.")] = "all",
    dry_run: DryRun = False,
    _yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Capture this project's past conversations. It needs no model and costs nothing."""
    with here() as workspace:
        if not dry_run:
            return read_in_the_past(workspace, agent, limit, as_json)
        sizes = backfill.unread(workspace, agent, limit)
    lines = [f"{size / 1e6:8.2f} MB  {path}" for path, size in sizes.items()]
    lines.append(f"Would read {strings.count(len(sizes), 'past conversation')}.")
    return output.result(
        as_json, {"transcripts": len(sizes), "files": list(map(str, sizes))}, "\n".join(lines)
    )


@command("pause", "pause")
def pause(everywhere: Everywhere = False) -> None:
    """Stop capture and recall. What is said meanwhile is never captured."""
    pauses.set_paused(None if everywhere else project_at(), True)
    output.say(
        f"Paused in {'every' if everywhere else 'this'} project. `somtum resume` restarts it."
    )


@command("resume", "resume")
def resume(_everywhere: Everywhere = False) -> None:
    """Restart capture and recall, here and after `pause --global`."""
    pauses.set_paused(None, False)
    pauses.set_paused(project_at(), False)
    output.say("Capture and recall are on.")
