"""The tools that change or explain things, and the list of all that the model sees."""

from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from somtum.app import brief, cache, memories
from somtum.app.browsing import journal
from somtum.app.correcting import consequences, corrections, forgetting
from somtum.app.reports import explanations, figures, stats
from somtum.brief.prompt import Line
from somtum.core.errors import InputError, NotFoundError
from somtum.core.records import edit_merge
from somtum.core.records.memory import GLOBAL_ID, Memory
from somtum.core.schemas import Kind
from somtum.core.state import pauses
from somtum.core.text import strings
from somtum.hooks import trial
from somtum.recall import context_block
from somtum.server.mcp import reading_tools
from somtum.server.mcp.reading_tools import escaped, with_tokens
from somtum.server.mcp.tool import Result, Tool, ToolCall, fields

_EDITED_SINCE = "It has been edited. Read it with `get`, and pass its `version`."


def _saved(memory: Memory, typed_title: str | None) -> Result:
    note = edit_merge.long_title_note(typed_title)
    return {
        **escaped(fields(memory, "id", "title")),
        **({"note": note} if note else {}),
        "tokens": strings.estimate_tokens(memory.title + memory.body),
    }


def _conflict(message: str, names: Sequence[str]) -> Result:
    return {"ok": False, "error": "conflict", "message": message, "fields": names}


def _refuse_during_a_pause(call: ToolCall) -> None:
    if pauses.is_paused(call.workspace.project):
        raise InputError(
            "Nothing was stored: the user has paused Somtum. They can end that with `somtum resume`."
        )


class Remember(Tool):
    """Store a note for later conversations. It should stand on its own and say why."""

    effect = "writes"
    title: str = Field(min_length=1, description="Up to 80 characters.")
    body: str = Field(min_length=1)
    kind: Kind = "other"
    files: list[str] = []
    tags: list[str] = []
    scope: Literal["project", "workspace", "global"] = Field(
        "project",
        description="`workspace` also holds in the projects beside this one, and `global` in all.",
    )

    def run(self, call: ToolCall) -> Result:
        _refuse_during_a_pause(call)
        memory = memories.remember(call.workspace, **self.model_dump(), source="mcp")
        stored_in = "global" if memory.project_id == GLOBAL_ID else "project"
        return (
            _saved(memory, self.title) | fields(memory, "kind", "scope") | {"stored_in": stored_in}
        )


class Update(Tool):
    """Reword a memory, or change its tags or files. The earlier text stays in its history.
    If what it says is wrong, use `replace`."""

    effect = "destroys"
    id: str
    title: str | None = None
    body: str | None = None
    tags: list[str] | None = None
    files: list[str] | None = None
    version: str | None = Field(
        None,
        description="From `get`, so that no later edit is undone. Needed once the text has been edited.",
    )

    def run(self, call: ToolCall) -> Result:
        if not (memory := memories.find_kept(call.workspace, self.id)):
            return {"ok": False, "error": "not_found"}
        _refuse_during_a_pause(call)
        changes = self.model_dump(exclude={"id", "version"}, exclude_none=True)
        # Without a version, the agent is taken to have seen the first wording.
        reworded = sorted(changes.keys() & {"title", "body"})
        if reworded and memory.edited_at and not self.version:
            return _conflict(_EDITED_SINCE, reworded)
        if self.files:
            changes["files"] = memories.project_paths(call.workspace.project, self.files)
        if self.version:
            memory = memories.as_of(call.workspace, memory, self.version)
        try:
            memory = memories.edit(call.workspace, memory, **changes)
        except edit_merge.EditConflictError as conflict:
            return _conflict(f"{conflict} Read it again with `get`.", conflict.fields)
        return {"ok": True, **_saved(memory, self.title)}


class Replace(Tool):
    """Replace a wrong or outdated memory, passage or thread with what is right. The old one is marked
    as superseded and no longer recalled. The user can restore it."""

    effect = "destroys"
    id: str = Field(description="The wrong memory, passage or thread, as its id was shown.")
    body: str = Field(min_length=1, description="What is right, and why. It should stand alone.")
    title: str | None = Field(None, description="Up to 80 characters; by default, the first line.")
    files: list[str] | None = Field(None, description="By default, those of the old memory.")

    def run(self, call: ToolCall) -> Result:
        _refuse_during_a_pause(call)
        old, new = corrections.replace(
            call.workspace, self.id, self.body, title=self.title, files=self.files, source="mcp"
        )
        return {"ok": True, **_saved(new, self.title), "superseded": old.id}


def _explanation(entry: explanations.Entry) -> Result:
    reply: Result = {
        name: entry[name] for name in ("at", "event", "method", "instead") if name in entry
    }
    reply["candidates"] = [
        {name: each[name] for name in ("id", "type", "confidence", "matched", "title", "reason")}
        | {"injected": each["told"]}
        for each in entry["candidates"]
    ]
    return reply


class Why(Tool):
    """Explain the last injection, or what a prompt would be given: what matched, and why each
    thread or memory is injected or held back. If the latest prompt got nothing, `silence` says why."""

    prompt: str = Field("", description="A prompt to try. Nothing is recorded.")
    conversation: str = Field("", description="Without a prompt: look only at this conversation.")

    def run(self, call: ToolCall) -> Result:
        entry = (
            explanations.of_prompt(
                call.workspace, self.prompt, trial.of_prompt, call.resident.meaning
            )
            if self.prompt.strip()
            else explanations.last_injection(call.workspace, self.conversation)
        ) or {"method": "nothing has been injected yet", "candidates": []}
        reply = _explanation(entry)
        if silence := entry.get("silence"):
            reply["silence"] = _explanation(silence)
        return with_tokens(escaped(reply))


class Forget(Tool):
    """Stop recalling a memory, a passage, a thread or a conversation. The user can restore it.
    `also` lists what went with it."""

    effect = "destroys"
    id: str

    def run(self, call: ToolCall) -> Result:
        try:
            item = journal.find(call.workspace, self.id)
        except NotFoundError:
            return {"ok": False}
        also = escaped(consequences.of(call.workspace, item))
        is_done = forgetting.forget(call.workspace, item)
        return {"ok": is_done, **({"also": also} if also and is_done else {})}


class ForgetAll(Tool):
    """Forget every memory and conversation of this project. Only when the user has asked for exactly that."""

    effect = "destroys"
    confirm: bool = Field(strict=True, description="Must be true.")

    def run(self, call: ToolCall) -> Result:
        if not self.confirm:
            raise InputError("Nothing was forgotten: `confirm` must be true.")
        return {"ok": True, "deleted": forgetting.forget_many(call.workspace)}


class MarkWork(Tool):
    """Mark an item of open work as done, dismiss it, or reopen it."""

    effect = "writes"
    id: str = Field(description="The item's id, such as 7TQ4M2XK.w1.")
    state: Literal["done", "dismissed", "open"]

    def run(self, call: ToolCall) -> Result:
        text = journal.mark_work(call.workspace, self.id, self.state)
        return {"ok": True, "text": escaped(text)}


class ReadForBrief(Tool):
    """Get the next piece of the journal's digest, with instructions, to write the project's brief from.
    Only when the user asks for the brief."""

    def run(self, call: ToolCall) -> Result:
        piece = escaped(brief.next_piece(call.workspace))
        if "digest" in piece:
            piece["digest"] = context_block.for_tool(piece["digest"])
        return with_tokens(piece)


class WriteBrief(Tool):
    """Hand back the whole brief, revised by the piece that `read_for_brief` gave."""

    effect = "writes"
    piece: str
    lines: list[Line]
    watch: list[int] = Field([], description="Turns to be shown again with the next piece.")

    def run(self, call: ToolCall) -> Result:
        _refuse_during_a_pause(call)
        reply: Result = escaped(brief.write(call.workspace, self.piece, self.lines, self.watch))
        return reply


class CacheLookup(Tool):
    """Look for a cached answer to a question, whose files are unchanged."""

    prompt: str

    def run(self, call: ToolCall) -> Result:
        answer = cache.look_up(call.workspace, self.prompt, call.resident.meaning(call.workspace))
        if not answer:
            return {"hit": False}
        return {
            "hit": True,
            "id": answer.id,
            "response": escaped(answer.response),
            "model": answer.model,
            "hit_count": answer.hit_count + 1,
            "tokens": strings.estimate_tokens(answer.response),
        }


class ReportFalseHit(Tool):
    """Say that a cached answer was wrong, which retires it."""

    effect = "writes"
    cache_entry_id: str

    def run(self, call: ToolCall) -> Result:
        cache.report_false_hit(call.workspace, self.cache_entry_id)
        return {"ok": True}


class Stats(Tool):
    """Counts of this project's memories, injections, cache hits and tokens."""

    since: str | int | None = Field(
        None, description="A local date, or an age: 7d is today and the six days before."
    )

    def run(self, call: ToolCall) -> Result:
        return stats.of(call.workspace, figures.start_of_period(self.since))


TOOLS: dict[str, type[Tool]] = {
    "recall": reading_tools.Recall,
    "get": reading_tools.Get,
    "read_conversation": reading_tools.ReadConversation,
    "timeline": reading_tools.Timeline,
    "blame": reading_tools.Blame,
    "digest": reading_tools.Digest,
    "why": Why,
    "remember": Remember,
    "update": Update,
    "replace": Replace,
    "forget": Forget,
    "forget_all": ForgetAll,
    "mark_work": MarkWork,
    "read_for_brief": ReadForBrief,
    "write_brief": WriteBrief,
    "cache_lookup": CacheLookup,
    "report_false_hit": ReportFalseHit,
    "stats": Stats,
}
