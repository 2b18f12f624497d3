"""What a new conversation is told: the brief, and the open work."""

from typing import Literal

from pydantic import BaseModel

from somtum.app import brief, memories
from somtum.app.browsing import journal
from somtum.brief import revision
from somtum.core.errors import ConflictError, InputError
from somtum.server.web import replies
from somtum.server.web.request import PAGE, WebCall, route

# A start tells no more pinned memories than this.
_MOST_PINNED, _LONGEST_LINE = 25, 500


@route("GET", "/api/brief")
def lines(call: WebCall) -> object:
    """The lines with their sources, and the last update's changes. A long pinned memory is cut short."""
    found = brief.of(call.workspace)
    pinned = [each["id"] for each in found["lines"] if each["pinned"]]
    left_out = set(pinned[_MOST_PINNED:])
    shown = [
        each | {"text": each["text"][:_LONGEST_LINE], "is_cut": len(each["text"]) > _LONGEST_LINE}
        for each in found["lines"]
        if each["id"] not in left_out
    ]
    return found | {"lines": shown, "more_pinned": len(left_out)}


class Rewording(BaseModel):
    text: str
    # The line as the page showed it.
    base: str


@route("PATCH", "/api/brief/{id:path}")
def reword(call: WebCall) -> object:
    asked, workspace = Rewording.model_validate(call.body), call.workspace
    line = memories.find(workspace, call.given["id"])
    if not asked.text.strip():
        raise InputError("A line cannot be empty. Forget it instead.")
    if asked.base != (line.body or line.title):
        raise ConflictError(
            "This line was changed meanwhile. Save again to replace what it says now."
        )
    saved = memories.edit(workspace, line, **{"body" if line.body else "title": asked.text.strip()})
    return {"note": replies.save_note(workspace, saved, asked.text)}


@route("DELETE", "/api/brief/update")
def undo_update(call: WebCall) -> object:
    revision.undo(call.workspace.store)
    return {}


@route("GET", "/api/work")
def work(call: WebCall) -> object:
    """A page of open work, or with `closed` of what is done or dismissed. Takes `offset`."""
    limit, is_open = call.offset + PAGE + 1, not call.given.get("closed")
    found = journal.open_work(call.workspace, limit=limit, is_open=is_open)
    return call.page(found[call.offset :], dict)


class Mark(BaseModel):
    state: Literal["done", "dismissed", "open"]


@route("PATCH", "/api/work/{id}")
def mark(call: WebCall) -> object:
    journal.mark_work(call.workspace, call.given["id"], Mark.model_validate(call.body).state)
    return {}
