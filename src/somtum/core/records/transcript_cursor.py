"""How far a transcript has been read."""

from somtum.core.light_dataclass import Record


class Cursor(Record):
    """Positions grow with the transcript. Their unit is the agent's own: bytes, for JSONL."""

    # The start of the last turn, which may yet grow.
    resume_at: int = 0
    read_to: int = 0
    # A checksum of what lies before `read_to`, to notice a transcript that was rewritten.
    mark: str = ""
    # Up to here, it was read while there was no journal.
    unjournaled: int = 0
    # What the reader and the consumers knew at `resume_at`, and cannot learn from later records.
    context: dict[str, object] = {}
