"""The routes that the page uses. Each answer is bounded, however large the store."""

from dataclasses import replace
from itertools import islice
from typing import Any, Literal

from pydantic import BaseModel

from somtum.app import explanations, forgetting, log_reader, memories, review, search, stores
from somtum.core.memory import GLOBAL_ID, Memory
from somtum.core.schemas import Wording
from somtum.core.text import strings
from somtum.server.web import markdown
from somtum.server.web.request import Call, Handler

_PAGE = 40
_GRAPH_FILES, _GRAPH_MEMORIES_EACH = 12, 3


def _brief(memory: Memory, label: str = "") -> dict[str, Any]:
    state = "forgotten" if memory.deleted_at else "superseded" if memory.superseded_by else ""
    return {
        **{
            name: getattr(memory, name)
            for name in ("id", "kind", "title", "created_at", "pinned", "scope")
        },
        "gist": markdown.gist(memory.body),
        "label": label or state,
    }


def projects(call: Call) -> object:
    """Every project's id and name, and which one is current."""
    known = [{"id": store.id, "name": store.name or store.id} for store in stores.all_stores()]
    return {
        "current": call.workspace.project.id,
        "projects": [*known, {"id": GLOBAL_ID, "name": "Global memories"}],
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
            return {"total": len(hits), "memories": [_brief(hit.memory, hit.label) for hit in hits]}
    criteria = replace(criteria, containing=words)
    found = search.newest(workspace, criteria, _PAGE, offset, everywhere=call.is_global)
    total = search.count(workspace, criteria, everywhere=call.is_global)
    return {"total": total, "memories": [_brief(memory) for memory in found]}


def _shown(call: Call, memory: Memory) -> object:
    return {
        **memory.fields(),
        "label": memories.cautions(call.workspace, [memory])[0],
        "rendered": markdown.tree(strings.printable(memory.body)),
        "history": memories.history(call.workspace, memory),
    }


def _named(call: Call) -> Memory:
    return memories.find(call.workspace, call.given["id"])


def one(call: Call) -> object:
    """One memory in full, with its history."""
    return _shown(call, _named(call))


def add(call: Call) -> object:
    """Store a memory, from `kind`, `title`, `body`, `files` and `tags`."""
    wording = Wording.model_validate(call.body).model_dump()
    return _shown(
        call,
        memories.remember(
            call.workspace, **wording, scope="global" if call.is_global else "project"
        ),
    )


def edit(call: Call) -> object:
    """Replace a memory's `kind`, `title`, `body`, `files` and `tags`."""
    return _shown(
        call,
        memories.edit(
            call.workspace, _named(call), **Wording.model_validate(call.body).model_dump()
        ),
    )


class Action(BaseModel):
    action: Literal["pin", "unpin", "restore", "bring_back", "vouch", "decline_pin"]
    number: int = 0


def act(call: Call) -> object:
    """Apply an `action`: `pin`, `unpin`, `restore`, `bring_back` (with `number`), `vouch` or `decline_pin`."""
    asked, workspace, memory = Action.model_validate(call.body), call.workspace, _named(call)
    if asked.action in ("pin", "unpin"):
        memories.pin(workspace, memory, asked.action == "pin")
    elif asked.action == "restore":
        forgetting.restore(workspace, memory)
    elif asked.action == "bring_back":
        memories.bring_back(workspace, memory, asked.number)
    else:
        review.decline(
            workspace, review.Suggestion(memory, "forget" if asked.action == "vouch" else "pin", "")
        )
    return one(call)


def timeline(call: Call) -> object:
    """Conversations with their newest memories. Takes `offset`."""

    def newest(session_id: str) -> list[dict[str, Any]]:
        criteria = search.Criteria("live", conversation=session_id)
        return list(
            map(_brief, search.newest(call.workspace, criteria, 6, everywhere=call.is_global))
        )

    conversations = call.overview.conversations(20, call.number("offset", 0, 0, 10**9))
    return [{**each, "memories": newest(each["session_id"])} for each in conversations]


def to_review(call: Call) -> object:
    """Memories that seem outdated, and rules worth pinning."""
    found = () if call.is_global else islice(review.suggestions(call.workspace), 50)
    return [
        {**_brief(each.memory), "suggestion": each.action, "reason": each.reason} for each in found
    ]


def injections(call: Call) -> object:
    """The latest injections, with their candidates."""
    return explanations.latest(call.workspace, 30)


def charts(call: Call) -> object:
    """Daily counts. Takes `days` and `minutes_east`."""
    start, series = call.overview.daily(
        call.number("days", 30, 7, 365), call.number("minutes_east", 0, -900, 900)
    )
    return {"start": start, "series": series}


def graph(call: Call) -> object:
    """The most named files, and the newest few memories of each."""
    files = call.overview.most_named_files(_GRAPH_FILES)
    shown = {file.path for file in files}
    return {
        "files": [{"path": file.path, "count": file.count} for file in files],
        "memories": [
            {**_brief(memory), "files": sorted(shown.intersection(memory.files))}
            for memory in call.overview.memories_of(files, _GRAPH_MEMORIES_EACH)
        ],
    }


def log(call: Call) -> object:
    """The hook log's latest lines. Takes `errors`."""
    return [
        entry.line for entry in log_reader.tail(300, errors_only=bool(call.given.get("errors")))
    ][::-1]


ROUTES: list[tuple[str, str, Handler]] = [
    ("GET", "/api/projects", projects),
    ("GET", "/api/memories", listing),
    ("POST", "/api/memories", add),
    ("GET", "/api/memories/{id:path}", one),
    ("PUT", "/api/memories/{id:path}", edit),
    ("PATCH", "/api/memories/{id:path}", act),
    ("GET", "/api/timeline", timeline),
    ("GET", "/api/review", to_review),
    ("GET", "/api/injections", injections),
    ("GET", "/api/charts", charts),
    ("GET", "/api/graph", graph),
    ("GET", "/api/log", log),
]
