"""Commands that sync, share, and show a memory's history."""

from typing import Annotated

import typer

from somtum.app import memories
from somtum.cli import output
from somtum.cli.app import AsJson, MemoryId, command, group, here
from somtum.core import home
from somtum.core.text import strings
from somtum.store import memory_reader

sync = group(
    "sync",
    "Sync with the remote, both ways.",
    "sync --remote me@desk:somtum/shop",
    invoke_without_command=True,
)

Remote = Annotated[str | None, typer.Option(help="In place of the sync.remote setting.")]


def _run(context: typer.Context, direction: str, given: str | None, as_json: bool) -> None:
    from somtum.transfer.sync import runner

    before = context.parent.params if context.parent else {}
    given, as_json = given or before.get("remote"), as_json or before.get("as_json", False)
    with here() as workspace:
        address = runner.address_of(workspace, given)
        label, done = runner.sync(
            workspace,
            address,
            pull=direction in ("pull", "both"),
            push=direction in ("push", "both"),
        )
        count = memory_reader.count(workspace.store)
    if as_json:
        value = {
            "direction": direction,
            "local_count": count,
            "remote_count": done.remote_records,
            "transferred": done.sent + done.received,
            "remote": label,
            "unsent": done.unsent,
            "unread": done.unread,
        }
        output.as_json(value)
    else:
        moved = "" if direction == "status" else f"sent {done.sent:,}, received {done.received:,}; "
        waiting = (
            f"{done.unsent:,} to push, {done.unread:,} to pull"
            if done.unsent or done.unread
            else "up to date"
        )
        output.say(f"{label}: {moved}{waiting}. {strings.count(count)} here.")
    if done.was_empty:
        output.note(
            "That remote was empty. If another device has synced already, check the address."
        )
    for problem in done.problems:
        output.warn(problem)
    raise typer.Exit(bool(done.problems))


@sync.callback()
def both_ways(context: typer.Context, remote: Remote = None, as_json: AsJson = False) -> None:
    if not context.invoked_subcommand:
        _run(context, "both", remote, as_json)


@command("push", "sync push", group=sync)
def push(context: typer.Context, remote: Remote = None, as_json: AsJson = False) -> None:
    """Send this device's changes."""
    _run(context, "push", remote, as_json)


@command("pull", "sync pull", group=sync)
def pull(context: typer.Context, remote: Remote = None, as_json: AsJson = False) -> None:
    """Take in the other devices' changes."""
    _run(context, "pull", remote, as_json)


@command("status", "sync status", group=sync)
def status(context: typer.Context, remote: Remote = None, as_json: AsJson = False) -> None:
    """Show what waits to be pushed and pulled."""
    _run(context, "status", remote, as_json)


@command("share", "share 7TQ4M2XK")
def share(memory_id: MemoryId, as_json: AsJson = False) -> None:
    """Let a memory go to the team's PostgreSQL remote at the next sync."""
    with here() as workspace:
        memory = memories.share(workspace, memories.find(workspace, memory_id))
    output.result(
        as_json, {"id": memory.id, "shared": True}, f"Shared from the next sync on: {memory.title}"
    )


@command("history", "history 7TQ4M2XK --restore 1")
def history(
    memory_id: MemoryId,
    restore: Annotated[
        int | None, typer.Option(help="Bring back the text with this number.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show a memory's earlier and rival texts, or bring one back."""
    with here() as workspace:
        memory = memories.find(workspace, memory_id)
        if restore is not None:
            memory = memories.bring_back(workspace, memory, restore)
        versions = memories.history(workspace, memory)
    if as_json:
        return output.as_json(versions)
    for version in versions if restore is None else ():
        what = "a rival text, set aside" if version["rival"] else "replaced"
        output.say(
            f"{version['number']}. {version['title']} ({what} {home.iso(version['replaced_at'])[:10]})",
            bold=True,
        )
        output.say(f"{version['body']}\n")
    output.say(f"Now: {memory.title}", "green", bold=True)
    return output.say(memory.body)
