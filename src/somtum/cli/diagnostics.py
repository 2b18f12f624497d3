"""Commands for when something seems wrong."""

from itertools import chain
from typing import Annotated

import typer

from somtum.app import log_reader
from somtum.app.lifecycle import project_at
from somtum.cli import output
from somtum.cli.app import AsJson, command


@command("doctor", "doctor --fix")
def doctor(
    fix: Annotated[bool, typer.Option("--fix", help="Mend what can be mended.")] = False,
    as_json: AsJson = False,
) -> None:
    """Run the installed hooks and server as the client would, and check all that they rely on."""
    from somtum.app.doctor.runner import examine

    checks = []
    for check in examine(project_at(), fix):
        checks.append(
            {
                "name": check.name,
                "ok": check.ok,
                "detail": check.detail,
                **({"fix": check.fix} if check.fix else {}),
            }
        )
        if not as_json:
            output.say(
                f"{'ok  ' if check.ok else 'FAIL'} {check.name:<19}{check.detail}",
                None if check.ok else "red",
            )
            for remedy in check.fix:
                output.say(f"{'':24}To mend: {remedy}", "yellow")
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
            else "No hook has run yet. `somtum doctor` checks the wiring."
        )
    for line in chain(past, coming):
        output.say(line, "red" if log_reader.is_trouble(line) else None)
