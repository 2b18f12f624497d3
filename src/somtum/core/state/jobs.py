"""The kinds of work that the background worker does, most urgent first.

Task names and field names are stored in queue files, so they cannot change.
"""

from somtum.core.light_dataclass import Record


class Job(Record):
    """`task` names the kind. The fields here are filled in when the job is queued."""

    task = ""
    project_id: str = ""
    folder: str = ""
    at: int = 0
    # Stands for the API key and login of the process that queued the job.
    account: str = ""

    def subject(self) -> str:
        """A job replaces any waiting one of the same task, project and subject."""
        return ""


class SaveWarmStart(Job):
    task = "warm_start"
    path: str = ""
    # The conversation's key. Jobs that are already queued fix this name.
    window: str = ""

    def subject(self) -> str:
        return self.window


class SkipTranscript(Job):
    """Mark a transcript as read up to `end`, because capture was paused or off."""

    task = "pass_over"
    path: str = ""
    end: int = 0

    def subject(self) -> str:
        return self.path


class CaptureTurn(Job):
    """A turn has just ended, when the transcript had reached `turn_end`."""

    task = "capture"
    path: str = ""
    turn_end: int = 0
    # Redacted. The client may report the answer before it has written it down.
    answer: str = ""
    # The agent to wait for, if it may not have written the turn down yet.
    wait_for: str = ""

    def subject(self) -> str:
        return f"{self.path} turn"


class CaptureInline(Job):
    """A transcript that came inside the hook's payload, already redacted."""

    task = "capture"
    inline: str = ""
    session_id: str = ""

    def subject(self) -> str:
        return self.inline


class CaptureConversation(Job):
    """A conversation has ended or is being compacted. Without a path, its id finds the transcript."""

    task = "capture"
    path: str = ""
    session_id: str = ""

    def subject(self) -> str:
        return self.path or self.session_id


class Maintain(Job):
    """Migrate and merge the project's stores, and take in its mailbox."""

    task = "prepare"


class StartConversation(Job):
    task = "start"
    # Transcripts whose last answer no hook reported.
    missed: list[str] = []


class ReadCommits(Job):
    task = "commits"


class WriteCopies(Job):
    """Write the Markdown copies that a large import has left for later."""

    task = "copies"


class Embed(Job):
    task = "embed"


class Sync(Job):
    task = "sync"


class Distill(Job):
    task = "distill"
    # An earlier batch has run, so the rest need not reach `extraction.min_new_tokens`.
    under_way: bool = False


class UpdateBrief(Job):
    task = "brief"


_KINDS = {kind.task: kind for kind in Job.__subclasses__()}
TASKS = tuple(_KINDS)


def from_json(stored: object) -> Job | None:
    """None if it is not a job that this version knows."""
    if not isinstance(stored, dict) or stored.get("task") not in TASKS:
        return None
    kind = _KINDS[stored["task"]]
    if kind is CaptureConversation and "turn_end" in stored:
        kind = CaptureTurn
    elif kind is CaptureConversation and "inline" in stored:
        kind = CaptureInline
    job = kind.from_json(stored)
    return job if job.project_id and job.folder else None
