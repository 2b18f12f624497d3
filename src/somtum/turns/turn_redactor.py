"""Turning raw turns into redacted ones, and telling which may not be kept at all."""

import os
import re
import zlib
from collections.abc import Callable, Iterator
from functools import cache

from somtum.core import anchors, globs
from somtum.core.errors import SettingsError
from somtum.core.git.repository import Repository
from somtum.core.project import below, locate
from somtum.core.records.redacted_turn import (
    RedactedAsk,
    RedactedMessage,
    RedactedStep,
    RedactedTurn,
)
from somtum.core.records.turn import Step, Turn
from somtum.core.state import pauses
from somtum.core.text import error_lines, intent, strings, tokenizer
from somtum.store.workspace import ProjectView
from somtum.turns import shell_commands, shell_edits
from somtum.turns.private_words import PrivateWords
from somtum.turns.shell_edits import ShellEdit

# Of a script, this much is enough to know it again.
_COMMAND_CHARACTERS = 600
# Where clients make worktrees inside a checkout. They may be gone when a transcript is read.
_INNER_WORKTREE = re.compile(r"(?<![\w/.-])\.(?:[\w-]+/)?worktrees/[\w.+-]+/(?=[\w.])")


class TurnRedactor:
    """With `author`, all that it reads is that person's."""

    def __init__(self, view: ProjectView, author: str = "") -> None:
        self._author = author
        if view.settings.privacy_problem:
            raise SettingsError(view.settings.privacy_problem)
        self._project, self._settings, self._redact = view.project, view.settings, view.redact
        self._pauses = [] if author else pauses.spans(view.project)
        self.excluded_paths = view.settings.capture_exclude
        self._roots = cache(self._find_roots)

    def was_paused(self, turn: Turn) -> bool:
        """A pause that begins while the agent works takes the whole turn."""
        times = [(ask.at, ask.uncertainty) for ask in turn.asks]
        times += [(message.at, 0) for message in turn.messages]
        return any(start - slack <= at <= end for start, end in self._pauses for at, slack in times)

    def is_kept_out(self, turn: Turn) -> bool:
        """Whether the user paused Somtum, turned capture off, or excluded the whole project."""
        if not self._settings.capture_enabled or self.was_paused(turn):
            return True
        if turn.asks[0].private and not tokenizer.has_topic(turn.asks[0].text):
            return True  # The answer to a private prompt would give it away.
        return globs.matches(self._project.root, self.excluded_paths)

    def _find_roots(self, folder: str) -> list[str]:
        """The project's root as a transcript spells it: another worktree's, or another machine's."""
        root = folder
        if os.path.isdir(folder) and (there := locate(folder)).id == self._project.id:
            inside = os.path.relpath(there.folder, there.root)
            root = folder if inside == "." else folder.removesuffix(inside).rstrip("/\\")
        elif below(self._project.root, folder) and ".claude" not in folder:
            root = self._project.root
        roots = {root.rstrip("/\\"), self._project.root, *Repository(self._project).worktrees()}
        return sorted(roots - {""}, key=len, reverse=True)

    def _relative(self, folder: str, path: str) -> str:
        if not re.match(r"[/\\]|[A-Za-z]:", path):
            path = os.path.join(folder or self._project.root, path)
        path, roots = os.path.normpath(path), self._roots(folder)
        inside = next(filter(None, (below(root, path) for root in roots)), "")
        return "." if path in roots else _INNER_WORKTREE.sub("", inside)

    def redact(self, turn: Turn, private: PrivateWords) -> RedactedTurn:
        clean = _Cleaner(self._redact, self._roots(turn.folder), private)
        steps = tuple(self._step(turn.folder, step, clean) for step in turn.steps)
        first = turn.asks[0]
        is_rule = not turn.steps and intent.was_taken_as_a_rule(first.text, turn.answer)
        folder = self._relative(turn.folder, ".")
        return RedactedTurn(
            asks=tuple(
                RedactedAsk(ask.record, ask.at, clean(ask.text), is_rule and ask is first)
                for ask in turn.asks
            ),
            agent=turn.agent,
            session_id=turn.session_id,
            offset=turn.offset,
            folder=None if folder in ("", ".") else folder,
            branch=turn.branch and private.out_of(turn.branch),
            steps=steps,
            messages=tuple(_messages(turn, steps, clean)),
            answer=clean(turn.answer),
            ended_at=turn.ended_at,
            interrupted=turn.interrupted,
            secondhand=turn.secondhand,
            has_attachments=turn.has_attachments,
            todos=turn.todos and {clean(todo): status for todo, status in turn.todos.items()},
            title=clean(turn.title),
            model=turn.model,
            usage=turn.usage,
            has_private=any(ask.private for ask in turn.asks),
            follows_rewind=turn.follows_rewind,
            may_be_a_copy=turn.may_be_a_copy,
            author=self._author or turn.author,
        )

    def _shell_edit(self, folder: str, edit: ShellEdit, clean: "_Cleaner") -> RedactedStep:
        path, old, new = self._relative(folder, edit.file), edit.old, edit.new
        if old and new.strip():
            # A substitution gives only a part of each line, and the file has the rest.
            content = _text_of(os.path.join(self._project.root, path))
            if lines := "\n".join(each for each in content.split("\n") if new in each):
                old, new = lines.replace(new, old), lines
        before, after = anchors.of_text(old), anchors.of_text(new)
        wrote, erased = frozenset(after - before), frozenset(before - after)
        return RedactedStep("edit", clean(path), succeeded=True, wrote=wrote, erased=erased)

    def _step(self, folder: str, step: Step, clean: "_Cleaner") -> RedactedStep:
        remark = clean(step.remark)
        if step.action == "command":
            command, succeeded = clean.command(step.target), step.succeeded
            # A pipeline reports its last program's status, so `pytest | tail` never fails.
            if succeeded and "|" in command and error_lines.hidden_failure(command, step.output):
                succeeded = False
            error = error_lines.error_line(clean(step.output)) if succeeded is False else ""
            edits = shell_edits.of(step.target) if step.succeeded else ()
            made = tuple(self._shell_edit(folder, edit, clean) for edit in edits)
            return RedactedStep("command", command, remark, succeeded, error, edits=made)
        path = ""
        if step.action == "search" or (step.action in ("read", "edit") and step.target):
            path = self._relative(folder, step.target or ".")
        wrote, erased, uncertain = _changed_lines(
            step, path and os.path.join(self._project.root, path)
        )
        swaps = [*step.fragments, *step.changes]
        return RedactedStep(
            step.action,
            clean(path),
            remark,
            step.succeeded,
            wrote=wrote,
            erased=erased,
            uncertain=uncertain,
            file=_checksum(path or step.target),
            swaps=frozenset((_checksum(old), _checksum(new)) for old, new in swaps),
        )


def _text_of(file: str) -> str:
    return (anchors.read_source(file) or b"").decode("utf-8", "replace")


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode("utf-8", "replace"))


class _Cleaner:
    """Redacts one turn's texts, each of them once."""

    def __init__(
        self, redact: Callable[[str], str], roots: list[str], private: PrivateWords
    ) -> None:
        self._redact, self._roots = redact, [root for root in roots if len(root) > 3]
        self._private = private
        self._done = {"": ""}

    def __call__(self, text: str) -> str:
        if (cleaned := self._done.get(text)) is None:
            cleaned = text
            for root in self._roots:
                cleaned = cleaned.replace(root + "/", "").replace(root + "\\", "")
            cleaned = _INNER_WORKTREE.sub("", cleaned) if "worktrees/" in cleaned else cleaned
            # Secrets first: one that has lost a part is no longer recognised.
            cleaned = self._done[text] = self._private.out_of(
                self._redact(self._private.phrases_out_of(cleaned))
            )
        return cleaned

    def command(self, command: str) -> str:
        """One that is cut short ends in "…"."""
        whole = command.strip()
        # Whole lines only: half a secret would not be recognised as one.
        lines = whole[: max(whole.find("\n", _COMMAND_CHARACTERS), 0) or None]
        command = self(lines)
        if lines != whole or len(command) > _COMMAND_CHARACTERS:
            command = f"{command[:_COMMAND_CHARACTERS]} …"
        for root in self._roots:
            command = re.sub(re.escape(root) + r"(?![\w.-])", ".", command)
        return command


def _changed_lines(step: Step, file: str) -> tuple[frozenset[int], frozenset[int], frozenset[int]]:
    """Where the file still holds a replacement, it shows the whole lines that were changed."""
    whole, uncertain = Step("edit", wrote=set(step.wrote), erased=set(step.erased)), set()
    content = _text_of(file) if step.fragments else ""
    for old, new in step.fragments:
        if new.strip() and content.count(new) == 1:
            before, _, after = content.partition(new)
            start, end = before.rpartition("\n")[2], after.partition("\n")[0]
            whole.note_edit(start + old + end, start + new + end)
        else:
            whole.note_edit(old, new)
            uncertain |= anchors.of_text(new.partition("\n")[0] + "\n" + new.rpartition("\n")[2])
    return frozenset(whole.wrote), frozenset(whole.erased), frozenset(uncertain)


def _messages(
    turn: Turn, steps: tuple[RedactedStep, ...], clean: _Cleaner
) -> Iterator[RedactedMessage]:
    for number, message in enumerate(turn.messages):
        if message.kind == "command":
            kind, text = _of_command(turn.steps[message.step], steps[message.step], clean)
        else:
            kind, text = message.kind, clean(message.text)
        place = None if message.provisional else number
        yield RedactedMessage(kind, text, message.at, message.step, place)


def _of_command(raw: Step, step: RedactedStep, clean: _Cleaner) -> tuple[str, str]:
    """Of a script only the first line is kept, since the rest may be a file's contents."""
    if step.succeeded and (written := shell_commands.written_message(raw.target)):
        return "commit", clean(written)
    text = shell_commands.shown(step.target)
    if raw.purpose:
        text = f"{strings.shorten(strings.one_line(clean(raw.purpose)), 120)}: {text}"
    errors = error_lines.error_lines(clean(raw.output)) if step.succeeded is False else []
    if step.error and not errors and not error_lines.only_shows_text(step.target):
        errors = [step.error]
    if errors:
        lines = [f"{text} failed:", *(strings.shorten(line, 200) for line in errors)]
        return "error", "\n".join(lines)
    return "command", f"{text} failed" if step.succeeded is False else text
