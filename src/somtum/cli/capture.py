"""Commands that capture conversations, or stop their capture."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from somtum.agents import registry
from somtum.app.ingest import backfill, git_history
from somtum.app.runtime.lifecycle import project_at
from somtum.app.service import Workspace
from somtum.capture.writer import Captured
from somtum.cli import output
from somtum.cli.app import AsJson, DryRun, Yes, announce_journal, command, writing
from somtum.core.state import pauses
from somtum.core.text import strings

Everywhere = Annotated[bool, typer.Option("--global", help="In every project.")]


def _summary(captured: Captured) -> str:
    extras = {"updated": captured.updated, "confirmed": captured.confirmed}
    passages = [strings.count(captured.passages, "passage")] if captured.passages else []
    return ", ".join(
        [
            strings.count(captured.added, "new memory"),
            *(f"{n} {what}" for what, n in extras.items() if n),
            *passages,
        ]
    )


def read_past_conversations(
    workspace: Workspace, agent: str = "all", limit: int | None = None, as_json: bool = False
) -> None:
    announce_journal(workspace)
    unread = backfill.find_unread(workspace, agent, limit)
    with output.progress("Reading past conversations", sum(unread.sizes.values())) as advance:
        done = backfill.run(workspace, unread, advance)
    for failure in done.failures:
        output.warn(failure)
    count = len(unread.sizes)
    read = f"Read {strings.count(count, 'past conversation')}: {_summary(done.captured)}."
    value = {"transcripts": count, **asdict(done.captured), "errors": done.failures}
    output.result(as_json, value, read if count else "No unread past conversations.")


@command("capture", "capture conversation.jsonl")
def capture(
    file: Annotated[Path, typer.Argument(help="A transcript.")], as_json: AsJson = False
) -> None:
    """Capture one transcript into this project, now."""
    with writing() as workspace:
        captured = backfill.one_file(workspace, file)
    counts = {name: getattr(captured, name) for name in ("added", "updated", "confirmed")}
    output.result(as_json, counts, f"Captured {_summary(captured)}.")


@command("backfill", "backfill --limit 20 --dry-run")
def backfill_command(
    limit: Annotated[
        int | None, typer.Option("--limit", "-n", min=1, help="Only the newest so many.")
    ] = None,
    agent: Annotated[str, typer.Option(help=f"all, {', '.join(registry.NAMES)}.")] = "all",
    dry_run: DryRun = False,
    _yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Capture this project's past conversations.

    It needs no model and costs nothing.
    """
    with writing() as workspace:
        if not dry_run:
            git_history.follow(workspace)
            return read_past_conversations(workspace, agent, limit, as_json)
        sizes = {
            each.location: size
            for each, size in backfill.find_unread(workspace, agent, limit).sizes.items()
        }
    lines = [f"{size / 1e6:8.2f} MB  {path}" for path, size in sizes.items()]
    lines.append(f"Would read {strings.count(len(sizes), 'past conversation')}.")
    return output.result(
        as_json, {"transcripts": len(sizes), "files": list(sizes)}, "\n".join(lines)
    )


@command("pause", "pause")
def pause(everywhere: Everywhere = False) -> None:
    """Stop capture and recall.

    What is said meanwhile is never captured.
    """
    pauses.set_paused(None if everywhere else project_at(), True)
    output.say(
        f"Paused in {'every' if everywhere else 'this'} project. `somtum resume` restarts it."
    )


@command("resume", "resume")
def resume(_everywhere: Everywhere = False) -> None:
    """Restart capture and recall.

    This also ends `pause --global`.
    """
    pauses.set_paused(None, False)
    pauses.set_paused(project_at(), False)
    output.say("Capture and recall are on.")
