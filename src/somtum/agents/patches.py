"""Reading the `apply_patch` format, which several agents give to OpenAI's models."""

import re

from somtum.core.records.turn import Step, bounded

_PATCHED_FILE = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (.+)$", re.MULTILINE)


def edits(patch: str) -> list[Step]:
    """One step for each file."""
    parts, steps = _PATCHED_FILE.split(patch)[1:], []
    for file, change in zip(parts[::2], parts[1::2], strict=True):
        step = Step("edit", bounded(file))
        old, new = (
            "\n".join(line[1:] for line in change.split("\n") if line[:1] == sign) for sign in "-+"
        )
        step.note_edit(old, new)
        steps.append(step)
    return steps
