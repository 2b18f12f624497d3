"""Proposing for CLAUDE.md the rules that the user keeps having to repeat."""

import difflib
import re
import stat
from dataclasses import dataclass, field
from pathlib import Path

from somtum.app.correcting.review import may_hold_a_rule
from somtum.capture.repeats import is_negated
from somtum.core import home
from somtum.core.errors import ConflictError, InputError
from somtum.core.text import intent, strings, tokenizer
from somtum.core.text.stemmer import stems
from somtum.store import brief_lines, memory_reader, statistics
from somtum.store.workspace import Workspace

_HEADING = "## Rules from past conversations"
_ALIKE = 0.6
_DECISIONS_READ = 2_000


@dataclass
class _Rule:
    words: str
    conversations: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.subject = set(stems(tokenizer.topic_words(self.words)).values())

    def is_like(self, other: "_Rule") -> bool:
        shared = len(self.subject & other.subject) / max(len(self.subject | other.subject), 1)
        return shared >= _ALIKE and is_negated(self.words) == is_negated(other.words)


def _recurring(workspace: Workspace) -> list[_Rule]:
    rules: list[_Rule] = []
    decisions = memory_reader.Filter(kind="decision")
    for memory in memory_reader.newest(workspace.store, decisions, _DECISIONS_READ):
        said = intent.directives(memory.body) or intent.directives(memory.title)
        if not said or memory.author or not may_hold_a_rule(memory):
            continue
        rule = _Rule(strings.shorten(strings.one_line(" ".join(said)), 300))
        if not (known := next(filter(rule.is_like, rules), None)):
            rules.append(known := rule)
        own = memory.id if memory.session_id == "manual" else memory.session_id
        known.conversations |= {own, *statistics.repeated_in(workspace.store, memory.id)}
    recurring = [rule for rule in rules if len(rule.conversations) > 1]
    return sorted(recurring, key=lambda rule: len(rule.conversations), reverse=True)


@dataclass
class Proposal:
    file: Path
    before: str
    after: str

    def diff(self) -> list[str]:
        before, after, name = self.before.splitlines(), self.after.splitlines(), self.file.name
        return list(difflib.unified_diff(before, after, name, name, lineterm=""))

    def apply(self) -> None:
        if _read(self.file) != self.before:
            raise ConflictError(f"{self.file} has changed meanwhile. Try again.")
        mode = stat.S_IMODE(self.file.stat().st_mode) if self.file.exists() else 0o666
        home.write(str(self.file.resolve()), self.after, mode)


def _read(file: Path) -> str:
    try:
        return file.read_bytes().decode() if file.exists() else ""
    except UnicodeError:
        raise InputError(f"{file} is not UTF-8. Save it as UTF-8 and try again.") from None


def propose(workspace: Workspace, limit: int) -> Proposal | None:
    file = Path(workspace.project.root, "CLAUDE.md")
    before = _read(file)
    present = [_Rule(line) for line in before.splitlines()]
    new: list[_Rule] = []
    briefed = [_Rule(each.body) for each in brief_lines.all_in(workspace.store)]
    for rule in briefed + _recurring(workspace):
        if not any(rule.subject <= line.subject or rule.is_like(line) for line in present + new):
            new.append(rule)
    del new[limit:]
    if not new:
        return None
    # A bare @path would make the client import that file.
    bullets = re.sub(r"(?<!\S)@[^\s`]+", r"`\g<0>`", "".join(f"- {rule.words}\n" for rule in new))
    is_last_section = _HEADING in before and "\n#" not in before.partition(_HEADING)[2]
    added = bullets if is_last_section else f"{_HEADING}\n\n{bullets}"
    if before and not is_last_section:
        added = "\n" + added
    if before and not before.endswith("\n"):
        added = "\n" + added
    line_end = "\r\n" if "\r\n" in before else "\n"
    return Proposal(file, before, before + added.replace("\n", line_end))
