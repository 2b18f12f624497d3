"""Commands that add, change and remove memories."""

import sys
from typing import Annotated, Any

import typer

from somtum.app import memories
from somtum.app.browsing import journal
from somtum.app.correcting import consequences, corrections, erasure, forgetting
from somtum.app.service import Workspace
from somtum.cli import editor, output
from somtum.cli.app import AnyId, AsJson, DryRun, MemoryId, Yes, command, reading, writing
from somtum.core import dates
from somtum.core.errors import InputError, SomtumError
from somtum.core.records import edit_merge
from somtum.core.records.journal import Passage
from somtum.core.records.memory import KINDS, MAX_CHARACTERS, Memory
from somtum.core.text import strings

OptionalId = Annotated[
    str | None,
    typer.Argument(
        metavar="[ID]",
        help="The id of a memory, a passage, a thread or a conversation, or a unique part of it.",
    ),
]


def _piped_text() -> str:
    sys.stdin.reconfigure(encoding="utf-8-sig", errors="strict", newline=None)  # type: ignore[union-attr]
    try:
        # A little more than fits, so that a longer text is refused and not cut.
        return sys.stdin.read(2 * MAX_CHARACTERS)
    except UnicodeError:
        raise InputError("The piped text is not UTF-8. Save it as UTF-8 and try again.") from None


@command("remember", 'remember "Money is stored in satang" --kind decision --pin')
def remember(
    words: Annotated[
        list[str], typer.Argument(metavar="TEXT", help="The text, or - to read it from a pipe.")
    ],
    title: Annotated[str | None, typer.Option(help="By default, the first line.")] = None,
    kind: Annotated[
        str, typer.Option(help=f"One of {', '.join(KINDS)}.", autocompletion=lambda: KINDS)
    ] = "other",
    file: Annotated[
        list[str] | None, typer.Option(help="A file that it is about; repeatable.")
    ] = None,
    tag: Annotated[list[str] | None, typer.Option(help="A tag; repeatable.")] = None,
    everywhere: Annotated[
        bool, typer.Option("--global", help="It holds in every project.")
    ] = False,
    pin: Annotated[bool, typer.Option("--pin", help="Make it a standing rule.")] = False,
    as_json: AsJson = False,
) -> None:
    """Store a memory in your own words."""
    body = _piped_text() if words == ["-"] else " ".join(words)
    scope = "global" if everywhere else "project"
    with writing() as workspace:
        memory = memories.remember(
            workspace,
            body,
            title=title,
            kind=kind,
            files=file or (),
            tags=tag or (),
            scope=scope,
            pinned=pin,
        )
    if note := edit_merge.long_title_note(title):
        output.warn(note)
    stored = {
        "id": memory.id,
        "title": memory.title,
        "kind": kind,
        "scope": scope,
        "stored_in": scope,
    }
    output.result(as_json, stored, f"Remembered {memory.id}: {memory.title}")


@command("edit", "edit 7TQ4M2XK")
def edit(memory_id: MemoryId) -> None:
    """Edit a memory in $VISUAL or $EDITOR."""
    with writing() as workspace:
        memory = journal.find(workspace, memory_id)
        if not isinstance(memory, Memory):
            raise InputError(
                f"Only a memory can be edited. To correct {forgetting.name_of(memory)}, "
                "`somtum remember` the right words and then `somtum supersede` it."
            )
        edited = editor.edit(workspace, memory)
    output.say("No change." if edited == memory else f"Saved {edited.id}: {edited.title}")


@command("supersede", "supersede 7TQ4M2XK 9HB3W6RD")
def supersede(
    old_id: Annotated[
        str, typer.Argument(metavar="OLD", help="The id of the wrong memory, passage or thread.")
    ],
    new_id: Annotated[str, typer.Argument(metavar="NEW", help="The id of the right memory.")],
    as_json: AsJson = False,
) -> None:
    """Let a right memory replace a wrong one.

    The old one is no longer injected, and a search shows it as superseded. This can be undone.
    """
    with writing() as workspace:
        old, new = corrections.supersede(workspace, old_id, new_id)
    name = forgetting.name_of(old)
    message = (
        f"{new.title!r}{' (pinned)' if new.pinned else ''} now replaces {name}. "
        f"To undo: somtum restore {old.short_id}"
    )
    output.result(as_json, {"id": old.id, "superseded_by": new.id}, message)


def _say_what_else(workspace: Workspace, item: forgetting.Item, is_purge: bool = False) -> None:
    if lines := consequences.of(workspace, item, is_purge):
        output.note("\n  ".join(["With it:", *lines]))
    if same := consequences.also_said_in(workspace, item):
        output.note(
            f"These say much the same, and stay unless you choose them too: {', '.join(same)}"
        )


@command("forget", "forget 7TQ4M2XK")
def forget(
    memory_id: OptionalId = None,
    everything: Annotated[bool, typer.Option("--all", help="All of this project's.")] = False,
    branch: Annotated[
        str | None, typer.Option(help="All that were recorded on this branch.")
    ] = None,
    dry_run: DryRun = False,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Stop recalling a memory, passage, thread or conversation.

    It first lists what else goes: a memory takes the passages of its turn. This can be undone.
    """
    if sum(map(bool, (memory_id, everything, branch))) != 1:
        raise InputError("Give one of: an id, --branch NAME, or --all.")
    if dry_run and not memory_id:
        raise InputError("--dry-run needs an id.")
    if everything:
        output.confirm("Forget every memory and conversation of this project?", yes)
    with writing() as workspace:
        if not memory_id:
            count = forgetting.forget_many(workspace, branch)
            value = {**({"branch": branch} if branch else {}), "deleted": count}
            return output.result(as_json, value, f"Forgot {strings.count(count)}.")
        try:
            item = journal.find(workspace, memory_id)
            name = forgetting.name_of(item)
            _say_what_else(workspace, item)
            if dry_run:
                return output.result(
                    as_json, {"id": item.id, "deleted": False}, f"Would forget {name}."
                )
            if not forgetting.forget(workspace, item):
                raise InputError(f"{item.id} is already forgotten.")
        except SomtumError:
            if as_json:
                output.as_json({"id": memory_id, "deleted": False}, pretty=False)
            raise
    message = f"Forgot {name}. To undo: somtum restore {item.short_id}"
    return output.result(as_json, {"id": item.id, "deleted": True}, message)


@command("restore", "restore 7TQ4M2XK")
def restore(memory_id: AnyId, as_json: AsJson = False) -> None:
    """Bring back what was forgotten or superseded."""
    with writing() as workspace:
        item = journal.find(workspace, memory_id)
        is_back = forgetting.restore(workspace, item)
        name = item.title if isinstance(item, Memory) else forgetting.name_of(item)
        successor_id = item.superseded_by if isinstance(item, Memory | Passage) else None
        successor = memories.find_kept(workspace, successor_id) if successor_id else None
    outcome = "Restored" if is_back else "Not itself forgotten or superseded, so left as it is"
    output.result(as_json, {"id": item.id, "restored": is_back}, f"{outcome}: {name}")
    if successor and not as_json:
        output.note(
            f"{successor.title!r}, which replaced it, is kept too. "
            f"If that is wrong: somtum forget {successor.short_id}"
        )


@command("pin", "pin 7TQ4M2XK")
def pin(memory_id: MemoryId, as_json: AsJson = False) -> None:
    """Make a memory a standing rule.

    It is injected at each start, and into subagents.
    """
    with writing() as workspace:
        memory = memories.pin(workspace, memories.find(workspace, memory_id))
    output.result(as_json, {"id": memory.id, "pinned": True}, f"Pinned: {memory.title}")


@command("unpin", "unpin 7TQ4M2XK")
def unpin(memory_id: MemoryId, as_json: AsJson = False) -> None:
    """Make a standing rule an ordinary memory again."""
    with writing() as workspace:
        memory = memories.pin(workspace, memories.find(workspace, memory_id), False)
    output.result(as_json, {"id": memory.id, "pinned": False}, f"Unpinned: {memory.title}")


@command("purge", "purge --older-than 30d")
def purge(
    memory_id: OptionalId = None,
    older_than: Annotated[
        str | None, typer.Option(help="Those forgotten longer ago than this: 30d, 12h, 45m.")
    ] = None,
    dry_run: DryRun = False,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Erase for good, from the backups too.

    Give the id of a memory, a passage, a thread or a conversation, or an age for all that were forgotten before it.
    """
    if bool(memory_id) == bool(older_than):
        raise InputError("Give either an id or --older-than AGE, such as 30d.")
    with writing() as workspace:
        if memory_id:
            item, count = journal.find(workspace, memory_id), 1
            name = strings.count(1) if isinstance(item, Memory) else forgetting.name_of(item)
            _say_what_else(workspace, item, is_purge=True)
            if not dry_run:
                output.confirm(
                    f"Erase {forgetting.name_of(item)} for good?",
                    yes or not output.is_interactive(),
                )
                erasure.purge_one(workspace, item)
        else:
            count = erasure.purge_forgotten(workspace, dates.parse_age(older_than or ""), dry_run)
            name = strings.count(count)
        for caution in erasure.erase_traces(workspace) if not dry_run else ():
            output.warn(caution)
    message = f"{'Would purge' if dry_run else 'Purged'} {name}."
    output.result(as_json, {"purged": count, "dry_run": dry_run}, message)


def _say_wording(version: dict[str, Any]) -> None:
    output.say(version["body"])
    for name in ("tags", "files"):
        if version[name]:
            output.say(f"{name.capitalize()}: {', '.join(version[name])}")


@command("history", "history 7TQ4M2XK --restore 1")
def history(
    memory_id: MemoryId,
    restore: Annotated[
        int | None, typer.Option(help="Bring back the text with this number.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show a memory's earlier texts, or bring one back."""
    with (reading if restore is None else writing)() as workspace:
        memory = memories.find(workspace, memory_id)
        if restore is not None:
            memory = memories.bring_back(workspace, memory, restore)
        versions = memories.history(workspace, memory)
    if as_json:
        return output.as_json(versions)
    for version in versions if restore is None else ():
        what = "a rival text, set aside" if version["rival"] else "replaced"
        output.say(
            f"{version['number']}. {version['title']} ({what} {dates.local_day(version['replaced_at'])})",
            bold=True,
        )
        _say_wording(version)
        lead = "Now, by comparison" if version["rival"] else "Then"
        output.say(f"{lead}: {'; '.join(version['changes'])}\n", "yellow")
    output.say(f"Now: {memory.title}", "green", bold=True)
    return _say_wording(memory.fields())
