"""Listing and searching memories, and changing many of them."""

import secrets
from collections import deque

from pydantic import BaseModel, Field

from somtum.app import search
from somtum.app.browsing.listing import Listing
from somtum.app.correcting import consequences, tidying
from somtum.core.errors import ConflictError, InputError
from somtum.server.web.replies import memory_row
from somtum.server.web.request import WebCall, route

_PAGE, _MOST = 40, 400
# The latest changes to many memories, each with its key and its project's id.
_undoable: deque[tuple[str, str, tidying.Tidied]] = deque(maxlen=10)


def _listing(call: WebCall) -> Listing:
    given = call.given.get
    criteria = search.Criteria(
        given("state") or "live",
        given("kind"),
        given("file"),
        given("tag"),
        given("branch"),
        given("session_id"),
    )
    return Listing(call.workspace, given("q", ""), criteria, call.is_global, call.resident.meaning)


@route("GET", "/api/memories")
def listing(call: WebCall) -> object:
    """A page of memories. Takes `q`, `state`, `kind`, `file`, `tag`, `branch`, `session_id`, `offset` and `limit`."""
    page = _listing(call).page(call.offset, call.number("limit", _PAGE, 1, _MOST))
    shown = [
        memory_row(memory, "" if memory.deleted_at else caution) | {"characters": len(memory.body)}
        for memory, caution in page.memories
    ]
    related = [{"id": each.id, "title": each.title} for each in page.related]
    return {"total": page.total, "match": page.match, "memories": shown, "related": related}


class Tidy(BaseModel):
    action: tidying.Action
    tag: str = Field("", max_length=200)
    ids: list[str] = []
    # In place of `ids`: how many memories the user saw that the list has.
    matching: int | None = None
    without: set[str] = set()


@route("POST", "/api/tidy")
def tidy(call: WebCall) -> object:
    """Apply an `action` to many: `forget`, `restore`, `pin`, `unpin`, or `tag` or `untag` with a `tag`.

    It takes `ids`; or, given the list's total as `matching`, all that the list's parameters match,
    `without` some ids.
    """
    asked = Tidy.model_validate(call.body)
    ids = asked.ids
    if asked.matching is not None:
        found = _listing(call).ids()
        if len(found) != asked.matching:
            raise ConflictError(
                f"Nothing was changed: {len(found):,} memories match now, not {asked.matching:,}."
            )
        ids = [each for each in found if each not in asked.without]
    also = consequences.of_memories(call.workspace, ids) if asked.action == "forget" else []
    tidied = tidying.apply(call.workspace, ids, asked.action, asked.tag)
    key = secrets.token_hex(8)
    _undoable.append((key, call.workspace.project.id, tidied))
    return {"changed": len(tidied.changes), "undo": key, "also": also}


@route("DELETE", "/api/tidy/{key}")
def undo(call: WebCall) -> object:
    """Take back one of the last ten changes to many memories, by the `undo` key of its answer."""
    for entry in list(_undoable):
        key, project_id, tidied = entry
        if (key, project_id) == (call.given["key"], call.workspace.project.id):
            changed = tidying.undo(call.workspace, tidied)
            _undoable.remove(entry)
            return {"changed": changed}
    raise InputError("That can no longer be undone.")
