"""Reading one conversation, and correcting its passages."""

from typing import Any

from pydantic import BaseModel

from somtum.app import memories, search
from somtum.app.browsing import conversations, threads
from somtum.app.correcting import corrections
from somtum.app.service import Workspace
from somtum.core.records.journal import Passage
from somtum.core.records.memory import TITLE_UNITS, Memory
from somtum.core.records.memory_parts import DEAD_END
from somtum.core.text import strings
from somtum.recall.highlights import Highlighter
from somtum.server.web import markdown, replies
from somtum.server.web.request import WebCall, route


def _memory(memory: Memory) -> dict[str, Any]:
    return replies.memory_row(memory) | {"is_dead_end": DEAD_END in memory.tags}


def _passage(
    workspace: Workspace, passage: Passage, label: str, highlighter: Highlighter
) -> dict[str, Any]:
    correction = conversations.correction_in(workspace, label)
    return {
        **{name: getattr(passage, name) for name in ("id", "kind", "speaker", "step", "title")},
        "label": "" if correction else label,
        "rendered": markdown.marked(replies.tree_of(passage), highlighter),
        "correction": replies.correction(correction, highlighter),
        # Otherwise the correction is of its turn's memory.
        "is_replaced": bool(passage.superseded_by),
    }


def _turn(
    workspace: Workspace, exchange: conversations.Exchange, highlighter: Highlighter
) -> dict[str, Any]:
    turn, thread = exchange.turn, exchange.thread
    ends_thread = turn.key == thread.turns[-1].key and not (exchange.goes_on or turn.commit)
    return {
        **{name: getattr(turn, name) for name in ("id", "created_at", "ending", "files")},
        "began_earlier": exchange.began_earlier,
        "goes_on": exchange.goes_on,
        "thread": thread.id,
        "conclusion": replies.conclusion(workspace, thread) if ends_thread else None,
        "passages": [
            _passage(workspace, passage, label, highlighter)
            for passage, label in zip(exchange.passages, exchange.labels, strict=True)
        ],
        "memories": list(map(_memory, exchange.memories)),
    }


@route("GET", "/api/conversations/{id:path}")
def one(call: WebCall) -> object:
    """A page of turns with their memories. Takes `page`, or `at` (a passage or a memory), and `q` to mark."""
    workspace, given, number = call.workspace, call.given, call.number("page", 1, 1, 10**9)
    chat = conversations.chat(workspace, given["id"], number, given.get("at", ""))
    page, highlighter = chat.page, Highlighter(strings.well_formed(given.get("q", "")))
    criteria = search.Criteria("live", conversation=chat.conversation.id)
    on_page = {each.thread.id: each.thread for each in chat.exchanges}
    return {
        "id": chat.conversation.id,
        "title": chat.title,
        "forgotten_at": chat.conversation.deleted_at,
        "summary": page.summary and page.summary.fields(),
        "resume": page.resume_command,
        "page": page.number,
        "pages": page.pages,
        "target": chat.target and chat.target.id,
        "threads": {
            name: strings.shorten(threads.title_of(workspace, each), TITLE_UNITS)
            for name, each in on_page.items()
        },
        "turns": [_turn(workspace, exchange, highlighter) for exchange in chat.exchanges],
        "memory_count": search.count(workspace, criteria),
        "memories_without_turns": list(map(_memory, page.memories)),
    }


class Correction(BaseModel):
    passage: str
    text: str


@route("POST", "/api/corrections")
def correct(call: WebCall) -> object:
    """Store the right `text` as a memory, in the place of a `passage`."""
    asked = Correction.model_validate(call.body)
    _, new = corrections.replace(call.workspace, asked.passage, asked.text)
    return {"id": new.id, "note": replies.save_note(call.workspace, new, asked.text)}


@route("DELETE", "/api/corrections/{id:path}")
def undo_correction(call: WebCall) -> object:
    """Restore what the memory with this id replaced."""
    corrections.undo(call.workspace, memories.find(call.workspace, call.given["id"]))
    return {}
