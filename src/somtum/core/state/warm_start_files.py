"""Context that is saved before a compaction, and injected once into its conversation after it."""

import os

from somtum.core import home
from somtum.core.light_dataclass import Record
from somtum.core.state import state_files

_LIFETIME_MS = 30 * 60_000


class _WarmStart(Record):
    project_id: str = ""
    created_at: int = 0
    # The conversation's key. Existing files fix this name.
    window: str = ""
    context: str = ""


def _of_project(project_id: str) -> dict[str, _WarmStart]:
    """By file. Any project's expired ones are removed on the way."""
    found = {}
    for name in home.names_in(home.path("warmstart")):
        if name.startswith("ws_") and name.endswith(".json"):
            saved = state_files.read(file := home.path("warmstart", name), _WarmStart)
            if home.now() - saved.created_at > _LIFETIME_MS:
                home.remove(file)
            elif saved.project_id == project_id:
                found[file] = saved
    return found


def save(project_id: str, conversation_key: str, context: str) -> None:
    time = home.now()
    saved = _WarmStart(
        project_id=project_id, created_at=time, window=conversation_key, context=context
    )
    with state_files.LockedFile(home.path("session", "warmstart.lock")):
        take(project_id, conversation_key)
        while os.path.exists(file := home.path("warmstart", f"ws_{project_id}_{time}.json")):
            time += 1
        state_files.write(file, saved)


def take(project_id: str, conversation_key: str) -> str:
    for file, saved in _of_project(project_id).items():
        if saved.window == conversation_key and home.remove(file):
            return saved.context
    return ""


def remove_all(project_id: str) -> None:
    for file in _of_project(project_id):
        home.remove(file)
