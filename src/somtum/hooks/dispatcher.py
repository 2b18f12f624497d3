"""Handling one hook event, whichever transport brought it. Nothing here may raise or wait."""

import json
import os
import time
from collections.abc import Callable
from typing import Any, Protocol

from somtum.agents import registry
from somtum.agents.fields import text_at
from somtum.agents.protocol import Agent
from somtum.core import log
from somtum.core.errors import BusyError, InputError, NewerStoreError, SomtumError
from somtum.core.project import Project, is_id, locate
from somtum.core.records.hook_event import Event, Reply
from somtum.core.state import pauses
from somtum.core.text import strings
from somtum.hooks.call import Call
from somtum.recall.nearness import Nearness
from somtum.store import activity_log
from somtum.store.database import Store
from somtum.store.workspace import ProjectView


class Resident(Protocol):
    """What a server that outlives the call can lend it."""

    connections: dict[str, Store]

    def meaning(self, view: ProjectView, wait: float = 0) -> Nearness | None: ...


# The module that answers each hook, in a function named after the hook.
HOOKS = {
    "session_start": "session_start",
    "subagent_start": "session_start",
    "pre_prompt": "prompt",
    "pre_read": "tool_use",
    "post_tool": "tool_use",
    "post_session": "session_end",
}
_LOCK_TIMEOUT = 0.2
# A first prompt often comes while the server is still loading its model.
_LOADING_TIMEOUT = 2.0


def handle(
    name: str, payload: Callable[[], object], resident: Resident | None = None, agent_name: str = ""
) -> str:
    """What to print. Every run leaves one line in the log."""
    if os.environ.get("SOMTUM_IN_HOOK"):
        return ""
    started, output, project_id = time.perf_counter(), "", ""
    try:
        if name not in HOOKS:
            raise InputError(f"no such hook; the hooks are {', '.join(HOOKS)}")
        if not isinstance(fields := payload(), dict):
            raise InputError("the payload is not a JSON object")
        agent = registry.get(agent_name) if agent_name else registry.sender_of(fields)
        event = agent.hook_format.parse(name, fields)
        if event.is_foreign:
            reply = Reply(outcome=f"another client ran a hook of {agent.label}")
        else:
            project = _project_of(event, text_at(fields, "project_id"))
            project_id = project.id
            reply, sent = _answer(name, agent, event, project, resident)
            output = agent.hook_format.render(name, event, reply)
            _record_sent(project, sent, output)
    except Exception as error:
        reply = Reply(outcome=log.describe(error), log_level="error")
    elapsed = (time.perf_counter() - started) * 1000
    source = strings.one_line(name)[:40] or "hook"
    log.write(reply.log_level, source, f"{reply.outcome} ({elapsed:.0f} ms)", project_id)
    return output


def _record_sent(project: Project, sent: list[dict[str, Any]], output: str) -> None:
    """Only what the agent's format had a place for. Every format is JSON."""
    for entry in sent:
        if json.dumps(entry["text"])[1:-1] in output:
            activity_log.record_sent(project.path(), entry)


def _project_of(event: Event, chosen_id: str) -> Project:
    """The agent's `cd` may leave the project that it was started in."""
    project = locate(event.folder or event.launch_folder or ".")
    if event.launch_folder and event.launch_folder != project.root:
        launched = locate(event.launch_folder)
        project = project if launched.id == project.id else launched
    # The original Somtum let a payload override the id, and `doctor` uses that.
    if chosen_id:
        if not is_id(chosen_id):
            raise InputError("project_id may hold only letters, digits, - and _")
        project.id = chosen_id
    return project


def _meaning(view: ProjectView, resident: Resident | None, may_wait: bool) -> Nearness | None:
    if resident:
        return resident.meaning(view, _LOADING_TIMEOUT if may_wait else 0)
    return meaning_from_a_server(view)


def meaning_from_a_server(view: ProjectView) -> Nearness | None:
    """A command hook loads no model. It asks a running `somtum mcp`, if there is one."""
    from somtum.hooks import server_sockets

    if not (view.settings.retrieval_embeddings_enabled and (sockets := server_sockets.listening())):
        return None
    from somtum.hooks.server_meaning import ServerMeaning

    return ServerMeaning(view.settings, sockets)


def _answer(
    name: str, agent: Agent, event: Event, project: Project, resident: Resident | None
) -> tuple[Reply, list[dict[str, Any]]]:
    """The reply, and the record of each text in it."""
    is_start = name == "session_start"
    if pauses.is_paused(project) and name != "post_session":
        reminder = "Somtum is paused here. `somtum resume` restarts it."
        return Reply(outcome="paused", message=reminder if is_start else ""), []
    view = ProjectView(project, _LOCK_TIMEOUT, resident.connections if resident else None)
    try:
        if is_start or name == "pre_prompt":
            from somtum.app.runtime import pending_upkeep

            pending_upkeep.work_off(view)
        # Each hook pays for importing its own module alone.
        module = __import__(f"somtum.hooks.{HOOKS[name]}", fromlist=[name])
        call = Call(agent, event, view, lambda may_wait: _meaning(view, resident, may_wait))
        return getattr(module, name)(call), call.sent
    except SomtumError as error:
        # A window that was left open over an upgrade has no start at which to be told.
        is_outdated = name == "pre_prompt" and isinstance(error, NewerStoreError)
        if not (is_start or is_outdated) or isinstance(error, BusyError):
            raise
        return Reply(outcome=str(error), log_level="error", message=f"Somtum: {error}"), []
    finally:
        view.close()
