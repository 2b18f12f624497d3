"""Turning raw turns into redacted ones, and telling which may not be kept at all."""

import os
import re
from functools import cache, partial

from somtum.core import globs, pauses
from somtum.core.errors import SettingsError
from somtum.core.project import below, locate
from somtum.core.redacted_turn import RedactedAsk, RedactedStep, RedactedTurn
from somtum.core.text import error_lines, intent
from somtum.core.turn import Step, Turn
from somtum.store.workspace import ProjectView

# Of a script, this much is enough to know it again.
_COMMAND_CHARACTERS = 600


class TurnRedactor:
    def __init__(self, view: ProjectView) -> None:
        if view.settings.privacy_problem:
            raise SettingsError(view.settings.privacy_problem)
        self._project, self._settings, self._redact = view.project, view.settings, view.redact
        self._pauses = pauses.spans(view.project)
        self._roots = cache(self._find_roots)

    def was_paused(self, turn: Turn) -> bool:
        return any(start <= ask.at <= end for start, end in self._pauses for ask in turn.asks)

    def is_excluded(self, turn: Turn) -> bool:
        """Whether the user paused Somtum, turned capture off, or excluded a path of this turn."""
        if not self._settings.capture_enabled or self.was_paused(turn):
            return True
        if not (excluded := self._settings.capture_exclude):
            return False
        typed = " ".join(step.target for step in turn.steps if step.action == "command")
        paths = [step.target for step in turn.steps if step.action != "command"]
        places = (self._project.root, turn.folder, *paths, *re.findall(r"[^\s\"';|&<>]+", typed))
        return any(globs.matches(place, excluded) for place in places if place)

    def _find_roots(self, folder: str) -> list[str]:
        """The project's root as a transcript spells it: another worktree's, or another machine's."""
        root = folder
        if os.path.isdir(folder) and (there := locate(folder)).id == self._project.id:
            inside = os.path.relpath(there.folder, there.root)
            root = folder if inside == "." else folder.removesuffix(inside).rstrip("/\\")
        elif below(self._project.root, folder) and ".claude" not in folder:
            root = self._project.root
        return sorted({root.rstrip("/\\"), self._project.root} - {""}, key=len, reverse=True)

    def _relative(self, folder: str, path: str) -> str:
        if not re.match(r"[/\\]|[A-Za-z]:", path):
            path = os.path.join(folder or self._project.root, path)
        path, roots = os.path.normpath(path), self._roots(folder)
        return (
            "." if path in roots else next(filter(None, (below(root, path) for root in roots)), "")
        )

    def _clean(self, folder: str, text: str) -> str:
        if not text:
            return ""
        for root in self._roots(folder):
            if len(root) > 3:
                text = text.replace(root + "/", "").replace(root + "\\", "")
        return self._redact(text)

    def _command(self, folder: str, command: str) -> str:
        command = self._clean(folder, command.strip())[:_COMMAND_CHARACTERS]
        for root in self._roots(folder):
            if len(root) > 3 and root in command:
                command = re.sub(re.escape(root) + r"(?![\w.-])", ".", command)
        return command

    def _step(self, folder: str, step: Step) -> RedactedStep:
        target, succeeded, error = "", step.succeeded, ""
        if step.action == "command":
            target = self._command(folder, step.target)
            # A pipeline reports its last program's status, so `pytest | tail` never fails.
            if succeeded and "|" in target and error_lines.hidden_failure(target, step.output):
                succeeded = False
            if succeeded is False:
                error = error_lines.error_line(self._clean(folder, step.output))
        elif step.action == "search" or (step.action in ("read", "edit") and step.target):
            target = self._redact(self._relative(folder, step.target or "."))
        return RedactedStep(
            action=step.action,
            target=target,
            remark=self._clean(folder, step.remark),
            succeeded=succeeded,
            error=error,
            wrote=frozenset(step.wrote),
            erased=frozenset(step.erased),
        )

    def redact(self, turn: Turn) -> RedactedTurn:
        clean = partial(self._clean, turn.folder)
        first = turn.asks[0]
        is_rule = not turn.steps and intent.was_taken_as_a_rule(first.text, turn.answer)
        folder = self._relative(turn.folder, ".")
        todos = turn.todos and {clean(todo): status for todo, status in turn.todos.items()}
        return RedactedTurn(
            asks=tuple(
                RedactedAsk(ask.record, ask.at, clean(ask.text), is_rule and ask is first)
                for ask in turn.asks
            ),
            agent=turn.agent,
            session_id=turn.session_id,
            offset=turn.offset,
            folder=None if folder in ("", ".") else folder,
            branch=turn.branch,
            steps=tuple(self._step(turn.folder, step) for step in turn.steps),
            answer=clean(turn.answer),
            ended_at=turn.ended_at,
            interrupted=turn.interrupted,
            secondhand=turn.secondhand,
            has_attachments=turn.has_attachments,
            todos=todos,
            model=turn.model,
            usage=turn.usage,
        )
