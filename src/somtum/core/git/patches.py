"""Reading the patches that git prints."""

import re

from somtum.core.light_dataclass import Record

# Asks for bare lines, whatever the user's settings.
PATCH = "-U0 --no-color --no-ext-diff --no-textconv --no-renames --src-prefix=a/ --dst-prefix=b/".split()


class FileChange(Record):
    added: list[str] = []
    removed: list[str] = []


def changes_in(patch: str) -> dict[str, FileChange]:
    """By file. It may hold several commits."""
    changes: dict[str, FileChange] = {}
    for part in f"\n{patch}".split("\ndiff --git ")[1:]:
        header, _, hunks = part.partition("\n@@")
        if names := re.findall(r'(?m)^(?:---|\+\+\+) "?\w/(.*?)["\t]*$', header):
            change, lines = changes.setdefault(names[-1], FileChange()), hunks.split("\n")
            change.added += [line[1:] for line in lines if line.startswith("+")]
            change.removed += [line[1:] for line in lines if line.startswith("-")]
    return changes


def changed_lines(patch: str) -> set[str]:
    """Each with its sign, whatever its file and its indent."""
    found = set()
    for change in changes_in(patch).values():
        found |= {f"+{line.strip()}" for line in change.added}
        found |= {f"-{line.strip()}" for line in change.removed}
    return found - {"+", "-"}
