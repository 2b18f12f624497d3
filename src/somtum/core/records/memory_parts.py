"""The body of a captured memory: one `Label: text` line for each part."""

from collections.abc import Mapping

LABELS = (
    "Asked",
    "Proposed",
    "Then",
    "Corrected",
    "Decided",
    "Why",
    "Turned down",
    "Tried",
    "Failed",
    "Error",
    "Cause",
    "Did not help",
    # Stored memories have this in its place.
    "Ruled out",
    "Answer",
    "Outcome",
    "Later",
    "Commit",
    "Worked",
)
# A memory that only reports a passing state. It is found by search, and never told unasked.
TRANSIENT = "transient"
# An approach that was tried and given up.
DEAD_END = "dead-end"
# A fix after which nothing was run.
UNTESTED = "untested"
# It was typed in the place of something wrong, and belongs with that.
CORRECTION = "correction"


def render(parts: Mapping[str, str]) -> str:
    """In the order given, leaving out the empty parts."""
    lines = ((label, " ".join(text.splitlines()).strip()) for label, text in parts.items())
    return "\n".join(f"{label}: {text}" for label, text in lines if text)


def parse(body: str) -> dict[str, str]:
    """The parts by label, in order; nothing if any line is free text."""
    parts: dict[str, str] = {}
    for line in body.strip().splitlines():
        label, _, text = line.partition(": ")
        if label not in LABELS or label in parts or not text:
            return {}
        parts[label] = text
    return parts


def among_words(body: str) -> dict[str, str]:
    """The parts of a body that may also have free text, as a rule has the user's own words."""
    return {label: text for line in body.splitlines() for label, text in parse(line).items()}
