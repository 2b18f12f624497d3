"""Commands that look back: by time, and by line of code."""

from collections.abc import Sequence
from dataclasses import asdict
from itertools import groupby
from typing import Annotated, Any

import typer

from somtum.app.browsing import digest, journal
from somtum.cli import output
from somtum.cli.app import AsJson, Since, Until, command, reading, writing
from somtum.core import dates
from somtum.core.text import strings
from somtum.journal.commit_summaries import CommitSummary
from somtum.journal.timeline import Entry

_FILES_SHOWN = 6


def _say_entry(entry: Entry) -> None:
    name = entry.conversation[-8:] if output.is_terminal() else entry.conversation
    place = ", ".join(
        filter(None, [entry.author and f"by {entry.author}", entry.agent, entry.branch])
    )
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


def _say_commit(commit: CommitSummary) -> None:
    time = dates.local_time(commit.created_at)[-5:]
    output.say(f"  {time} commit {commit.hash[:8]} {commit.subject} ({commit.author})")


def show_days(entries: Sequence[Entry | CommitSummary]) -> None:
    newest = sorted(entries, key=lambda each: each.created_at, reverse=True)
    for day, its in groupby(newest, key=lambda each: dates.local_day(each.created_at)):
        output.say(f"{day} {day:%A}", bold=True)
        for each in its:
            if isinstance(each, Entry):
                _say_entry(each)
            else:
                _say_commit(each)


@command("timeline", "timeline --since 7d")
def timeline(
    since: Since = None,
    until: Until = None,
    branch: Annotated[str | None, typer.Option(help="Only work on this branch.")] = None,
    limit: Annotated[
        int, typer.Option("--limit", "-n", min=1, max=10**6, help="Most conversations.")
    ] = 50,
    unfinished: Annotated[bool, typer.Option("--open", help="Unfinished work instead.")] = False,
    only_commits: Annotated[bool, typer.Option("--commits", help="Commits alone.")] = False,
    as_json: AsJson = False,
) -> None:
    """List conversations and commits by day, newest first.

    --json gives the conversations, or with --commits the commits.
    """
    with reading() as workspace:
        if unfinished:
            show_open_work(journal.open_work(workspace, branch, limit, since, until), as_json)
            return
        entries = [] if only_commits else journal.days(workspace, since, until, branch, limit + 1)
        # A commit is on many branches, and `digest` gives those of one.
        start = entries[limit - 1].created_at if len(entries) > limit else since
        made = [] if branch else journal.commits_of(workspace, start, until, limit)
        has_others = not entries and bool(journal.days(workspace, None, None, None, 1))
    if as_json:
        output.as_json([each.fields() for each in (made if only_commits else entries[:limit])])
    else:
        show_days([*entries[:limit], *made])
    if len(entries) > limit:
        output.note("There are earlier ones. Use --limit or --until.")
    elif not (entries or made or as_json):
        given = {"--since": since, "--until": until, "--branch": branch}
        filters = strings.one_line(
            " ".join(f"{flag} {given[flag]}" for flag in given if given[flag])
        )
        if only_commits:
            output.note(f"No commits match {filters}." if filters else "No commits are stored.")
        elif has_others:
            output.note(f"No conversations match {filters}.")
        else:
            output.note("No conversations here. `somtum backfill` reads past ones.")


def show_open_work(items: list[dict[str, Any]], as_json: bool = False) -> None:
    if as_json:
        output.as_json(items)
    elif items:
        rows = (
            (
                each["item"][18:],
                each["kind"] if each["state"] == "open" else each["state"],
                str(dates.local_day(each["created_at"])),
                each["branch"] or "",
                each["text"],
            )
            for each in items
        )
        output.table(("id", "kind", "date", "branch", "work"), rows, wide="work")
    else:
        output.note("Nothing is known to be unfinished.")


@command("work", "work --done 7TQ4M2XK.w1")
def work(
    done: Annotated[list[str] | None, typer.Option(metavar="ID", help="Mark it as done.")] = None,
    dismiss: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="It will not be done.")
    ] = None,
    reopen: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="It is open after all.")
    ] = None,
    closed: Annotated[bool, typer.Option("--closed", help="List the closed items.")] = False,
    as_json: AsJson = False,
) -> None:
    """List open work, or close or reopen an item."""
    marks = {"done": done, "dismissed": dismiss, "open": reopen}
    with writing() if any(marks.values()) else reading() as workspace:
        for state, ids in marks.items():
            for each in ids or ():
                output.note(f"{state.capitalize()}: {journal.mark_work(workspace, each, state)}")
        show_open_work(journal.open_work(workspace, limit=200, is_open=not closed), as_json)


@command("blame", "blame src/cart.py:42")
def blame(
    place: Annotated[
        str,
        typer.Argument(metavar="FILE[:LINE]", help="A file of this project, or one line of it."),
    ],
    limit: Annotated[int, typer.Option("--limit", "-n", min=1, max=500, help="Most turns.")] = 10,
    as_json: AsJson = False,
) -> None:
    """Show the turns and commits behind a file or a line."""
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
    for commit in found.commits:
        when = dates.local_time(commit["created_at"])
        output.say(f"commit {commit['hash'][:8]} · {when} · {commit['author']}", "cyan")
        for label in ("subject", "reason", "conversation"):
            if commit[label]:
                output.say(f"  {label}: {commit[label]}")
    return output.say(found.message) if found.message else None


@command("digest", "digest feature/coupons")
def digest_command(
    branch: Annotated[str | None, typer.Argument(help="By default, the checked-out one.")] = None,
    since: Since = None,
    as_json: AsJson = False,
) -> None:
    """Sum up a branch or a period, for a review or hand-over.

    It gives the goal, your constraints, what was turned down, the commits and the open work.
    """
    with reading() as workspace:
        found = digest.of(workspace, branch, since)
    output.result(as_json, asdict(found) | {"text": found.text()}, found.text())
    if not (as_json or found.sections()):
        output.note("No work is recorded there.")
