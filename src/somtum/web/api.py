"""The routes that the page uses. Each answer is bounded, however large the store."""

from itertools import islice
from typing import Any, Literal

from pydantic import BaseModel

from somtum import adoption, explaining, home, logbook, manage, review, text
from somtum.errors import SomtumError
from somtum.exchange.records import Wording
from somtum.memory import GLOBAL_ID, Memory
from somtum.recall.freshness import Freshness
from somtum.recall.search import search
from somtum.store import figures, memories
from somtum.store.memories import STATES, Filter
from somtum.web import markdown
from somtum.web.call import Call, Handler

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
        {"id": name, "name": adoption.described(name).get("name") or name}
        for name in adoption.store_ids()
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
    found = [_brief(memory) for memory in memories.newest(call.store, wanted, _PAGE, offset)]
    return {"total": memories.count(call.store, wanted), "memories": found}


def _shown(call: Call, memory: Memory) -> object:
    return {
        **memory.fields(),
        "label": Freshness(call.workspace.project, patience=5).of(memory)[0],
        "rendered": markdown.tree(text.printable(memory.body)),
        "history": manage.history(call.workspace, memory),
    }


def _named(call: Call) -> Memory:
    return manage.find(call.workspace, call.given["id"])


def one(call: Call) -> object:
    return _shown(call, _named(call))


def add(call: Call) -> object:
    wording = Wording.model_validate(call.body).model_dump()
    return _shown(
        call,
        manage.remember(call.workspace, **wording, scope="global" if call.is_global else "project"),
    )


def edit(call: Call) -> object:
    return _shown(
        call,
        manage.edit(call.workspace, _named(call), **Wording.model_validate(call.body).model_dump()),
    )


class Action(BaseModel):
    action: Literal["pin", "unpin", "restore", "bring_back", "vouch", "decline_pin"]
    number: int = 0


def act(call: Call) -> object:
    asked, workspace, memory = Action.model_validate(call.body), call.workspace, _named(call)
    if asked.action in ("pin", "unpin"):
        manage.pin(workspace, memory, asked.action == "pin")
    elif asked.action == "restore":
        manage.restore(workspace, memory)
    elif asked.action == "bring_back":
        manage.bring_back(workspace, memory, asked.number)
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
                for memory in memories.newest(
                    call.store, Filter(session_id=conversation["session_id"]), 6
                )
            ],
        }
        for conversation in figures.conversations(
            call.store, 20, call.number("offset", 0, 0, 10**9)
        )
    ]


def to_review(call: Call) -> object:
    found = () if call.is_global else islice(review.suggestions(call.workspace), 50)
    return [
        {**_brief(each.memory), "suggestion": each.action, "reason": each.reason} for each in found
    ]


def injections(call: Call) -> object:
    return explaining.lately(call.workspace, 30)


def charts(call: Call) -> object:
    days, shift = (
        call.number("days", 30, 7, 365),
        call.number("minutes_east", 0, -900, 900) * 60_000,
    )
    start = ((home.now() + shift) // _DAY - days + 1) * _DAY - shift
    return {
        "start": start,
        "series": figures.daily(call.store, start, days),
    }


def graph(call: Call) -> object:
    """The most named files, and the newest few memories of each."""
    files = figures.most_named_files(call.store, _GRAPH_FILES)
    ids = text.distinct(name for _, _, newest in files for name in newest[:_GRAPH_MEMORIES_EACH])
    shown = {file for file, _, _ in files}
    found = filter(None, (memories.get(call.store, name) for name in ids))
    return {
        "files": [{"path": file, "count": count} for file, count, _ in files],
        "memories": [
            {**_brief(memory), "files": sorted(shown.intersection(memory.files))}
            for memory in found
        ],
    }


def log(call: Call) -> object:
    return logbook.tail(300, errors_only=bool(call.given.get("errors")))[::-1]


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
