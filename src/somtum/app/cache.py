"""Looking into the prompt cache, and correcting it."""

from somtum.core import home
from somtum.core.text import strings
from somtum.recall.cache import fingerprints, lookup
from somtum.recall.nearness import Nearness
from somtum.store import activity_log, cached_answers
from somtum.store.cached_answers import Answer
from somtum.store.workspace import Workspace


def entries(workspace: Workspace) -> list[tuple[Answer, bool]]:
    """Each cached answer, and whether its files are unchanged."""
    usable = cached_answers.usable(workspace.store)
    return [(answer, fingerprints.still_hold(workspace.project.root, answer)) for answer in usable]


def clear(workspace: Workspace) -> int:
    return cached_answers.clear(workspace.store)


def look_up(workspace: Workspace, prompt: str, meaning: "Nearness | None") -> Answer | None:
    """Counts as a hit or a miss."""
    found = lookup.find(workspace, strings.well_formed(prompt), lambda: meaning)
    entry_id = found.answer.id if found.answer else found.stale_id
    cached_answers.count(workspace.store, found.event, entry_id, home.now())
    return found.answer


def report_false_hit(workspace: Workspace, entry_id: str) -> None:
    store = workspace.store
    if not cached_answers.was_retired(store, entry_id) and cached_answers.retire(store, entry_id):
        cached_answers.count(store, "cache_false_hit", entry_id, home.now())
        activity_log.add_to_ledger(store, "cache_false_hit", 0, None, home.now())
