"""Listing and searching memories."""

from dataclasses import replace
from typing import Any

from somtum.app import search
from somtum.core.memory import Memory
from somtum.server.web import markdown
from somtum.server.web.request import Call, Handler

_PAGE = 40


def brief(memory: Memory, label: str = "") -> dict[str, Any]:
    state = "forgotten" if memory.deleted_at else "superseded" if memory.superseded_by else ""
    return {
        **{
            name: getattr(memory, name)
            for name in ("id", "kind", "title", "created_at", "pinned", "scope")
        },
        "gist": markdown.gist(memory.body),
        "label": label or state,
    }


def listing(call: Call) -> object:
    """A page of memories. Takes `q`, `state`, `kind`, `file`, `tag`, `branch`, `session_id` and `offset`."""
    workspace, given, offset = call.workspace, call.given.get, call.number("offset", 0, 0, 10**9)
    words = given("q", "").strip()
    criteria = search.Criteria(
        given("state") or "live",
        given("kind"),
        given("file"),
        given("tag"),
        given("branch"),
        given("session_id"),
    )
    # The index holds whole words of kept memories. Anything else is looked for letter by letter.
    if words and criteria.state not in ("forgotten", "all") and not call.is_global and not offset:
        hits = search.find(
            workspace, words, criteria, limit=_PAGE, meaning_source=call.resident.meaning
        ).hits
        if hits:
            return {"total": len(hits), "memories": [brief(hit.memory, hit.label) for hit in hits]}
    criteria = replace(criteria, containing=words)
    found = search.newest(workspace, criteria, _PAGE, offset, everywhere=call.is_global)
    total = search.count(workspace, criteria, everywhere=call.is_global)
    return {"total": total, "memories": [brief(memory) for memory in found]}


ROUTES: list[tuple[str, str, Handler]] = [
    ("GET", "/api/memories", listing),
]
