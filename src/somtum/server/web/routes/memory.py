"""Reading and changing one memory."""

from typing import Literal

from pydantic import BaseModel

from somtum.app import forgetting, memories, review
from somtum.core.memory import Memory
from somtum.core.schemas import Wording
from somtum.core.text import strings
from somtum.server.web import markdown
from somtum.server.web.request import Call, Handler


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


ROUTES: list[tuple[str, str, Handler]] = [
    ("POST", "/api/memories", add),
    ("GET", "/api/memories/{id:path}", one),
    ("PUT", "/api/memories/{id:path}", edit),
    ("PATCH", "/api/memories/{id:path}", act),
]
