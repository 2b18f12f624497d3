"""The folder and branch that a conversation is in. Codex names the branch only at the start."""

import os
import re
from typing import Any

from somtum.agents.codex.timeline import Timeline
from somtum.agents.fields import object_at, text_at
from somtum.core.project import below, locate

_MOVES = re.compile(r"(?:git (?:-C (\S+) )?(switch|checkout)|gh pr checkout)\b(.*)")
_REPORTED = re.compile(
    r"(?:Switched to (?:a new |and reset )?branch|Already on) '([^'\s]+)'|HEAD is now at "
)
_CREATES = {"-b", "-B", "-c", "-C", "--create", "--force-create", "--orphan"}
_NAME = re.compile(r"\w[\w./+#@-]*")


def _is_one_checkout(folder: str, other: str) -> bool:
    if folder == other or "\0" in folder + other:
        return folder == other
    if os.path.isdir(folder) and os.path.isdir(other):
        return locate(folder).root == locate(other).root
    return bool(below(folder, other) or below(other, folder))


def _named(verb: str, words: list[str], known: list[str]) -> str | None:
    """The branch that a command goes to: empty for none, and None if it stays or there is no telling."""
    if "--detach" in words or "-d" in words:
        return ""
    created = [words[at + 1] for at, word in enumerate(words[:-1]) if word in _CREATES]
    names = created or [word for word in words if not word.startswith("-") and ">" not in word]
    if len(names) != 1 or not _NAME.fullmatch(names[0]) or "--" in words:
        return None
    # What `git checkout` is given may as well be a file.
    return names[0] if created or verb == "switch" or names[0] in known else None


class Position:
    def __init__(self, context: dict[str, Any], timeline: Timeline) -> None:
        self._context, self._timeline = context, timeline

    @property
    def folder(self) -> str:
        return self._timeline.get("folder", text_at(self._context, "folder"))

    def _branch_in(self, folder: str) -> tuple[str, str]:
        """Each checkout has its own: its name in the timeline, and its first value."""
        if _is_one_checkout(text_at(self._context, "folder"), folder):
            return "branch", text_at(self._context, "branch")
        return f"branch in {folder}", ""

    @property
    def branch(self) -> str | None:
        return self._timeline.get(*self._branch_in(self.folder)) or None

    def follow_settings(self, settings: dict[str, Any]) -> None:
        folder = text_at(settings, "cwd") or self.folder
        self._timeline.put("folder", folder)
        if branch := text_at(object_at(settings, "git"), "branch"):
            self._timeline.put(self._branch_in(folder)[0], branch)

    def follow_command(self, command: str, folder: str, succeeded: bool, output: str) -> None:
        """Git's own report counts even if a later part of the command line failed."""
        if "switch" not in command and "checkout" not in command:
            return
        name, first = self._branch_in(self.folder)
        known = [first, *self._timeline.values(name)]
        folder, branch, moved = os.path.join(self.folder, folder), None, False
        for part in map(str.strip, re.split(r"[;&|\n]", re.sub("[\"']", "", command))):
            if part.startswith("cd "):
                folder = os.path.join(folder, os.path.expanduser(part[3:].strip()))
            elif move := _MOVES.match(part):
                where = os.path.normpath(os.path.join(folder, move[1] or ""))
                if moved := _is_one_checkout(self.folder, where):
                    named = _named(move[2], move[3].split(), known) if succeeded else None
                    branch = branch if named is None else named
        if moved:
            reported = _REPORTED.findall(output)
            # A reset prints the same words as a detached checkout.
            branch = next(
                (each for each in reversed(reported) if each or "reset" not in command), branch
            )
        if branch is not None:
            self._timeline.put(name, branch)
