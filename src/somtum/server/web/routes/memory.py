"""Reading and changing one memory."""

from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from somtum.app import memories
from somtum.app.browsing import journal
from somtum.app.correcting import corrections, drafts, forgetting, review
from somtum.core.records import edit_merge
from somtum.core.records.memory import GLOBAL_ID, Memory
from somtum.core.schemas import Wording
from somtum.core.text import strings
from somtum.server.web import markdown, replies
from somtum.server.web.request import WebCall, route


def _shown(call: WebCall, memory: Memory) -> dict[str, Any]:
    workspace = call.workspace
    source = journal.source_of(workspace, memory)
    draft = drafts.read(drafts.form_file(workspace, memory))
    return {
        **memory.fields(),
        "label": memories.cautions(workspace, [memory])[0],
        "changed_files": review.changed_files(workspace, memory),
        "files_now": review.names_now(workspace, memory),
        "corrects": [each.id for each in corrections.passages_corrected_by(workspace, memory)[:1]],
        "is_checked": memory.project_id != GLOBAL_ID and workspace.project.is_on_disk,
        "is_title_derived": edit_merge.is_title_derived(memory.title, memory.body),
        "conversation": source and source.turn.conversation,
        "rendered": markdown.tree(strings.printable(memory.body)),
        "history": memories.history(workspace, memory),
        "draft": draft and draft.model_dump(),
    }


def _saved(call: WebCall, memory: Memory, asked: Wording) -> dict[str, Any]:
    typed = (asked.title, asked.body, *asked.files, *asked.tags)
    notes = (
        edit_merge.long_title_note(asked.title),
        replies.save_note(call.workspace, memory, *typed),
    )
    return _shown(call, memory) | {"note": " ".join(filter(None, notes))}


def _named(call: WebCall) -> Memory:
    return memories.find(call.workspace, call.given["id"])


@route("GET", "/api/memories/{id:path}")
def one(call: WebCall) -> object:
    """One memory in full, with its history."""
    return _shown(call, _named(call))


@route("POST", "/api/memories")
def add(call: WebCall) -> object:
    """Store a memory, from `kind`, `title`, `body`, `files` and `tags`."""
    asked = Wording.model_validate(call.body)
    scope = "global" if call.is_global else "project"
    memory = memories.remember(call.workspace, **asked.model_dump(), scope=scope)
    return _saved(call, memory, asked)


class Edit(Wording):
    base: Wording | None = None


@route("PUT", "/api/memories/{id:path}")
def edit(call: WebCall) -> object:
    """Replace a memory's `kind`, `title`, `body`, `files` and `tags`. With `base`, merge or answer 409."""
    asked, memory = Edit.model_validate(call.body), _named(call)
    if asked.base:
        memory = memory.replace(**asked.base.model_dump())
    memory = memories.edit(call.workspace, memory, **asked.model_dump(exclude={"base"}))
    return _saved(call, memory, asked)


def _draft_file(call: WebCall) -> Path:
    """Of the unsaved form of the memory `id`, or else of a new memory."""
    memory = _named(call) if call.given.get("id") else None
    return drafts.form_file(call.workspace, memory, call.is_global)


@route("GET", "/api/draft")
def draft(call: WebCall) -> object:
    found = drafts.read(_draft_file(call))
    return found and found.model_dump()


@route("PUT", "/api/draft")
def keep_draft(call: WebCall) -> object:
    drafts.keep(call.workspace, _draft_file(call), drafts.Draft.model_validate(call.body))
    return {"ok": True}


@route("DELETE", "/api/draft")
def discard_draft(call: WebCall) -> object:
    drafts.discard(_draft_file(call))
    return {"ok": True}


class Action(BaseModel):
    action: Literal["pin", "unpin", "restore", "bring_back", "vouch", "decline_pin"]
    number: int = 0


@route("PATCH", "/api/memories/{id:path}")
def act(call: WebCall) -> object:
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
