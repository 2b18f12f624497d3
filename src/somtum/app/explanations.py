"""Why memories and passages were injected or held back."""

from contextlib import suppress
from typing import TYPE_CHECKING, Any

from somtum.app import embeddings, journal
from somtum.app.search import MeaningSource
from somtum.core import home, pauses
from somtum.core.errors import SomtumError
from somtum.core.journal import Passage, split_passage_id
from somtum.core.memory import Memory
from somtum.core.text import strings
from somtum.journal import past_work
from somtum.recall import prompt_recall
from somtum.recall.cache import lookup
from somtum.recall.conversation_state import ConversationState
from somtum.recall.ranking import Hit
from somtum.store import activity_log, sent_log
from somtum.store.workspace import Workspace

if TYPE_CHECKING:
    from somtum.recall.embedding.vector_index import Meaning

Entry = dict[str, Any]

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
            return Hit(passage=found).title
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


def _described(workspace: Workspace, entry: Entry) -> Entry:
    """The record holds no titles, so that a purge leaves none behind."""
    for candidate in entry["candidates"]:
        candidate["title"] = _title(workspace, candidate["id"])
        candidate["type"] = "passage" if split_passage_id(candidate["id"]) else "memory"
    if instead := entry.get("instead"):
        entry["method"] = _INSTEAD[instead]
    return entry


def latest(workspace: Workspace, limit: int) -> list[Entry]:
    """The last times that memories or passages were considered, newest first."""
    entries = activity_log.injections(workspace.store, _ENTRIES_SEARCHED)
    recalls = [entry for entry in entries if "instead" not in entry]
    recalls = _with_global_matches(workspace, recalls[:limit])
    return [_described(workspace, entry) for entry in recalls]


def last_injection(workspace: Workspace, session_id: str = "") -> Entry | None:
    """The last time that anything was injected, or failing that, considered."""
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
    return entry and _described(workspace, _with_global_matches(workspace, [entry])[0])


def _answered_instead(workspace: Workspace, prompt: str, meaning: "Meaning | None") -> Entry:
    """In the order in which the prompt hook asks them."""
    settings, conversation = workspace.settings, ConversationState(workspace.project, "")
    room = settings.injection_max_chars
    if (
        settings.injection_enabled
        and past_work.for_prompt(workspace, conversation, prompt, room) is not None
    ):
        return {"instead": "timeline"}
    if answer := lookup.find(workspace, prompt, meaning).answer:
        is_shown = settings.cache_mode == "answer" and answer.rests_on is not None
        return {"instead": "cache_answer" if is_shown else "cache_hint", "entry": answer.id}
    return {}


def of_prompt(
    workspace: Workspace, prompt: str, meaning_source: MeaningSource = embeddings.load_meaning
) -> Entry:
    """What would be injected into a new conversation. Nothing is recorded."""
    entry: Entry = {
        "at": home.now(),
        "event": "prompt",
        "method": "recall is paused or turned off",
        "candidates": [],
    }
    if pauses.is_paused(workspace.project):
        return entry
    prompt, meaning = strings.well_formed(prompt.strip()), meaning_source(workspace)
    if workspace.settings.injection_enabled:
        conversation = ConversationState(workspace.project, "")
        recalled = prompt_recall.for_prompt(workspace, conversation, prompt, meaning)
        entry |= {"method": recalled.method, "candidates": recalled.explanation()}
    if instead := _answered_instead(workspace, prompt, meaning):
        reason = (
            f"the {'timeline' if instead['instead'] == 'timeline' else 'cache'} answers instead"
        )
        for candidate in entry["candidates"]:
            if candidate["told"]:
                candidate |= {"told": False, "reason": reason}
    return _described(workspace, entry | instead)
