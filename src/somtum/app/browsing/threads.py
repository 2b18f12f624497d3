"""A thread's conclusion, for someone who asked for it."""

from typing import Any

from somtum.core import dates
from somtum.core.records.journal import Thread
from somtum.recall import conclusions
from somtum.recall.aftermath import Aftermath
from somtum.recall.conclusions import Conclusion
from somtum.recall.freshness import Freshness
from somtum.recall.outline import subject_of
from somtum.recall.query import Query
from somtum.store.journal import passages, threads
from somtum.store.workspace import Workspace

# Asked for by its id, a conclusion may be longer than an injected one.
WHOLE = 6_000


def conclusion(
    workspace: Workspace, thread: Thread, room: int = WHOLE, words: str = ""
) -> Conclusion | None:
    """None if it is all forgotten. With `words`, what answers them is told too."""
    if not (visible := threads.of_turn(workspace.store, thread.turns[0])):
        return None
    query = Query(words, workspace.stores) if words else None
    writer = conclusions.Writer(workspace.store, visible, query)
    standing = writer.standing(Freshness(workspace, timeout=5))
    return writer.within(max(room, writer.least(standing)), standing)


def title_of(workspace: Workspace, thread: Thread) -> str:
    if summary := Aftermath(workspace.store, thread).summary():
        return summary.title
    said = (each for turn in thread.turns for each in passages.of_turn(workspace.store, turn))
    return subject_of(said) or f"Thread {thread.short_id}"


def fields_of(told: Conclusion) -> dict[str, Any]:
    """A conclusion as every interface gives it in JSON."""
    thread = told.thread
    return {
        "id": thread.id,
        "subject": told.subject,
        "date": str(dates.local_day(thread.created_at)),
        "conversation": thread.conversation,
        "text": told.body(),
        **({"commit": thread.commit} if thread.commit else {}),
        **({"author": author} if (author := thread.turns[0].facts.author) else {}),
        **({"label": told.label} if told.label else {}),
    }
