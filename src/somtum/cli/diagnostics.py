"""Commands for when something seems wrong."""

from dataclasses import asdict
from itertools import chain
from typing import Annotated

import typer

from somtum.agents import registry
from somtum.app.reports import log_reader, status
from somtum.app.runtime import stores
from somtum.app.runtime.lifecycle import project_at
from somtum.cli import output
from somtum.cli.app import AsJson, command
from somtum.core import home
from somtum.core.text import strings


@command("doctor", "doctor --fix")
def doctor(
    fix: Annotated[bool, typer.Option("--fix", help="Repair what can be repaired.")] = False,
    as_json: AsJson = False,
) -> None:
    """Check the installation, and repair it with --fix.

    It runs the installed hooks and server as the agent would.
    """
    from somtum.app.doctor.runner import examine

    checks = []
    for name, result in examine(project_at(), fix):
        remedies = {"fix": [result.remedy]} if result.remedy else {}
        checks.append({"name": name, "ok": result.ok, "detail": result.detail, **remedies})
        if not as_json:
            output.say(
                f"{'ok  ' if result.ok else 'FAIL'} {name:<19}{result.detail}",
                None if result.ok else "red",
            )
            if result.remedy:
                output.say(f"{'':24}To fix: {result.remedy}", "yellow")
    is_well = all(check["ok"] for check in checks)
    if as_json:
        output.as_json({"ok": is_well, "checks": checks})
    raise typer.Exit(not is_well)


@command("log", "log --errors")
def log(
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Keep showing new lines.")] = False,
    errors: Annotated[bool, typer.Option("--errors", help="Only errors and warnings.")] = False,
    lines: Annotated[
        int, typer.Option("--lines", "-n", min=1, help="How many of the latest.")
    ] = 50,
) -> None:
    """Show the hook log."""
    coming = log_reader.follow(errors) if follow else ()
    past = log_reader.tail(lines, errors)
    if not past:
        output.note(
            "No errors are logged."
            if errors
            else "No hook has run yet. `somtum doctor` checks the installation."
        )
    labels = stores.labels(stores.all_stores())
    for entry in chain(past, coming):
        output.say(entry.for_reading(labels), None if entry.level == "info" else "red")


def _ago(time: int | None) -> str:
    return strings.ago(home.now() - time) if time else "never"


def _embedding_progress(stored: status.Stored) -> str:
    total = max(stored.memories + stored.global_memories + stored.passages, stored.not_embedded)
    done = total - stored.not_embedded
    state = (
        "under way"
        if stored.is_embedding
        else "goes on with your next conversation, or now with `somtum reindex`"
    )
    return f"{done:,} of {strings.count(total, 'text')} ({100 * done // total}%); {state}"


def _status_lines(found: status.Status) -> dict[str, str]:
    agents = (f"{registry.get(name).label} ({kind} hooks)" for name, kind in found.agents.items())
    lines = {
        "Project": f"{found.name} ({found.project_id}), {found.remote or 'no git remote'}",
        "Agents": ", ".join(agents) or "none",
    }
    model = found.model or "none, so ranking is by keywords"
    if found.multilingual_model:
        model += f" and {found.multilingual_model}"
    if stored := found.stored:
        lines["Stored"] = (
            f"{strings.count(stored.memories)} ({stored.pinned:,} pinned), {stored.global_memories:,} global, "
            f"{strings.count(stored.cached_answers, 'cached answer')}"
        )
        lines["Journal"] = (
            f"{strings.count(stored.passages, 'passage')} of {strings.count(stored.conversations, 'conversation')}"
        ) + ("" if found.journal_enabled else "; the journal is off (journal.enabled)")
        if stored.commits:
            lines["Git"] = strings.count(stored.commits, "commit")
        lines["Last capture"] = _ago(stored.last_capture_at) + (
            "" if found.capturing else "; capture is off"
        )
        lines["Last recall"] = _ago(stored.last_injection_at)
        if stored.not_embedded:
            lines["Embedding"] = _embedding_progress(stored)
    how = "in the background" if found.sync_is_automatic else "with `somtum sync`"
    if found.journal_enabled and not found.sync_has_journal:
        how += "; not the journal (sync.journal)"
    return {
        **lines,
        "Model": model,
        "Sync": f"{found.sync_remote}, {how}" if found.sync_remote else "no remote",
    }


@command("status", "status")
def show_status(as_json: AsJson = False) -> None:
    """Show this project's state, and what to do next."""
    found = status.of(project_at())
    if as_json:
        return output.as_json(asdict(found))
    for name, line in _status_lines(found).items():
        output.say(f"{name:<14}{strings.one_line(line)}")
    for step in found.next_steps:
        output.say(f"{'Next':<14}{strings.one_line(step)}", "yellow")
    return None
