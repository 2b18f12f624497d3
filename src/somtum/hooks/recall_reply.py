"""Turning what was recalled into a hook's reply, and keeping a record of it."""

from __future__ import annotations

from somtum.core.text import strings
from somtum.hooks.event import Reply
from somtum.journal import warm_start_files
from somtum.recall.window_state import Window
from somtum.store import activity_log

TYPE_CHECKING = False
if TYPE_CHECKING:
    from somtum.hooks.event import Event
    from somtum.recall.selection import Recalled
    from somtum.store.workspace import Workspace


def window_of(workspace: Workspace, event: Event) -> Window:
    return Window(workspace.project, event.session_id, event.text("agent_id"))


def warm_start(workspace: Workspace, event: Event, window: Window) -> str:
    if context := warm_start_files.take(workspace.project, window.key):
        activity_log.record(
            workspace.project.path(),
            "warm_start",
            event.session_id,
            strings.estimate_tokens(context),
        )
    return context


def reply_with(workspace: Workspace, event: Event, occasion: str, recalled: Recalled) -> Reply:
    if recalled.told or (recalled.candidates and occasion == "prompt"):
        activity_log.record(
            workspace.project.path(),
            occasion,
            event.session_id,
            strings.estimate_tokens(recalled.context),
            method=recalled.method,
            candidates=recalled.explanation(),
        )
    titles = [strings.shorten(strings.one_line(hit.memory.title), 60) for hit in recalled.told]
    more = f" and {len(titles) - 3} more" if len(titles) > 3 else ""
    shown = titles and workspace.settings["injection.show_budget"]
    return Reply(
        outcome=f"told {len(titles)}: {recalled.method}",
        context=recalled.context,
        message=f"Somtum recalled: {' · '.join(titles[:3])}{more}" if shown else "",
    )
