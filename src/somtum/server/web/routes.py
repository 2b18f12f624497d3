"""The routes that the page uses. Each answer is bounded, however large the store."""

from itertools import islice
from typing import Any, Literal

from pydantic import BaseModel

from somtum.app import explanations, log_reader, memories, review
from somtum.core import home
from somtum.core.errors import SomtumError
from somtum.core.memory import GLOBAL_ID, Memory
from somtum.core.schemas import Wording
from somtum.core.text import strings
from somtum.recall.freshness import Freshness
from somtum.recall.search import search
from somtum.server.web import markdown
from somtum.server.web.request import Call, Handler
from somtum.store import catalog, memory_reader, statistics
from somtum.store.memory_reader import STATES, Filter

_PAGE = 40
_DAY = 86_400_000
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
    known = [
        {"id": name, "name": catalog.described(name).get("name") or name}
        for name in catalog.store_ids()
    ]
    return {
        "current": call.workspace.project.id,
        "projects": [*known, {"id": GLOBAL_ID, "name": "Global memories"}],
    }


def listing(call: Call) -> object:
    state, words = call.given.get("state") or "live", call.given.get("q", "").strip()
    if state not in STATES:
        raise SomtumError(f"The states are {', '.join(STATES)}.")
    narrowing: dict[str, Any] = {
        name: call.given.get(name) or None
        for name in ("kind", "file", "tag", "branch", "session_id")
    }
    offset = call.number("offset", 0, 0, 10**9)
    # The index holds whole words of kept memories. Anything else is looked for letter by letter.
    if words and state not in ("forgotten", "all") and not call.is_global and not offset:
        meaning = call.residence.meaning(call.workspace)
        if hits := search(
            call.workspace, words, limit=_PAGE, wanted=Filter(state, **narrowing), meaning=meaning
        ).hits:
            return {"total": len(hits), "memories": [_brief(hit.memory, hit.label) for hit in hits]}
    wanted = Filter(state, **narrowing, containing=words or None)
    found = [_brief(memory) for memory in memory_reader.newest(call.store, wanted, _PAGE, offset)]
    return {"total": memory_reader.count(call.store, wanted), "memories": found}


def _shown(call: Call, memory: Memory) -> object:
    return {
        **memory.fields(),
        "label": Freshness(call.workspace.project, patience=5).of(memory)[0],
        "rendered": markdown.tree(strings.printable(memory.body)),
        "history": memories.history(call.workspace, memory),
    }


def _named(call: Call) -> Memory:
    return memories.find(call.workspace, call.given["id"])


def one(call: Call) -> object:
    return _shown(call, _named(call))


def add(call: Call) -> object:
    wording = Wording.model_validate(call.body).model_dump()
    return _shown(
        call,
        memories.remember(
            call.workspace, **wording, scope="global" if call.is_global else "project"
        ),
    )


def edit(call: Call) -> object:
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
    asked, workspace, memory = Action.model_validate(call.body), call.workspace, _named(call)
    if asked.action in ("pin", "unpin"):
        memories.pin(workspace, memory, asked.action == "pin")
    elif asked.action == "restore":
        memories.restore(workspace, memory)
    elif asked.action == "bring_back":
        memories.bring_back(workspace, memory, asked.number)
    else:
        review.decline(
            workspace, review.Suggestion(memory, "forget" if asked.action == "vouch" else "pin", "")
        )
    return one(call)


def timeline(call: Call) -> object:
    return [
        {
            **conversation,
            "memories": [
                _brief(memory)
                for memory in memory_reader.newest(
                    call.store, Filter(session_id=conversation["session_id"]), 6
                )
            ],
        }
        for conversation in statistics.conversations(
            call.store, 20, call.number("offset", 0, 0, 10**9)
        )
    ]


def to_review(call: Call) -> object:
    found = () if call.is_global else islice(review.suggestions(call.workspace), 50)
    return [
        {**_brief(each.memory), "suggestion": each.action, "reason": each.reason} for each in found
    ]


def injections(call: Call) -> object:
    return explanations.lately(call.workspace, 30)


def charts(call: Call) -> object:
    days, shift = (
        call.number("days", 30, 7, 365),
        call.number("minutes_east", 0, -900, 900) * 60_000,
    )
    start = ((home.now() + shift) // _DAY - days + 1) * _DAY - shift
    return {
        "start": start,
        "series": statistics.daily(call.store, start, days),
    }


def graph(call: Call) -> object:
    """The most named files, and the newest few memories of each."""
    files = statistics.most_named_files(call.store, _GRAPH_FILES)
    ids = strings.distinct(name for _, _, newest in files for name in newest[:_GRAPH_MEMORIES_EACH])
    shown = {file for file, _, _ in files}
    found = filter(None, (memory_reader.get(call.store, name) for name in ids))
    return {
        "files": [{"path": file, "count": count} for file, count, _ in files],
        "memories": [
            {**_brief(memory), "files": sorted(shown.intersection(memory.files))}
            for memory in found
        ],
    }


def log(call: Call) -> object:
    return log_reader.tail(300, errors_only=bool(call.given.get("errors")))[::-1]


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
