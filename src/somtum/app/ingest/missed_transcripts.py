"""Noticing, at a conversation's start, that earlier ones went uncaptured."""

import os

from somtum.agents.protocol import Agent
from somtum.core import home
from somtum.core.state import job_queue
from somtum.store import transcript_cursors
from somtum.store.workspace import ProjectView

_NEWEST = 5


def find(view: ProjectView, agent: Agent, current: str = "") -> list[str]:
    """The agent's latest transcripts whose last answer no hook reported."""
    project, store = view.project, view.ready_store()
    is_under_way = any(name.startswith("capture_") for name in job_queue.waiting_for(project))
    if not store or not view.settings.capture_enabled or is_under_way:
        return []
    installed_for = home.age(project.path("project.json"))
    recent = sorted(
        (age, path)
        for path in agent.transcripts.recent(project, current)
        if (age := agent.transcripts.age(path)) < installed_for and path != current
    )
    return [
        path
        for _, path in recent[:_NEWEST]
        if agent.transcripts.ends_with_answer(
            path, transcript_cursors.get(store, os.path.realpath(path)).read_to
        )
    ]
