"""Why threads and memories were injected or held back, or why nothing was looked for."""

from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from somtum.app import embeddings, journal, threads
from somtum.app.search import MeaningSource
from somtum.core.errors import SomtumError
from somtum.core.journal import THREAD_MARK, Passage, Thread, split_passage_id
from somtum.core.memory import TITLE_UNITS, Memory
from somtum.core.text import strings
from somtum.recall import prompt_recall
from somtum.recall.conversation_state import ConversationState
from somtum.store import activity_log, sent_log
from somtum.store.workspace import Workspace

if TYPE_CHECKING:
    from somtum.recall.embedding.vector_index import Meaning

Entry = dict[str, Any]
# `hooks.trial.of_prompt`, which the caller passes in because hooks are a layer above this one.
Trial = Callable[[Workspace, str, "Meaning | None"], Entry]

# What can answer a prompt in place of recall.
_INSTEAD = {
    "timeline": "the prompt asks about past work, so the timeline answers instead",
    "cache_hint": "the prompt cache answers instead, with an earlier answer as a hint to the model",
    "cache_answer": "the prompt cache answers instead, and no model is called",
}
_ENTRIES_SEARCHED = 500


def _title(workspace: Workspace, candidate_id: str) -> str:
    with suppress(SomtumError):
        found = journal.find(workspace, candidate_id)
        if isinstance(found, Passage) and found.id == candidate_id:
            return found.title
        if isinstance(found, Thread):
            return strings.shorten(threads.title_of(workspace, found), TITLE_UNITS)
        if isinstance(found, Memory):
            return found.title
    return "(no longer stored)"


def _with_global_matches(workspace: Workspace, entries: list[Entry]) -> list[Entry]:
    """The words that a global memory matched are kept only with the text that was sent."""
    has_global = any(each["global"] for entry in entries for each in entry["candidates"])
    sent = sent_log.entries(workspace.store) if has_global else []
    matched = {
        (one["id"], each["id"]): each["matched"] for one in sent for each in one["candidates"]
    }
    for entry in entries:
        sent_id = entry.pop("sent_id", "")
        for each in entry["candidates"]:
            each["matched"] = matched.get((sent_id, each["id"]), each["matched"])
    return entries


def _type_of(candidate_id: str) -> str:
    if candidate_id.endswith(THREAD_MARK):
        return "thread"
    return "passage" if split_passage_id(candidate_id) else "memory"


def _described(workspace: Workspace, entry: Entry) -> Entry:
    """The record holds no titles, so that a purge leaves none behind."""
    for candidate in entry["candidates"]:
        candidate["title"] = _title(workspace, candidate["id"])
        candidate["type"] = _type_of(candidate["id"])
    if instead := entry.get("instead"):
        entry["method"] = _INSTEAD[instead]
    return entry


def latest(workspace: Workspace, limit: int) -> list[Entry]:
    """The last times that memories or passages were considered, newest first."""
    entries = activity_log.injections(workspace.store, _ENTRIES_SEARCHED)
    recalls = [entry for entry in entries if entry["candidates"]]
    recalls = _with_global_matches(workspace, recalls[:limit])
    return [_described(workspace, entry) for entry in recalls]


def last_injection(workspace: Workspace, session_id: str = "") -> Entry | None:
    """The last time that anything was injected, or failing that, considered.

    If a later prompt got nothing, `silence` explains that one.
    """
    entries = [
        entry
        for entry in activity_log.injections(workspace.store, _ENTRIES_SEARCHED)
        if not session_id or entry["session_id"] == session_id
    ]
    injections = (
        entry
        for entry in entries
        if "instead" in entry or any(each["told"] for each in entry["candidates"])
    )
    entry = next(injections, entries[0] if entries else None)
    if not entry:
        return None
    latest_prompt = next((each for each in entries if each["event"] == "prompt"), entry)
    if latest_prompt["at"] > entry["at"]:
        entry["silence"] = _described(
            workspace, _with_global_matches(workspace, [latest_prompt])[0]
        )
    return _described(workspace, _with_global_matches(workspace, [entry])[0])


def _passed_over(
    workspace: Workspace, prompt: str, meaning: "Meaning | None", answered_by: str
) -> list[Entry]:
    """What recall would have considered, had nothing answered before it."""
    if not workspace.settings.injection_enabled:
        return []
    conversation = ConversationState(workspace.project, "")
    candidates = prompt_recall.for_prompt(
        workspace, conversation, prompt, lambda _may_wait: meaning
    ).explanation()
    held_back = {"told": False, "reason": f"the {answered_by} answers instead"}
    return [each | held_back if each["told"] else each for each in candidates]


def of_prompt(
    workspace: Workspace,
    prompt: str,
    trial: Trial,
    meaning_source: MeaningSource = embeddings.load_meaning,
) -> Entry:
    """What would be injected into a new conversation. Nothing is recorded."""
    prompt, meaning = strings.well_formed(prompt.strip()), meaning_source(workspace)
    tried = trial(workspace, prompt, meaning)
    for candidate in tried["candidates"]:
        del candidate["conversation"]  # Only the record of sent texts needs it, for purges.
    entry = {
        "at": tried["at"],
        "event": "prompt",
        "method": tried["method"],
        "candidates": tried["candidates"],
    }
    if tried["kind"] == "past_work":
        entry["instead"] = "timeline"
        entry["candidates"] = _passed_over(workspace, prompt, meaning, "timeline")
    elif tried["kind"] in ("cache_hint", "cache_answer"):
        entry |= {"instead": tried["kind"], "entry": tried["sources"][0]["id"]}
        entry["candidates"] = _passed_over(workspace, prompt, meaning, "cache")
    return _described(workspace, entry)
