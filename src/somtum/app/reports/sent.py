"""What the agent was told: the exact text, what set it off, and how its sources stand today."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from somtum.app.browsing import threads
from somtum.app.correcting import forgotten
from somtum.core.errors import InputError
from somtum.core.records.journal import Conversation, Passage, Thread
from somtum.core.records.memory import GLOBAL_ID
from somtum.core.state import pauses
from somtum.core.text import phrases, strings
from somtum.store import cached_answers, sent_log
from somtum.store.journal import passages, turns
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
    "start": "A start brings the brief and the pinned rules; a new conversation also gets unfinished work.",
    "subagent": "Every subagent gets the brief and the pinned rules.",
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
    # Why a prompt got nothing.
    silence: str = ""

    def __post_init__(self) -> None:
        if self.kind not in ("", SILENT, *_REASONS):
            raise InputError(f"The kind must be one of {', '.join([*_REASONS, SILENT])}.")

    def allows(self, entry: Entry, prompt_of: Callable[[Entry], list[Passage]]) -> bool:
        """Whatever its kind."""
        if self.agent not in ("", entry["agent"]):
            return False
        if self.conversation not in ("", entry["session_id"]):
            return False
        ids = [source["id"] for source in entry["sources"]]
        typed = [each.text for each in prompt_of(entry)] if self.words else []
        searched = " ".join([entry["text"], entry["subject"], *ids, *typed]).casefold()
        has_phrases = all(phrases.is_in(each, searched) for each in phrases.quoted_in(self.words))
        words = phrases.unquoted(self.words).casefold().split()
        return has_phrases and all(word in searched for word in words)

    def allows_kind(self, entry: Entry) -> bool:
        if entry["text"]:
            return self.kind in ("", entry["kind"])
        # Whoever looks for a prompt wants it whether or not it got anything.
        is_wanted = self.kind == SILENT or bool(self.words and not self.kind)
        return is_wanted and self.silence in ("", _silence(entry))


def today(workspace: Workspace, source: dict[str, Any], sent_at: int) -> dict[str, Any]:
    """A source's title, and its state: live, edited, superseded, forgotten or gone."""
    store = workspace.store
    if source["type"] == "cache":
        if answer := cached_answers.by_id(store, source["id"]):
            return {"title": strings.shorten(answer.prompt_text, _PROMPT_UNITS), "state": "live"}
        is_forgotten = forgotten.is_answer_forgotten(store, source["id"])
        return {"title": "A cached answer", "state": "forgotten" if is_forgotten else "gone"}
    found = forgotten.stored(workspace, source["type"], source["id"])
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
    if found.deleted_at:
        state = "forgotten"
    elif state == "live" and (found.edited_at or 0) > sent_at:
        state = "edited"
    return {"title": found.title, "state": state, "global": found.project_id == GLOBAL_ID}


def _silence(entry: Entry) -> str:
    if entry["candidates"]:
        return "every match is held back"
    method: str = entry["method"]
    return "no thread or memory matches" if method.startswith("keywords") else method


def _reason(entry: Entry) -> str:
    if entry["text"]:
        return _REASONS[entry["kind"]].format(method=entry["method"])
    return f"There is nothing to send, since {_silence(entry)}."


def _prompt_finder(workspace: Workspace) -> Callable[[Entry], list[Passage]]:
    """The record holds no prompt. The journal has it, redacted, unless it was kept out or erased."""

    @cache
    def prompts_in(conversation: str) -> list[Passage]:
        wanted = passages.PassageFilter(conversation=conversation)
        return passages.newest(workspace.store, wanted, -1, ["prompt"])

    def prompt_of(entry: Entry) -> list[Passage]:
        said = prompts_in(entry["session_id"]) if entry["is_for_prompt"] else []
        nearest = min(said, key=lambda each: abs(each.created_at - entry["at"]), default=None)
        if not nearest or abs(nearest.created_at - entry["at"]) > _PROMPT_WITHIN_MS:
            return []
        return [each for each in said if each.turn.key == nearest.turn.key]

    return prompt_of


def described(workspace: Workspace, entry: Entry, prompt: Sequence[Passage] = ()) -> dict[str, Any]:
    typed = strings.shorten(strings.one_line(" ".join(each.text for each in prompt)), _PROMPT_UNITS)
    verdicts = {each["id"]: each for each in entry["candidates"]}

    def with_today(source: dict[str, Any]) -> dict[str, Any]:
        verdict = verdicts.get(source["id"], {})
        return {**verdict, **source, **today(workspace, source, entry["at"])}

    copied = ("id", "at", "kind", "agent", "session_id", "subject", "text")
    return {
        **{name: entry[name] for name in copied},
        "tokens": strings.estimate_tokens(entry["text"]),
        "reason": _reason(entry),
        "prompt": {"id": prompt[0].id, "text": typed} if prompt else None,
        "is_in_journal": bool(turns.conversation(workspace.store, entry["session_id"])),
        "sources": [with_today(source) for source in entry["sources"]],
        "held_back": [with_today(each) for each in entry["candidates"] if not each["told"]],
    }


def page(workspace: Workspace, wanted: Filter, before: str = "") -> dict[str, Any]:
    """Newest first. `next` is the `before` of the following page, if there is one."""
    everything = sent_log.entries(workspace.store)
    prompt_of = _prompt_finder(workspace)
    of_any_kind = [entry for entry in everything if wanted.allows(entry, prompt_of)]
    matching = list(filter(wanted.allows_kind, of_any_kind))
    older = [entry for entry in matching if not before or entry["id"] < before]
    cards: list[dict[str, Any]] = []
    size = 0
    for entry in older[:_PAGE]:
        card = described(workspace, entry, prompt_of(entry))
        size += len(strings.as_json(card).encode())
        if cards and size > _PAGE_BYTES:
            break
        cards.append(card)
    silences = Counter(_silence(each) for each in of_any_kind if not each["text"])
    return {
        "cards": cards,
        "total": len(matching),
        "next": cards[-1]["id"] if len(older) > len(cards) else None,
        "agents": sorted({entry["agent"] for entry in everything}),
        "silences": silences.most_common(),
        "is_off": pauses.is_paused(workspace.project) or not workspace.settings.injection_enabled,
    }
