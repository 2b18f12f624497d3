"""Commands that sync and share."""

import sys
from typing import Annotated

import typer

from somtum.app import memories, search
from somtum.cli import output
from somtum.cli.app import AsJson, MemoryId, command, group, writing
from somtum.core.errors import InputError
from somtum.core.text import strings

sync = group(
    "sync",
    "Sync with the remote, both ways.",
    "sync --remote me@desk:somtum/shop",
    invoke_without_command=True,
)

_LONGEST_KEY_INPUT = 4096

Remote = Annotated[str | None, typer.Option(help="In place of the sync.remote setting.")]


def _run(context: typer.Context, direction: str, given: str | None, as_json: bool) -> None:
    from somtum.transfer.sync import runner

    before = context.parent.params if context.parent else {}
    given, as_json = given or before.get("remote"), as_json or before.get("as_json", False)
    with writing() as workspace:
        address = runner.address_of(workspace, given)
        label, done = runner.sync(
            workspace,
            address,
            pull=direction in ("pull", "both"),
            push=direction in ("push", "both"),
        )
        count = search.count(workspace, search.Criteria("live"))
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
    if done.journal_waits:
        output.note(
            "Another device sends its journal. To join: somtum config set sync.journal true"
        )
    for problem in (*done.cautions, *done.problems):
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


@command("key", "sync key | ssh desk somtum sync key --set -", group=sync)
def key(
    given: Annotated[
        str | None,
        typer.Option("--set", metavar="-", help="Take another device's key from standard input."),
    ] = None,
) -> None:
    """Print your key for sync.encrypt, making it first if need be."""
    from somtum.transfer.sync import keys

    if given is None:
        is_new = keys.load() is None
        output.say(keys.as_text(keys.ensure()))
        if is_new:
            output.note(
                f"Made this key, in {keys.file()}. Keep a copy: nothing else opens what it "
                "encrypts. To use it: somtum config set sync.encrypt true --global"
            )
        return
    if given != "-":
        raise InputError(
            "A key on the command line stays in the shell's history. Use `--set -`, and paste it."
        )
    if sys.stdin.isatty():
        text = typer.prompt("Key", hide_input=True, err=True).encode()
    else:
        text = sys.stdin.buffer.read(_LONGEST_KEY_INPUT)
    if kept := keys.replace(keys.parse(text)):
        output.warn(
            f"This device had another key. It is kept in {kept}, since only it opens what it "
            "encrypted."
        )
    output.say("The key is set.")


@command("share", "share 7TQ4M2XK")
def share(memory_id: MemoryId, as_json: AsJson = False) -> None:
    """Send a memory to your team at the next sync."""
    with writing() as workspace:
        memory = memories.share(workspace, memories.find(workspace, memory_id))
    output.result(
        as_json, {"id": memory.id, "shared": True}, f"Shared from the next sync on: {memory.title}"
    )
