"""Reading diffs, and the `apply_patch` format, which several agents give to OpenAI's models."""

import re

from somtum.core.records.turn import Step, bounded

_PATCHED_FILE = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (.+)$", re.MULTILINE)


def note_diff(step: Step, lines: list[str]) -> None:
    old, new = ("\n".join(line[1:] for line in lines if line[:1] == sign) for sign in "-+")
    step.note_edit(old, new)


def edits(patch: str) -> list[Step]:
    """One step for each file."""
    parts, steps = _PATCHED_FILE.split(patch)[1:], []
    for file, change in zip(parts[::2], parts[1::2], strict=True):
        step = Step("edit", bounded(file))
        note_diff(step, change.split("\n"))
        steps.append(step)
    return steps
