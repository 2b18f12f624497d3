"""A turn ends, the context is about to be compacted, or the client exits.

The work is queued for the worker, so nothing is lost when the client cuts this hook short.
"""

from __future__ import annotations

import os
import time

from somtum.core import job_queue, pauses
from somtum.core.errors import SomtumError
from somtum.hooks.event import Reply
from somtum.recall.window_state import Window

TYPE_CHECKING = False
if TYPE_CHECKING:
    from somtum.hooks.event import Event
    from somtum.store.workspace import Workspace

# At exit, a short wait lets a conversation that starts right away hear of this one.
_EXIT_WAIT = 0.6
_READ_AT_ONCE, _READING_SECONDS = 24 * 2**20, 0.5
_ANSWER_KEPT = 20_000


def _queue_capture(workspace: Workspace, event: Event) -> str | None:
    project, path = workspace.project, event.text("transcript_path")
    path = path and os.path.join(project.folder, os.path.expanduser(path))
    if pauses.is_paused(project) or not workspace.settings["capture.enabled"]:
        if os.path.isfile(path):
            return job_queue.add(project, "pass_over", path, path=path, end=os.path.getsize(path))
        return None
    if inline := event.text("transcript"):
        from somtum.hooks import inline_transcript

        records = inline_transcript.redacted(inline, workspace.redact)
        return job_queue.add(
            project, "capture", records, inline=records, session_id=event.session_id
        )
    if not path and event.session_id:
        return job_queue.add(project, "capture", event.session_id, session_id=event.session_id)
    if not path:
        raise SomtumError("the payload names no transcript")
    if not os.path.isfile(path):
        return None
    if event.name != "Stop":
        return job_queue.add(project, "capture", path, path=path)
    settings = workspace.settings
    answer = event.text("last_assistant_message")
    # An excluded turn's answer must not rest in the queue, and only the worker can tell.
    usable = 0 < len(answer) <= _ANSWER_KEPT and not (
        settings["capture.exclude"] or settings.unread_privacy
    )
    return job_queue.add(
        project,
        "capture",
        path + " turn",
        path=path,
        turn_end=os.path.getsize(path),
        answer=workspace.redact(answer) if usable else "",
    )


def _before_compaction(workspace: Workspace, event: Event) -> None:
    with Window(workspace.project, event.session_id, event.text("agent_id")) as window:
        window.begin_compaction()
    path = event.text("transcript_path")
    if window.is_subagent or not os.path.isfile(path) or pauses.is_paused(workspace.project):
        return
    from somtum.journal import warm_start

    if os.path.getsize(path) > _READ_AT_ONCE or not warm_start.save(
        workspace, path, window.key, _READING_SECONDS
    ):
        job_queue.add(workspace.project, "warm_start", window.key, path=path, window=window.key)
        job_queue.start_worker()


def post_session(workspace: Workspace, event: Event) -> Reply:
    deadline = time.monotonic() + _EXIT_WAIT
    job = _queue_capture(workspace, event)
    if job:
        job_queue.start_worker()
    if event.name == "PreCompact":
        _before_compaction(workspace, event)
    if job is None:
        return Reply(outcome="nothing to capture: paused, turned off, or no transcript yet")
    while (
        event.name not in ("Stop", "PreCompact")
        and not job_queue.is_done(job)
        and time.monotonic() < deadline
    ):
        time.sleep(0.01)
    return Reply(outcome="capture done" if job_queue.is_done(job) else "capture queued")
