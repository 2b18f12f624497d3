"""The tools that change things, and the list of all that the model sees."""

from typing import Literal

from pydantic import Field

from somtum.app import cache, forgetting, journal, memories, stats
from somtum.core.errors import InputError, NotFoundError
from somtum.core.memory import GLOBAL_ID
from somtum.core.schemas import Kind
from somtum.core.text import strings
from somtum.recall import context_block
from somtum.server.mcp.reading_tools import Blame, Get, ReadConversation, Recall, Timeline
from somtum.server.mcp.tool import Call, Result, Tool, fields


class Remember(Tool):
    """Store a note for later conversations. It should stand on its own and say why."""

    effect = "writes"
    title: str = Field(min_length=1, description="Up to 80 characters.")
    body: str = Field(min_length=1)
    kind: Kind = "other"
    files: list[str] = []
    tags: list[str] = []
    scope: Literal["project", "workspace", "global"] = Field(
        "project", description="`global` holds in every project."
    )

    def run(self, call: Call) -> Result:
        memory = memories.remember(call.workspace, **self.model_dump(), source="mcp")
        return fields(memory, "id", "title", "kind", "scope") | {
            "stored_in": "global" if memory.project_id == GLOBAL_ID else "project",
            "tokens": strings.estimate_tokens(memory.title + memory.body),
        }


class Update(Tool):
    """Correct a memory. The earlier text stays in its history."""

    effect = "destroys"
    id: str
    title: str | None = None
    body: str | None = None
    tags: list[str] | None = None
    files: list[str] | None = None

    def run(self, call: Call) -> Result:
        if not (memory := memories.find_kept(call.workspace, self.id)):
            return {"ok": False, "error": "not_found"}
        changes = self.model_dump(exclude={"id"}, exclude_none=True)
        if self.files:
            changes["files"] = memories.project_paths(call.workspace.project, self.files)
        memory = memories.edit(call.workspace, memory, **changes)
        return {
            "ok": True,
            **fields(memory, "id", "title"),
            "tokens": strings.estimate_tokens(memory.title + memory.body),
        }


class Forget(Tool):
    """Stop recalling a memory, a passage or a conversation. The user can restore it."""

    effect = "destroys"
    id: str

    def run(self, call: Call) -> Result:
        try:
            item = journal.find(call.workspace, self.id)
        except NotFoundError:
            return {"ok": False}
        return {"ok": forgetting.forget(call.workspace, item)}


class ForgetAll(Tool):
    """Forget every memory and conversation of this project. Only when the user has asked for exactly that."""

    effect = "destroys"
    confirm: bool = Field(strict=True, description="Must be true.")

    def run(self, call: Call) -> Result:
        if not self.confirm:
            raise InputError("Nothing was forgotten: `confirm` must be true.")
        return {"ok": True, "deleted": forgetting.forget_many(call.workspace)}


class CacheLookup(Tool):
    """Look for a cached answer to a question, whose files are unchanged."""

    prompt: str

    def run(self, call: Call) -> Result:
        answer = cache.look_up(call.workspace, self.prompt, call.resident.meaning(call.workspace))
        if not answer:
            return {"hit": False}
        return {
            "hit": True,
            "id": answer.id,
            "response": context_block.escaped(answer.response),
            "model": answer.model,
            "hit_count": answer.hit_count + 1,
            "tokens": strings.estimate_tokens(answer.response),
        }


class ReportFalseHit(Tool):
    """Say that a cached answer was wrong, which retires it."""

    effect = "writes"
    cache_entry_id: str

    def run(self, call: Call) -> Result:
        cache.report_false_hit(call.workspace, self.cache_entry_id)
        return {"ok": True}


class Stats(Tool):
    """Counts of this project's memories, injections, cache hits and tokens."""

    def run(self, call: Call) -> Result:
        return stats.of(call.workspace)


TOOLS: dict[str, type[Tool]] = {
    "recall": Recall,
    "get": Get,
    "read_conversation": ReadConversation,
    "timeline": Timeline,
    "blame": Blame,
    "remember": Remember,
    "update": Update,
    "forget": Forget,
    "forget_all": ForgetAll,
    "cache_lookup": CacheLookup,
    "report_false_hit": ReportFalseHit,
    "stats": Stats,
}
