"""The kinds of work that the background worker does, most urgent first."""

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
    # The conversation's key.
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


class Capture(Job):
    """Read a transcript: the one at `path`, the one in `inline`, or the one of `session_id`."""

    task = "capture"
    path: str = ""
    # It came inside the hook's payload, and is already redacted.
    inline: str = ""
    session_id: str = ""
    # How far the transcript reached when a turn ended. None at a compaction or an exit.
    turn_end: int | None = None
    # Redacted. The client may report the answer before it has written it down.
    answer: str = ""
    # The agent to wait for, if it may not have written the turn down yet.
    wait_for: str = ""

    def subject(self) -> str:
        return f"{self.inline or self.path or self.session_id} {self.turn_end is None}"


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
    job = _KINDS[stored["task"]].from_json(stored)
    return job if job.project_id and job.folder else None
