"""Commands that look back: by time, and by line of code."""

from dataclasses import asdict
from itertools import groupby
from typing import Annotated, Any

import typer

from somtum.app import journal
from somtum.cli import output
from somtum.cli.app import AsJson, Since, Until, command, reading
from somtum.core import dates
from somtum.core.text import strings
from somtum.journal.timeline import Entry

_FILES_SHOWN = 6


def _say_entry(entry: Entry) -> None:
    name = entry.conversation[-8:] if output.is_terminal() else entry.conversation
    place = ", ".join(filter(None, [entry.agent, entry.branch]))
    heading = f"{dates.local_time(entry.created_at)[-5:]} {name} {entry.title}{f' ({place})' if place else ''}"
    output.say(f"  {strings.one_line(heading)}", "cyan")
    more = len(entry.files) - _FILES_SHOWN
    details = {
        "also": "; ".join(entry.topics),
        "files": ", ".join(entry.files[:_FILES_SHOWN]) + (f" and {more} more" if more > 0 else ""),
        "ended": ": ".join(filter(None, [entry.ending, entry.outcome])),
    }
    for label, text in details.items():
        if text:
            output.say(f"        {label}: {strings.one_line(text)}")


def show_days(entries: list[Entry]) -> None:
    for day, its in groupby(entries, key=lambda entry: dates.local_day(entry.created_at)):
        output.say(f"{day} {day:%A}", bold=True)
        for entry in its:
            _say_entry(entry)


@command("timeline", "timeline --since 7d")
def timeline(
    since: Since = None,
    until: Until = None,
    branch: Annotated[str | None, typer.Option(help="Only work on this branch.")] = None,
    limit: Annotated[
        int, typer.Option("--limit", "-n", min=1, max=10**6, help="Most conversations.")
    ] = 50,
    unfinished: Annotated[bool, typer.Option("--open", help="Unfinished work instead.")] = False,
    as_json: AsJson = False,
) -> None:
    """List conversations by day, newest first."""
    with reading() as workspace:
        if unfinished:
            return show_open_work(
                journal.open_work(workspace, branch, limit, since, until), as_json
            )
        entries = journal.days(workspace, since, until, branch, limit + 1)
        has_others = not entries and bool(journal.days(workspace, None, None, None, 1))
    if as_json:
        output.as_json([entry.fields() for entry in entries[:limit]])
    else:
        show_days(entries[:limit])
    if len(entries) > limit:
        output.note("There are earlier ones. Use --limit or --until.")
    elif not entries and not as_json:
        given = {"--since": since, "--until": until, "--branch": branch}
        filters = " ".join(f"{flag} {value}" for flag, value in given.items() if value)
        output.note(
            f"No conversations match {strings.one_line(filters)}."
            if has_others
            else "No conversations here. `somtum backfill` reads past ones."
        )
    return None


def show_open_work(items: list[dict[str, Any]], as_json: bool = False) -> None:
    if as_json:
        output.as_json(items)
    elif items:
        rows = (
            (
                each["id"][-10:],
                each["kind"],
                str(dates.local_day(each["created_at"])),
                each["branch"] or "",
                each["text"],
            )
            for each in items
        )
        output.table(("id", "kind", "date", "branch", "work"), rows, wide="work")
    else:
        output.note("Nothing is known to be unfinished.")


@command("blame", "blame src/cart.py:42")
def blame(
    place: Annotated[
        str,
        typer.Argument(metavar="FILE[:LINE]", help="A file of this project, or one line of it."),
    ],
    limit: Annotated[int, typer.Option("--limit", "-n", min=1, max=500, help="Most turns.")] = 10,
    as_json: AsJson = False,
) -> None:
    """Show the turns that wrote a file or a line, and why."""
    with reading() as workspace:
        found = journal.who_wrote(workspace, place, limit=limit)
    if as_json:
        return output.as_json(asdict(found))
    for turn in found.turns:
        facts = [
            dates.local_time(turn.created_at),
            turn.branch,
            turn.file != found.file and f"in {turn.file}",
            turn.label,
        ]
        output.say(
            strings.one_line(" · ".join([turn.id, *(fact for fact in facts if fact)])), "cyan"
        )
        for label, text in {
            "asked": turn.asked,
            "why": turn.why,
            "conversation": turn.conversation,
        }.items():
            if text:
                output.say(f"  {label}: {strings.one_line(text)}")
    return output.say(found.message) if found.message else None
