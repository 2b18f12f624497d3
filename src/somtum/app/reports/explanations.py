"""`somtum why`: the verdicts in the record of sent texts, or in a trial."""

from collections.abc import Callable
from typing import Any

from somtum.app.reports import sent
from somtum.app.runtime import embeddings
from somtum.app.search import MeaningSource
from somtum.core.records.memory import TITLE_UNITS
from somtum.core.text import strings
from somtum.recall import prompt_recall
from somtum.recall.conversation_state import ConversationState
from somtum.recall.nearness import Nearness
from somtum.store import sent_log
from somtum.store.workspace import Workspace

Entry = dict[str, Any]
# `hooks.trial.of_prompt`, which the caller passes in because hooks are a layer above this one.
Trial = Callable[[Workspace, str, "Nearness | None"], Entry]

# What can answer a prompt in place of recall.
_INSTEAD = {
    "timeline": "the prompt asks about past work, so the timeline answers instead",
    "cache_hint": "the prompt cache answers instead, with an earlier answer as a hint to the model",
    "cache_answer": "the prompt cache answers instead, and no model is called",
}


def _explained(workspace: Workspace, entry: Entry) -> Entry:
    """The record holds no titles, so that a purge leaves none behind."""

    def titled(candidate: Entry) -> Entry:
        title = sent.today(workspace, candidate, entry["at"])["title"]
        del candidate["conversation"]  # Only purges need it.
        return candidate | {"title": strings.shorten(title, TITLE_UNITS)}

    explained = {name: entry[name] for name in ("at", "method")}
    explained |= {"session_id": entry["session_id"]} if entry["session_id"] else {}
    explained |= {"event": entry["kind"], "candidates": list(map(titled, entry["candidates"]))}
    if (instead := entry["kind"].replace("past_work", "timeline")) in _INSTEAD:
        explained |= {"event": "prompt", "instead": instead, "method": _INSTEAD[instead]}
    if instead.startswith("cache_"):
        explained["entry"] = entry["sources"][0]["id"]
    return explained


def last_injection(workspace: Workspace, session_id: str = "") -> Entry | None:
    """The last time that anything was injected, or failing that, considered.

    If a later prompt got nothing, `silence` explains that one.
    """
    entries = [
        entry
        for entry in sent_log.entries(workspace.store)
        if session_id in ("", entry["session_id"])
        and (entry["candidates"] or entry["kind"] in ("prompt", "past_work", *_INSTEAD))
    ]
    if not entries:
        return None
    told = next((each for each in entries if each["text"]), entries[0])
    latest_prompt = next((each for each in entries if each["kind"] == "prompt"), told)
    explained = _explained(workspace, told)
    if latest_prompt["at"] > told["at"]:
        explained["silence"] = _explained(workspace, latest_prompt)
    return explained


def _passed_over(
    workspace: Workspace, prompt: str, meaning: "Nearness | None", answered_by: str
) -> list[Entry]:
    """What recall would have considered, had nothing answered before it."""
    if not workspace.settings.injection_enabled:
        return []
    conversation = ConversationState(workspace.project, "")
    recalled = prompt_recall.for_prompt(workspace, conversation, prompt, lambda _may_wait: meaning)
    origins = recalled.origins()
    held_back = {"told": False, "reason": f"the {answered_by} answers instead"}
    return [
        each | origins[each["id"]] | (held_back if each["told"] else {})
        for each in recalled.explanation()
    ]


def of_prompt(
    workspace: Workspace,
    prompt: str,
    trial: Trial,
    meaning_source: MeaningSource = embeddings.load_meaning,
) -> Entry:
    """What would be injected into a new conversation. Nothing is recorded."""
    prompt, meaning = strings.well_formed(prompt.strip()), meaning_source(workspace)
    tried = trial(workspace, prompt, meaning)
    if tried["kind"] in ("past_work", *_INSTEAD):
        answered_by = "timeline" if tried["kind"] == "past_work" else "cache"
        tried["candidates"] = _passed_over(workspace, prompt, meaning, answered_by)
    return _explained(workspace, tried)
