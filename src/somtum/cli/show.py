"""`somtum show`: one memory, passage, thread or conversation."""

from collections.abc import Iterable, Mapping
from typing import Annotated

import typer

from somtum.app import memories
from somtum.app.browsing import journal, other_projects, threads
from somtum.app.service import Workspace
from somtum.cli import output
from somtum.cli.app import AnyId, AsJson, OtherProject, command, reading
from somtum.cli.search import titled
from somtum.core import dates, home
from somtum.core.errors import InputError
from somtum.core.records.journal import Conversation, Passage, Thread
from somtum.core.records.memory import Memory
from somtum.core.text import strings


def _when(moment: int) -> str:
    return f"{dates.local_time(moment)} ({strings.ago(home.now() - moment)})"


def _say_facts(facts: Mapping[str, object]) -> None:
    for name, fact in facts.items():
        if fact:
            output.say(strings.one_line(f"{name}: {fact}"))


def _say_passages(
    passages: Iterable[Passage], labels: Iterable[str], chosen: Passage | None = None
) -> None:
    for passage, label in zip(passages, labels, strict=True):
        is_chosen = chosen and passage.id == chosen.id
        heading = f"{passage.short_id}  {passage.speaker}  {dates.local_time(passage.created_at)}"
        heading += f"  ({strings.one_line(label)})" if label else ""
        output.say(f"\n{'▶ ' if is_chosen else ''}{heading}", "yellow" if is_chosen else "cyan")
        output.say(
            "\n".join(f"  {line}" for line in passage.text.split("\n")), bold=bool(is_chosen)
        )


def _show_memory(workspace: Workspace, memory: Memory, as_json: bool) -> None:
    (label,) = memories.cautions(workspace, [memory])
    source = journal.source_of(workspace, memory)
    if as_json:
        return output.as_json(memory.fields() | ({"passage": source.id} if source else {}))
    output.say(titled(memory, label), bold=True)
    _say_facts(
        {
            "id": memory.id,
            "kind": memory.kind,
            "created": _when(memory.created_at),
            "files": ", ".join(memory.files),
            "tags": ", ".join(memory.tags),
            "source": memory.source,
            "branch": memory.git_branch,
            "replaced by": memory.superseded_by,
            "turn": source and f"somtum show {source.id}",
            "conversation": source and source.turn.conversation,
            "resume": source and journal.resume_command(workspace, source.turn.conversation),
        }
    )
    return output.say(f"\n{memory.body}")


def _show_passage(workspace: Workspace, passage: Passage, as_json: bool) -> None:
    if as_json:
        return output.as_json(journal.fields_among_neighbours(workspace, passage))
    before, after = journal.neighbours(workspace, passage)
    facts = journal.facts_of(workspace, passage)
    lists = {name: ", ".join(facts[name]) for name in ("files", "memories")}
    _say_facts(
        {
            "id": passage.id,
            "said": _when(passage.created_at),
            "conversation": passage.turn.conversation,
            "replaced by": passage.superseded_by,
        }
        | facts
        | lists
    )
    shown = [*before, passage, *after]
    return _say_passages(shown, (journal.label_of(workspace, each) for each in shown), passage)


def _show_thread(workspace: Workspace, thread: Thread, as_json: bool) -> None:
    if not (told := threads.conclusion(workspace, thread)):
        raise InputError(
            f"This thread is forgotten. To bring it back: somtum restore {thread.short_id}"
        )
    if as_json:
        return output.as_json(threads.fields_of(told))
    output.say(told.subject, bold=True)
    _say_facts(
        {
            "id": thread.id,
            "ended": _when(thread.created_at),
            "label": told.label,
            "conversation": thread.conversation,
            "resume": journal.resume_command(workspace, thread.conversation),
        }
    )
    return output.say(f"\n{told.body()}")


def _show_conversation(
    workspace: Workspace, conversation: Conversation, number: int, as_json: bool
) -> None:
    page = journal.read(workspace, conversation, number)
    if as_json:
        return output.as_json(page.fields())
    if not (summary := page.summary):
        return output.say(
            f"This conversation is forgotten. To bring it back: somtum restore {conversation.id}"
        )
    output.say(strings.one_line(summary.title), bold=True)
    _say_facts(
        {
            "conversation": conversation.id,
            "agent": summary.agent,
            "by": summary.author,
            "started": _when(summary.created_at),
            "branch": summary.branch,
            "files": ", ".join(summary.files),
            "resume": page.resume_command,
        }
    )
    _say_passages(page.passages, page.labels)
    for memory in page.memories:
        output.say(f"\n{memory.short_id}  memory  {dates.local_time(memory.created_at)}", "cyan")
        output.say(f"{memory.title}\n{memory.body}")
    if page.number < page.pages:
        output.say(
            f"\nPage {page.number} of {page.pages}. Next: somtum show {conversation.id} --page {page.number + 1}"
        )
    return None


@command("show", "show 7TQ4M2XK")
def show(
    memory_id: AnyId,
    page: Annotated[int, typer.Option(min=1, help="Of a conversation.")] = 1,
    project: OtherProject = None,
    as_json: AsJson = False,
) -> None:
    """Show a memory, passage, thread, conversation or commit.

    A passage comes among its neighbours, and a thread as its conclusion. A forgotten memory or passage is shown too.
    """
    with reading() as own, other_projects.one(own, project) as workspace:
        found = journal.find(workspace, memory_id)
        if isinstance(found, Memory):
            _show_memory(workspace, found, as_json)
        elif isinstance(found, Passage):
            _show_passage(workspace, found, as_json)
        elif isinstance(found, Thread):
            _show_thread(workspace, found, as_json)
        else:
            _show_conversation(workspace, found, page, as_json)
