"""Context that is saved before a compaction, and given once to its own window after it."""

from __future__ import annotations

import os

from somtum.core import home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from somtum.core.project import Project

_LIFETIME_MS = 30 * 60_000


def _files_of(project: Project, window_key: str) -> list[tuple[str, str]]:
    """The window's files with their contexts. Any project's expired ones go on the way."""
    found = []
    for name in home.names_in(home.path("warmstart")):
        if name.startswith("ws_") and name.endswith(".json"):
            state = home.read_state(file := home.path("warmstart", name))
            created_at = state.get("created_at")
            if not isinstance(created_at, int) or home.now() - created_at > _LIFETIME_MS:
                home.remove(file)
            elif (state.get("project_id"), state.get("window")) == (project.id, window_key):
                found.append((file, state["context"]))
    return found


def save(project: Project, window_key: str, context: str) -> None:
    moment = home.now()
    state = {
        "project_id": project.id,
        "created_at": moment,
        "window": window_key,
        "context": context,
    }
    with home.BriefLock(home.path("session", "warmstart")):
        for older, _ in _files_of(project, window_key):
            home.remove(older)
        while os.path.exists(file := home.path("warmstart", f"ws_{project.id}_{moment}.json")):
            moment += 1
        home.write_state(file, state)


def take(project: Project, window_key: str) -> str:
    return next(
        (context for file, context in _files_of(project, window_key) if home.remove(file)), ""
    )
