"""A turn ends, the context is about to be compacted, or the client exits.

The work is queued for the worker, so nothing is lost when the client cuts this hook short.
"""

import time

from somtum.core import home
from somtum.core.errors import InputError
from somtum.core.records.hook_event import COMPACTION, EXIT, TURN_END, Reply
from somtum.core.state import job_queue, jobs, pauses
from somtum.hooks.call import Call

# At exit, a short wait lets a conversation that starts right away hear of this one.
_EXIT_WAIT = 0.6
_READ_AT_ONCE, _READING_TIMEOUT = 24 * 2**20, 0.5
_LONGEST_ANSWER = 20_000


def _capture_job(call: Call, path: str) -> jobs.Job | None:
    event, settings = call.event, call.settings
    end = call.agent.transcripts.size(path)
    if pauses.is_paused(call.project) or not settings.capture_enabled:
        return None if end is None else jobs.SkipTranscript(path=path, end=end)
    if event.inline_transcript:
        from somtum.hooks import inline_transcript

        records = inline_transcript.redacted(event.inline_transcript, call.view.redact)
        return jobs.Capture(inline=records, session_id=event.session_id)
    if not path and event.session_id:
        return jobs.Capture(session_id=event.session_id)
    if not path:
        raise InputError("the payload names no transcript")
    if event.ending == TURN_END and call.agent.transcripts.is_written_late:
        return jobs.Capture(path=path, turn_end=end or 0, wait_for=call.agent.name)
    if end is None:
        return None
    if event.ending != TURN_END:
        return jobs.Capture(path=path)
    # An excluded turn's answer must not rest in the queue, and only the worker can tell.
    may_be_excluded = settings.capture_exclude or settings.privacy_problem
    is_usable = 0 < len(event.last_answer) <= _LONGEST_ANSWER and not may_be_excluded
    answer = call.view.redact(event.last_answer) if is_usable else ""
    return jobs.Capture(path=path, turn_end=end, answer=answer)


def begin_compaction(call: Call) -> None:
    """Forget what the conversation was told, and save what it will need afterwards."""
    path = call.transcript_location
    with call.conversation() as conversation:
        conversation.begin_compaction()
    is_gone = call.agent.transcripts.size(path) is None
    if conversation.is_subagent or is_gone or pauses.is_paused(call.project):
        return
    from somtum.journal import warm_start

    if transcript := call.agent.transcripts.open(path):
        is_small = transcript.bytes_after(0) <= _READ_AT_ONCE
        if not (
            is_small and warm_start.save(call.view, transcript, conversation.key, _READING_TIMEOUT)
        ):
            job_queue.add(call.project, jobs.SaveWarmStart(path=path, window=conversation.key))
            job_queue.start_worker()


def post_session(call: Call) -> Reply:
    deadline, event = time.monotonic() + _EXIT_WAIT, call.event
    queued = ""
    if job := _capture_job(call, call.transcript_location):
        queued = job_queue.add(call.project, job)
        job_queue.start_worker()
        home.write(call.project.path("fired", call.agent.name), "")  # For `doctor`.
    if event.ending == COMPACTION:
        begin_compaction(call)
    if not queued:
        return Reply(outcome="nothing to capture: paused, turned off, or no transcript yet")
    while event.ending == EXIT and not job_queue.is_done(queued) and time.monotonic() < deadline:
        time.sleep(0.01)
    return Reply(outcome="capture done" if job_queue.is_done(queued) else "capture queued")
