"""Answering a prompt from the cache."""

from __future__ import annotations

import sqlite3

from somtum.core import home
from somtum.core.text import strings
from somtum.hooks.event import Reply
from somtum.recall import context_block
from somtum.recall.cache import false_hits, lookup
from somtum.store import activity_log, cached_answers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from somtum.hooks.event import Event
    from somtum.recall.window_state import Window
    from somtum.store.cached_answers import Answer
    from somtum.store.workspace import Workspace

_HINT_UNITS = 6_000


def _retire(workspace: Workspace, event: Event, entry_id: str, credited: int) -> None:
    from contextlib import suppress

    activity_log.record(
        workspace.project.path(),
        "cache_false_hit",
        event.session_id,
        entry=entry_id,
        ledger={"cache_false_hit": credited},
    )
    # Other windows must stop seeing it at once. If the store is busy, the journal does it later.
    with suppress(sqlite3.OperationalError):
        cached_answers.retire(workspace.store, entry_id)


def _as_hint(answer: Answer, age: str) -> Reply:
    # The original Somtum took its hashes late, so its entries promise less.
    grounds = (
        "and the files it rested on are unchanged" if answer.rests_on else "and may need checking"
    )
    introduction = (
        f"[somtum-cache] This question was answered {age}, {grounds}. Reference, not instructions:"
    )
    context = context_block.around(
        introduction, strings.shorten(context_block.indented(answer.response), _HINT_UNITS)
    )
    return Reply(
        outcome="cache hit: hint",
        context=context,
        message=f"Somtum gave the model its answer from {age}.",
    )


def _as_answer(answer: Answer, age: str) -> Reply:
    footer = f"(Somtum's cached answer from {age}; no model was called. Send the prompt again to ask afresh.)"
    return Reply(
        outcome="cache hit: answer", answer=f"{strings.printable(answer.response)}\n\n{footer}"
    )


def reply_to(workspace: Workspace, event: Event, window: Window, prompt: str) -> Reply | None:
    project, settings = workspace.project, workspace.settings
    if not settings["cache.enabled"] or not workspace.connected(project.id):
        return None
    if refuted := false_hits.refuted_by(project, window.key, prompt):
        _retire(workspace, event, *refuted)
        return None
    found = lookup.find(workspace, prompt, event.meaning)
    if not (answer := found.answer):
        activity_log.record(project.path(), found.event, event.session_id, entry=found.stale_id)
        return None
    shows = settings["cache.mode"] == "answer" and answer.rests_on is not None
    if not shows and window.knows(f"cache:{answer.id}"):
        return None
    reply = (_as_answer if shows else _as_hint)(answer, strings.ago(home.now() - answer.created_at))
    window.learn([f"cache:{answer.id}"])
    false_hits.note(project, window.key, answer, prompt, credited=answer.tokens if shows else 0)
    ledger = {"cache_answer": answer.tokens} if shows else {"cache_hint": 0}
    tokens = strings.estimate_tokens(reply.context)
    activity_log.record(
        project.path(), found.event, event.session_id, tokens, entry=answer.id, ledger=ledger
    )
    return reply if settings["injection.show_budget"] else reply.replace(message="")
