"""A memory before it has an id and a place."""

from dataclasses import dataclass, field

from somtum.core.records import memory_parts
from somtum.core.records.redacted_turn import RedactedAsk


@dataclass
class Note:
    """`ask` is the record that the memory's id derives from; `part` tells two from one ask apart."""

    ask: RedactedAsk
    kind: str
    title: str
    parts: dict[str, str] = field(default_factory=dict)
    files: list[str] = field(default_factory=list)
    part: str = ""
    tags: list[str] = field(default_factory=list)
    # A rule, as the user typed it.
    words: str = ""

    @property
    def body(self) -> str:
        return "\n".join(filter(None, [self.words, memory_parts.render(self.parts)]))
