"""Handling one hook event, whichever transport brought it. Nothing here may raise or wait."""

from __future__ import annotations

import os
import sqlite3
import time

from somtum.app import project_merge
from somtum.core import home, job_queue, notices, pauses
from somtum.core.errors import BusyError, SomtumError
from somtum.core.text import strings
from somtum.hooks.event import Event, Reply
from somtum.store.database import explained
from somtum.store.workspace import Workspace, database_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Protocol

    from somtum.recall.embedding.vector_index import Meaning
    from somtum.store.database import Store

    class Resident(Protocol):
        """What a server that outlives the call can lend it."""

        connections: dict[str, Store]

        def meaning(self, workspace: Workspace) -> Meaning | None: ...


# Each hook's client event, and the module whose function of the same name answers it.
HOOKS = {
    "session_start": ("SessionStart", "session_start"),
    "subagent_start": ("SubagentStart", "session_start"),
    "pre_prompt": ("UserPromptSubmit", "prompt"),
    "pre_read": ("PreToolUse", "tool_use"),
    "post_tool": ("PostToolUseFailure", "tool_use"),
    "post_session": ("SessionEnd", "session_end"),
}
_PATIENCE = 0.2
_MIGRATED_AT_ONCE, _MERGED_AT_ONCE = 600_000, 200_000


def handle(name: str, payload: Callable[[], object], resident: Resident | None = None) -> str:
    """What to print. Every run leaves one line in the log."""
    if os.environ.get("SOMTUM_IN_HOOK"):
        return ""
    started, output = time.perf_counter(), ""
    try:
        if name not in HOOKS:
            raise SomtumError(f"no such hook; the hooks are {', '.join(HOOKS)}")
        event = Event(payload())
        reply = _answer(name, event, resident)
        is_success = name == "post_tool" and event.name == "PostToolUse"
        output = reply.as_output(event.name if is_success else HOOKS[name][0])
        outcome = f"ok — {reply.outcome}"
    except (SomtumError, OSError) as error:
        outcome = f"ERROR: {error}"
    except Exception as error:
        # An unforeseen error's own message could quote the prompt.
        outcome = f"ERROR: {type(error).__name__} at {_place_of(error)}"
    elapsed = (time.perf_counter() - started) * 1000
    home.log(strings.one_line(name)[:40] or "hook", f"{outcome} ({elapsed:.0f} ms)")
    return output


def _place_of(error: Exception) -> str:
    import traceback

    last = traceback.extract_tb(error.__traceback__)[-1]
    return f"{os.path.basename(last.filename)}:{last.lineno}"


def _answer(name: str, event: Event, resident: Resident | None) -> Reply:
    project = event.project()
    if pauses.is_paused(project) and name != "post_session":
        reminder = "Somtum is paused here. `somtum resume` restarts it."
        return Reply(outcome="paused", message=reminder if name == "session_start" else "")
    workspace = Workspace(project, _PATIENCE)
    if resident:
        workspace.spare = resident.connections
        event.meaning = resident.meaning(workspace) if name == "pre_prompt" else None
    try:
        if name in ("session_start", "pre_prompt"):
            _catch_up(workspace)
        # Each hook pays for importing its own module alone.
        module = __import__(f"somtum.hooks.{HOOKS[name][1]}", fromlist=[name])
        reply: Reply = getattr(module, name)(workspace, event)
        if resident:
            workspace.keep_connections()
        return reply
    except (sqlite3.Error, SomtumError) as error:
        failure = (
            explained(error, database_of(project.id)) if isinstance(error, sqlite3.Error) else error
        )
        if name == "session_start" and not isinstance(failure, BusyError):
            return Reply(outcome=f"ERROR: {failure}", message=f"Somtum: {failure}")
        raise failure from error
    finally:
        workspace.close()


def _catch_up(workspace: Workspace) -> None:
    """Take in what the original Somtum or another device left: at once if small, else detached."""
    project = workspace.project
    old = [store.path for store in workspace.existing_stores() if store.is_behind]
    old += map(database_of, project_merge.strays(project))
    arrived = 0
    if os.path.isdir(project.path("sync")):
        from somtum.transfer.sync.progress import unread_bytes_at_home

        arrived = unread_bytes_at_home(project, workspace.connected(project.id))
    if not (old or arrived):
        return
    # After a failure, trying again at once would only slow each prompt.
    has_failed = {"prepare", "mailbox"} & notices.standing(project).keys()
    try:
        if (
            not has_failed
            and sum(map(os.path.getsize, old)) <= _MIGRATED_AT_ONCE
            and arrived <= _MERGED_AT_ONCE
        ):
            from somtum.app.lifecycle import tend_mailbox

            project_merge.bring_up_to_date(workspace)
            tend_mailbox(workspace)
    finally:
        job_queue.add(project, "prepare")
        job_queue.start_worker()
