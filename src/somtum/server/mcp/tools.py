"""The tools that the model sees. A class's fields are its arguments, and its docstring its help."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from pydantic import BaseModel, Field

from somtum.app import cache, memories, search, stats
from somtum.app.resident_model import ResidentModel
from somtum.app.service import Workspace
from somtum.core.errors import InputError
from somtum.core.memory import GLOBAL_ID, Memory
from somtum.core.schemas import Kind
from somtum.core.text import strings
from somtum.recall import context_block

Result = dict[str, Any]


@dataclass
class Call:
    workspace: Workspace
    resident: ResidentModel


class Tool(BaseModel):
    effect: ClassVar[Literal["reads", "writes", "destroys"]] = "reads"

    def run(self, call: Call) -> Result:
        raise NotImplementedError


def _fields(memory: Memory, *names: str) -> Result:
    return {name: getattr(memory, name) for name in names}


def _caution(label: str) -> Result:
    return {"label": label} if label else {}


class Recall(Tool):
    """Search the memories of this project's earlier conversations: decisions, fixes, commands and
    answers. Returns titles and ids; `get` gives the text."""

    query: str
    k: int | None = Field(None, ge=1, le=100, description="Most results.")
    strategy: Literal["bm25", "embeddings", "hybrid", "index"] | None = None
    kind: Kind | None = None
    file: str | None = Field(None, description="Only memories about this file or folder.")
    since: str | int | None = Field(None, description="An ISO date, or an age such as 7d.")
    until: str | int | None = Field(None, description="An ISO date, or an age such as 7d.")

    def run(self, call: Call) -> Result:
        workspace = call.workspace
        criteria = search.Criteria(
            "live", kind=self.kind, file=self.file, since=self.since, until=self.until
        )
        found = search.find(
            workspace,
            self.query,
            criteria,
            limit=self.k,
            strategy=self.strategy,
            meaning_source=call.resident.meaning,
        )
        memories.note_read(workspace, (hit.memory for hit in found.hits))
        results = [
            _fields(hit.memory, "id", "title", "kind", "scope", "files")
            | {"score": round(hit.score, 4)}
            | _caution(hit.label)
            for hit in found.hits
        ]
        return {
            "query": workspace.redact(self.query),
            "strategy": found.strategy,
            "requested_strategy": found.requested,
            "fell_back_to_bm25": found.strategy == "bm25" != found.requested,
            "k": self.k or workspace.settings.retrieval_k,
            "results": results,
            "tokens": strings.estimate_tokens(" ".join(hit.memory.title for hit in found.hits)),
        }


class Get(Tool):
    """Read memories in full, by their ids or the last 8 characters of them."""

    ids: list[str] = Field(min_length=1, max_length=100)

    def run(self, call: Call) -> Result:
        found = [
            memory
            for each in dict.fromkeys(self.ids)
            if (memory := memories.find_kept(call.workspace, each))
        ]
        memories.note_read(call.workspace, found)
        names = (
            "id",
            "title",
            "body",
            "kind",
            "scope",
            "files",
            "tags",
            "created_at",
            "last_confirmed_at",
        )
        observations = [
            _fields(memory, *names)
            | {"body": context_block.for_tool(memory.body)}
            | _caution(label)
            for memory, label in zip(found, memories.cautions(call.workspace, found), strict=True)
        ]
        tokens = sum(strings.estimate_tokens(memory.title + memory.body) for memory in found)
        return {"observations": observations, "tokens": tokens}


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
        return _fields(memory, "id", "title", "kind", "scope") | {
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
            **_fields(memory, "id", "title"),
            "tokens": strings.estimate_tokens(memory.title + memory.body),
        }


class Forget(Tool):
    """Stop recalling a memory. The user can restore it."""

    effect = "destroys"
    id: str

    def run(self, call: Call) -> Result:
        memory = memories.find_kept(call.workspace, self.id)
        return {"ok": bool(memory and memories.forget(call.workspace, memory))}


class ForgetAll(Tool):
    """Forget every memory of this project. Only when the user has asked for exactly that."""

    effect = "destroys"
    confirm: bool = Field(strict=True, description="Must be true.")

    def run(self, call: Call) -> Result:
        if not self.confirm:
            raise InputError("Nothing was forgotten: `confirm` must be true.")
        return {"ok": True, "deleted": memories.forget_many(call.workspace)}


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
    "remember": Remember,
    "update": Update,
    "forget": Forget,
    "forget_all": ForgetAll,
    "cache_lookup": CacheLookup,
    "report_false_hit": ReportFalseHit,
    "stats": Stats,
}
