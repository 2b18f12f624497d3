"""Noticing, at a conversation's start, that earlier ones went uncaptured."""

from __future__ import annotations

import os
import re

from somtum.core import home, job_queue
from somtum.store import transcript_cursors

TYPE_CHECKING = False
if TYPE_CHECKING:
    from somtum.store.workspace import Workspace

_NEWEST = 5
_TAIL_BYTES = 400_000


def _ends_with_unread_answer(path: str, read_to: int) -> bool:
    """A window that is in the middle of a turn ends with a prompt or a tool call instead."""
    with open(path, "rb") as stream:
        stream.seek(max(read_to, os.path.getsize(path) - _TAIL_BYTES))
        lines = stream.read().split(b"\n")
    last = next(
        (line for line in reversed(lines) if re.search(rb'"type": ?"(?:user|assistant)"', line)),
        b"",
    )
    return (
        bool(re.search(rb'"type": ?"assistant"', last))
        and b'"tool_use"' not in last
        and b"<synthetic>" not in last
    )


def missed(workspace: Workspace, folder: str, besides: str = "") -> list[str]:
    """The latest transcripts in the client's folder whose last answer no hook reported."""
    project, store = workspace.project, workspace.connected(workspace.project.id)
    is_under_way = any(name.startswith(f"capture_{project.id}") for name in job_queue.waiting())
    if not (store and store.is_current and workspace.settings["capture.enabled"]) or is_under_way:
        return []
    paths = [
        os.path.join(folder, name) for name in home.names_in(folder) if name.endswith(".jsonl")
    ]
    since = home.age(project.path("project.json"))
    recent = sorted(
        (age, path) for path in paths if (age := home.age(path)) < since and path != besides
    )
    return [
        path
        for _, path in recent[:_NEWEST]
        if _ends_with_unread_answer(
            path, transcript_cursors.get(store, os.path.realpath(path)).read_to
        )
    ]
