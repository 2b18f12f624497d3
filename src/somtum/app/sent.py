"""What the agent was told: the exact text, what set it off, and how its sources stand today."""

from dataclasses import dataclass
from typing import Any

from somtum.app import forgetting, threads
from somtum.core.errors import InputError, NotFoundError
from somtum.core.journal import Conversation, Passage, Thread
from somtum.core.memory import GLOBAL_ID, Memory
from somtum.core.text import strings
from somtum.store import cached_answers, memory_reader, sent_log
from somtum.store.journal import passages, turns
from somtum.store.journal import threads as stored_threads
from somtum.store.sent_log import Entry
from somtum.store.workspace import Workspace

_REASONS = {
    "prompt": "These bear on the prompt, by {method}.",
    "past_work": "The prompt asks about past work, so the timeline answered.",
    "cache_hint": "The question was answered before, so the model got that answer as a hint.",
    "cache_answer": "The question was answered before. You were shown this, and no model was called.",
    "file": "Decisions, dead ends or fixes are recorded for this file.",
    "gate": "File gating is on and the file is large, so its first whole read got this instead.",
    "error": "The same error was seen before.",
    "start": "A start brings the pinned rules; a new conversation also gets unfinished work.",
    "subagent": "Every subagent gets the pinned rules.",
    "warm_start": "The conversation was compacted, so it got its rules and its task back.",
}
# Besides the kinds, a filter can ask for the prompts that got nothing.
SILENT = "silent"
_PAGE, _PAGE_BYTES = 20, 24_000
# A hook runs within this time of the moment that the transcript gives for its prompt.
_PROMPT_WITHIN_MS = 5_000
_PROMPT_UNITS = 300


@dataclass
class Filter:
    kind: str = ""
    agent: str = ""
    conversation: str = ""
    words: str = ""

    def __post_init__(self) -> None:
        if self.kind not in ("", SILENT, *_REASONS):
            raise InputError(f"The kind must be one of {', '.join([*_REASONS, SILENT])}.")

    def allows(self, entry: Entry) -> bool:
        kind = entry["kind"] if entry["text"] else SILENT
        ids = [source["id"] for source in entry["sources"]]
        searched = " ".join([entry["text"], entry["subject"], *ids]).casefold()
        return (
            (kind == self.kind if self.kind else kind != SILENT)
            and self.agent in ("", entry["agent"])
            and self.conversation in ("", entry["session_id"])
            and all(word in searched for word in self.words.casefold().split())
        )


def _stored(workspace: Workspace, source_type: str, source_id: str) -> forgetting.Item | None:
    """By whole ids only: looking for a part of one would scan the store for each source."""
    store = workspace.store
    if source_type == "memory":
        in_project = memory_reader.get(store, source_id)
        return in_project or memory_reader.get(workspace.global_store, source_id)
    if source_type == "thread":
        turn = turns.get(store, source_id.rpartition(".")[0])
        return stored_threads.of_turn(store, turn, visible_only=False) if turn else None
    if source_type == "passage":
        turn = turns.get(store, source_id.rpartition(".")[0])
        said = passages.of_turn(store, turn, include_forgotten=True) if turn else []
        return next((each for each in said if each.id == source_id), None)
    if conversation := turns.conversation(store, source_id):
        return conversation
    # Only memories tell of a conversation that the journal lacks.
    its_memories = memory_reader.newest(store, memory_reader.Filter("all", session_id=source_id), 1)
    return Conversation(id=source_id) if source_id and list(its_memories) else None


def _today(workspace: Workspace, source: dict[str, Any], sent_at: int) -> dict[str, Any]:
    """A source's title, and its state: live, edited, superseded, forgotten or gone."""
    store = workspace.store
    if source["type"] == "cache":
        answer = cached_answers.by_id(store, source["id"])
        title = strings.shorten(answer.prompt_text, _PROMPT_UNITS) if answer else "A cached answer"
        return {"title": title, "state": "live" if answer else "gone"}
    found = _stored(workspace, source["type"], source["id"])
    if not found:
        return {"title": "No longer stored", "state": "gone"}
    if isinstance(found, Conversation):
        title = "" if turns.has_forgotten(store, found.id) else found.title or ""
        state = "forgotten" if found.deleted_at else "live"
        return {"title": title or f"Conversation {found.short_id}", "state": state}
    if isinstance(found, Thread):
        said = passages.of_turns(store, found.turns)
        state = "superseded" if any(each.superseded_by for each in said) else "live"
        title = strings.shorten(threads.title_of(workspace, found), _PROMPT_UNITS)
        return {"title": title, "state": state if said else "forgotten"}
    state = "superseded" if found.superseded_by else "live"
    if isinstance(found, Passage):
        is_forgotten = passages.is_forgotten(store, found)
        return {"title": found.title, "state": "forgotten" if is_forgotten else state}
    return {
        "title": found.title,
        "state": _state_of_memory(found, state, sent_at),
        "global": found.project_id == GLOBAL_ID,
    }


def _state_of_memory(memory: Memory, otherwise: str, sent_at: int) -> str:
    if memory.deleted_at:
        return "forgotten"
    return "edited" if otherwise == "live" and (memory.edited_at or 0) > sent_at else otherwise


def _reason(entry: Entry) -> str:
    if entry["text"]:
        return _REASONS[entry["kind"]].format(method=entry["method"])
    if entry["candidates"]:
        return "There is nothing to send, since every match is held back."
    if entry["method"].startswith("keywords"):
        return "There is nothing to send, since no thread or memory matches."
    return f"There is nothing to send, since {entry['method']}."


def _prompt_of(workspace: Workspace, entry: Entry) -> dict[str, str] | None:
    """The record holds no prompt. The journal has it, redacted, unless it was kept out or erased."""
    if not (entry["is_for_prompt"] and entry["session_id"]):
        return None
    around = passages.PassageFilter(
        conversation=entry["session_id"],
        since=entry["at"] - _PROMPT_WITHIN_MS,
        until=entry["at"] + _PROMPT_WITHIN_MS,
    )
    if not (near := passages.newest(workspace.store, around, 10, ["prompt"])):
        return None
    prompt = min(near, key=lambda each: (abs(each.created_at - entry["at"]), each.place))
    return {"id": prompt.id, "text": strings.shorten(strings.one_line(prompt.text), _PROMPT_UNITS)}


def described(workspace: Workspace, entry: Entry) -> dict[str, Any]:
    verdicts = {each["id"]: each for each in entry["candidates"]}

    def with_today(source: dict[str, Any]) -> dict[str, Any]:
        verdict = verdicts.get(source["id"], {})
        return {**verdict, **source, **_today(workspace, source, entry["at"])}

    copied = ("id", "at", "kind", "agent", "session_id", "subject", "text")
    return {
        **{name: entry[name] for name in copied},
        "tokens": strings.estimate_tokens(entry["text"]),
        "reason": _reason(entry),
        "prompt": _prompt_of(workspace, entry),
        "is_in_journal": bool(turns.conversation(workspace.store, entry["session_id"])),
        "sources": [with_today(source) for source in entry["sources"]],
        "held_back": [with_today(each) for each in entry["candidates"] if not each["told"]],
    }


def page(workspace: Workspace, wanted: Filter, before: str = "") -> dict[str, Any]:
    """Newest first. `next` is the `before` of the following page, if there is one."""
    everything = sent_log.entries(workspace.store)
    matching = list(filter(wanted.allows, everything))
    older = [entry for entry in matching if not before or entry["id"] < before]
    cards: list[dict[str, Any]] = []
    size = 0
    for entry in older[:_PAGE]:
        card = described(workspace, entry)
        size += len(strings.as_json(card).encode())
        if cards and size > _PAGE_BYTES:
            break
        cards.append(card)
    return {
        "cards": cards,
        "total": len(matching),
        "next": cards[-1]["id"] if len(older) > len(cards) else None,
        "agents": sorted({entry["agent"] for entry in everything}),
    }


def set_forgotten(workspace: Workspace, source_type: str, source_id: str, forget: bool) -> None:
    """Forget a source, or undo that."""
    if source_type == "cache":
        change = cached_answers.retire if forget else cached_answers.reinstate
        if not change(workspace.store, source_id):
            raise NotFoundError(source_id, "cached answer")
        forgetting.forget_answer(workspace, source_id, undo=not forget)
    elif not (found := _stored(workspace, source_type, source_id)):
        raise NotFoundError(source_id, source_type)
    elif forget:
        forgetting.forget(workspace, found)
    else:
        forgetting.restore(workspace, found)
