"""A conversation or a subagent begins."""

from __future__ import annotations

import os

from somtum.agents.claude_code import paths
from somtum.app.ingest import missed_transcripts
from somtum.core import job_queue, notices
from somtum.core.text import strings
from somtum.hooks.event import Reply
from somtum.hooks.recall_reply import reply_with, warm_start, window_of
from somtum.recall import pinned

TYPE_CHECKING = False
if TYPE_CHECKING:
    from somtum.hooks.event import Event
    from somtum.recall.window_state import Window
    from somtum.store.workspace import Workspace


def _begin(workspace: Workspace, event: Event, window: Window) -> list[str]:
    """Once for each window: start the background work, and gather what the user must hear."""
    if window.knows("news"):
        return []
    window.learn(["news"])
    news = [*workspace.settings.warnings[:3], *notices.standing(workspace.project).values()]
    own = event.text("transcript_path")
    folder = os.path.dirname(own) or paths.transcripts_folder(workspace.project.root)
    missed = missed_transcripts.missed(workspace, folder, own)
    if missed and workspace.settings["diagnostics.first_session_check"]:
        count = strings.count(len(missed), "recent conversation")
        news.append(
            f"{count} went uncaptured, and will be read now. `somtum doctor` finds the cause."
        )
    job_queue.add(workspace.project, "start", missed=missed)
    job_queue.start_worker()
    return [f"Somtum: {strings.one_line(each)}" for each in news]


def session_start(workspace: Workspace, event: Event) -> Reply:
    source = event.text("source") or "startup"
    reply = Reply(outcome="injection is off")
    with window_of(workspace, event) as window:
        warm = warm_start(workspace, event, window) if source == "compact" else ""
        if source == "compact":
            window.end_compaction()
        news = [] if source == "compact" else _begin(workspace, event, window)
        if workspace.settings["injection.enabled"]:
            recalled = pinned.rules(workspace, window)
            titles = (
                pinned.last_conversation(workspace, window)
                if source in ("startup", "clear")
                else ""
            )
            recalled.context = "\n".join(filter(None, [recalled.context, titles]))
            reply = reply_with(workspace, event, "start", recalled)
    return reply.after(warm).replace(message="\n".join(filter(None, [reply.message, *news])))


def subagent_start(workspace: Workspace, event: Event) -> Reply:
    if not workspace.settings["injection.enabled"]:
        return Reply(outcome="injection is off")
    with window_of(workspace, event) as window:
        reply = reply_with(workspace, event, "subagent", pinned.rules(workspace, window))
    return reply.replace(message="")
