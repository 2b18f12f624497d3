"""Reading, forgetting and purging one conversation, and correcting its passages."""

from typing import Any, Literal

from pydantic import BaseModel

from somtum.app import conversations, corrections, erasure, forgetting, journal, search
from somtum.core.errors import NotFoundError
from somtum.core.journal import Passage
from somtum.core.memory import Memory
from somtum.core.memory_parts import DEAD_END
from somtum.core.text import strings
from somtum.recall.highlights import Highlighter
from somtum.server.web import markdown, marks
from somtum.server.web.request import Call, Handler
from somtum.server.web.routes.memory_list import brief

# What the user typed and what the shell printed are shown as they are.
_WRITE_MARKDOWN = ("agent", "subagent")


def timeline(call: Call) -> object:
    """Conversations with their newest memories. Takes `offset`."""

    def newest(session_id: str) -> list[dict[str, Any]]:
        criteria = search.Criteria("live", conversation=session_id)
        return list(
            map(brief, search.newest(call.workspace, criteria, 6, everywhere=call.is_global))
        )

    conversations = call.overview.conversations(20, call.number("offset", 0, 0, 10**9))
    return [{**each, "memories": newest(each["session_id"])} for each in conversations]


def _memory(memory: Memory) -> dict[str, Any]:
    return brief(memory) | {"is_dead_end": DEAD_END in memory.tags}


def _passage(passage: Passage, label: str, highlighter: Highlighter) -> dict[str, Any]:
    is_markdown = passage.speaker in _WRITE_MARKDOWN and passage.kind != "commit"
    nodes = markdown.tree(passage.text) if is_markdown else [passage.text]
    return {
        "id": passage.id,
        "kind": passage.kind,
        "speaker": passage.speaker,
        "step": passage.step,
        "label": label,
        "rendered": marks.marked(nodes, highlighter),
    }


def _turn(exchange: conversations.Exchange, highlighter: Highlighter) -> dict[str, Any]:
    turn = exchange.turn
    return {
        "id": turn.id,
        "created_at": turn.created_at,
        "ending": turn.ending,
        "files": turn.files,
        "began_earlier": exchange.began_earlier,
        "goes_on": exchange.goes_on,
        "passages": [
            _passage(passage, label, highlighter)
            for passage, label in zip(exchange.passages, exchange.labels, strict=True)
        ],
        "memories": list(map(_memory, exchange.memories)),
    }


def one(call: Call) -> object:
    """A page of turns with their memories. Takes `page`, or `at` (a passage or a memory), and `q` to mark."""
    given, number = call.given, call.number("page", 1, 1, 10**9)
    chat = conversations.chat(call.workspace, given["id"], number, given.get("at", ""))
    page, highlighter = chat.page, Highlighter(strings.well_formed(given.get("q", "")))
    criteria = search.Criteria("live", conversation=chat.conversation.id)
    return {
        "id": chat.conversation.id,
        "title": chat.title,
        "forgotten_at": chat.conversation.deleted_at,
        "summary": page.summary and page.summary.fields(),
        "resume": page.resume_command,
        "page": page.number,
        "pages": page.pages,
        "target": chat.target and chat.target.id,
        "turns": [_turn(exchange, highlighter) for exchange in chat.exchanges],
        "memory_count": search.count(call.workspace, criteria),
        "memories_without_turns": list(map(_memory, page.memories)),
    }


class Action(BaseModel):
    action: Literal["forget", "restore", "purge"]


def act(call: Call) -> object:
    """Apply an `action` to a whole conversation and its memories: `forget`, `restore` or `purge`."""
    action, workspace = Action.model_validate(call.body).action, call.workspace
    conversation = conversations.named(workspace, call.given["id"])
    if action == "forget":
        forgetting.forget(workspace, conversation)
    elif action == "restore":
        forgetting.restore(workspace, conversation)
    else:
        erasure.purge_one(workspace, conversation)
    return {"cautions": erasure.erase_traces(workspace) if action == "purge" else []}


class PassageAction(BaseModel):
    action: Literal["forget", "restore", "correct"]
    text: str = ""


def act_on_passage(call: Call) -> object:
    """Apply an `action` to a passage: `forget`, `restore`, or `correct` with the right `text`."""
    asked, workspace = PassageAction.model_validate(call.body), call.workspace
    passage = journal.find(workspace, call.given["id"])
    if not isinstance(passage, Passage):
        raise NotFoundError(call.given["id"], "passage")
    if asked.action == "forget":
        forgetting.forget(workspace, passage)
    elif asked.action == "restore":
        forgetting.restore(workspace, passage)
    else:
        corrections.replace(workspace, passage.id, asked.text)
    return {"name": forgetting.name_of(passage)}


ROUTES: list[tuple[str, str, Handler]] = [
    ("GET", "/api/timeline", timeline),
    ("GET", "/api/conversations/{id:path}", one),
    ("PATCH", "/api/conversations/{id:path}", act),
    ("PATCH", "/api/passages/{id}", act_on_passage),
]
