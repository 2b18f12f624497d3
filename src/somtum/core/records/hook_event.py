"""A hook event and its reply, in the one form that every agent's format is mapped to."""

from somtum.core.light_dataclass import Record

# What a `post_session` event reports.
TURN_END, COMPACTION, EXIT = "turn_end", "compaction", "exit"


class Event(Record):
    """A field that the agent did not send is empty."""

    # The agent's own name for the event.
    native_name: str = ""
    session_id: str = ""
    subagent_id: str = ""
    # Where the agent is now, and where it was started.
    folder: str = ""
    launch_folder: str = ""
    transcript: str = ""
    # Another client ran this agent's hook, having loaded its settings. Nothing is done.
    is_foreign: bool = False

    # session_start: startup, resume, clear, compact or fork.
    source: str = "startup"
    # In a fork: when the conversation that it copies was last answered, in milliseconds.
    answered_at: int = 0

    # pre_prompt
    prompt: str = ""
    turn_id: str = ""
    # The agent has no start event that can be relied on, so this prompt brings what a start would.
    # So does a tool's event, in a subagent or after a compaction.
    carries_start: bool = False
    # Where no event reports a compaction: the time of the latest one, in milliseconds.
    compacted_at: int = 0
    # Whether the agent can show a cached answer in place of the model's.
    can_answer: bool = True
    # The agent may drop what is added to a prompt, so the next tool's event repeats that.
    defers_context: bool = False

    # pre_read
    file: str = ""
    is_read: bool = False
    is_partial_read: bool = False
    call_id: str = ""

    # post_tool. `error` is the output of a command that is known to have failed.
    command: str = ""
    output: str = ""
    error: str = ""
    interrupted: bool = False

    # post_session
    ending: str = EXIT
    last_answer: str = ""
    inline_transcript: str = ""


class Reply(Record):
    # For the log: never the user's words.
    outcome: str
    log_level: str = "info"
    # For the model.
    context: str = ""
    # For the user.
    message: str = ""
    # Only ever set by features that the user turned on.
    answer: str = ""
    denial: str = ""

    def after(self, context: str) -> "Reply":
        return self.replace(context="\n".join(filter(None, [context, self.context])))

    def then(self, later: "Reply") -> "Reply":
        """The later reply, after this one's context and message."""
        message = "\n".join(filter(None, [self.message, later.message]))
        return later.after(self.context).replace(message=message)
