"""`somtum brief`."""

from dataclasses import asdict
from typing import Annotated, Any

import typer

from somtum.app.service import Workspace
from somtum.cli import output
from somtum.cli.app import AsJson, DryRun, Yes, command, reading, writing
from somtum.core import dates
from somtum.core.errors import InputError, SomtumError
from somtum.core.text import strings

_IN_A_CONVERSATION = (
    "Your agent can write it too, with no key: /somtum:brief, or the MCP prompt `brief`."
)


def _show_changes(brief: dict[str, Any]) -> None:
    if brief["updated_at"]:
        output.say(
            f"\nThe update of {dates.local_time(brief['updated_at'])}, which --undo takes back:",
            bold=True,
        )
        for text in brief["removed"]:
            output.say(f"- {text}", "red")
        for text in brief["added"]:
            output.say(f"+ {text}", "green")


def _show(brief: dict[str, Any]) -> None:
    marks = {
        "pinned": "pinned",
        "edited": "yours",
        "redundant": "not told: an instruction file says it",
    }
    for line in brief["lines"]:
        notes = "".join(f" ({text})" for name, text in marks.items() if line[name])
        output.say(
            f"{output.shown_id(line['id'])}  {strings.one_line(line['text'])}{notes}", bold=True
        )
        for source in line["sources"]:
            output.say(f"    {source['id'][-10:]} {source['date']} {source['text']}")
    _show_changes(brief)
    if brief["lines"]:
        output.note("\nChange a line with `somtum edit ID`, `forget ID` or `pin ID`.")
    if not any(line["sources"] for line in brief["lines"]):
        output.note(f"`somtum brief --update` has your model write the brief. {_IN_A_CONVERSATION}")


def _cost(workspace: Workspace) -> tuple[dict[str, Any], str]:
    from somtum.brief import updating

    try:
        cost = updating.estimate(workspace)
    except SomtumError as error:
        raise InputError(f"No model can be reached: {error}. {_IN_A_CONVERSATION}") from error
    return asdict(cost), (
        f"To read: {strings.count(cost.turns, 'turn')}. Through {cost.backend}, about {cost.tokens:,} "
        f"tokens. Spent today: {cost.spent_today:,} of {cost.daily_cap:,}."
    )


def _update(workspace: Workspace, as_json: bool) -> bool:
    from somtum.app import brief
    from somtum.brief import updating

    before = brief.of(workspace)["updated_at"]
    with output.progress("Writing the brief", None):
        done = updating.run(workspace)
    now = brief.of(workspace)
    if as_json:
        output.as_json(now | asdict(done))
    else:
        output.say(f"Read {strings.count(done.turns, 'turn')}, for {done.tokens:,} tokens.")
        if now["updated_at"] == before:
            output.say("The brief is unchanged.")
        else:
            _show_changes(now)
    if done.stopped:
        output.warn(f"Stopped: {done.stopped}. The rest stays unread.")
    return not done.stopped


def offer(workspace: Workspace) -> None:
    """For `init`, at a terminal."""
    try:
        cost, words = _cost(workspace)
    except InputError:
        return
    if cost["turns"]:
        output.say(
            "\nYour model can read a redacted digest of those conversations, and write a brief of your "
            f"standing habits, which every conversation is then told. {words}"
        )
        if typer.confirm("Write the brief now?", default=False):
            _update(workspace, as_json=False)


@command("brief", "brief --update")
def brief_command(
    update: Annotated[
        bool, typer.Option("--update", help="Have your model write or revise it.")
    ] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Take back the last update.")] = False,
    yes: Yes = False,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Show or update what every conversation is told.

    Each line comes with its sources. --update shows the cost first, and --dry-run does only that.
    """
    from somtum.app import brief
    from somtum.brief import revision

    if undo and (update or dry_run):
        raise InputError("--undo goes with neither --update nor --dry-run.")
    with writing() if update or undo else reading() as workspace:
        if undo:
            revision.undo(workspace.store)
        if dry_run:
            return output.result(as_json, *_cost(workspace))
        if not update:
            return (output.as_json if as_json else _show)(brief.of(workspace))
        cost, words = _cost(workspace)
        output.note(words)
        output.confirm("Go ahead?", yes or not cost["turns"])
        is_done = _update(workspace, as_json)
    raise typer.Exit(not is_done)
