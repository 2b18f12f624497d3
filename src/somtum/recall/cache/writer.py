"""Caching the answer of the turn that has just ended, if it will hold."""

import os
import re
from dataclasses import dataclass

from somtum.core import home
from somtum.core.light_dataclass import Record
from somtum.core.records.redacted_turn import RedactedStep, RedactedTurn, TurnGroup
from somtum.core.text import intent, prose
from somtum.recall.cache import eligibility, equivalence, fingerprints, lookup
from somtum.store import cached_answers, markers
from somtum.store.cached_answers import Answer
from somtum.store.workspace import Workspace
from somtum.turns import shell_edits

_LONGEST_ANSWER = 8_000
_MOST_FILES = 200
_EVERYTHING = "./"
# The client reads these into every conversation.
_INSTRUCTIONS = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", ".claude/CLAUDE.md")
_LOOKING = frozenset("ls cat head tail grep rg find wc nl sort tree".split())
_MORE_THAN_LOOKING = re.compile(
    r"""[<>`$~#\n…]|(?:^|[\s"'=])(?:/|\.\.)|-(?:exec|delete|ok|fprint|[amc]time|[amc]min|newer)| -[io]\b"""
)
_SLACK_MS = 120_000


@dataclass
class TurnEnd:
    """A hook's report: how long the transcript was, and when."""

    position: int
    reported_at: int


class _Earlier(Record):
    """What a conversation's earlier turns add to a later answer. It is kept in the cursor."""

    # The files that the agent saw, each with the time.
    files: dict[str, int] = {}
    # The agent may have seen any file. True by default, for turns that nobody recorded.
    saw_everything: bool = True
    # The user gave a rule or an assumption that another conversation would not share.
    has_conditions: bool = False


def _only_looks(command: str) -> bool:
    command = command.replace("2>/dev/null", "")
    parts = list(shell_edits.commands(command))
    looks = (words[:2] == ["sed", "-n"] or not _LOOKING.isdisjoint(words[:1]) for words in parts)
    return bool(parts) and all(looks) and not _MORE_THAN_LOOKING.search(command)


def _place_seen(step: RedactedStep, root: str) -> str | None:
    """The file or folder that a step looked at; None if it did more, or looked elsewhere."""
    if step.action != "read" and any(name in step.target for name in fingerprints.UNSEARCHED):
        return None
    if step.action == "command":
        return _EVERYTHING if _only_looks(step.target) else None
    if step.action not in ("read", "search") or not step.target:
        return None
    return f"{step.target}/" if os.path.isdir(os.path.join(root, step.target)) else step.target


def _places_seen(turn: RedactedTurn, earlier: _Earlier, root: str) -> dict[str, int] | None:
    """What the answer may rest on, each with the time that the agent last saw it."""
    asked_at, seen = turn.asks[0].at, dict(earlier.files)
    mentions = re.findall(r"(?<!\S)@(\S+?)[?,.!]*(?!\S)", turn.asks[0].text)
    paths = [os.path.normpath(os.path.join(turn.folder or "", each)) for each in mentions]
    if any(os.path.isabs(path) or path.startswith("..") for path in paths):
        return None
    for step in (*turn.steps, *(RedactedStep("read", path) for path in paths)):
        if step.action != "plan":
            if not (name := _place_seen(step, root)):
                return None
            seen[name] = asked_at
    if not seen or earlier.saw_everything:
        seen[_EVERYTHING] = asked_at
    return dict.fromkeys(_INSTRUCTIONS, asked_at) | seen


def _with_turn(earlier: _Earlier, turn: RedactedTurn) -> _Earlier:
    files, saw_everything = dict(earlier.files), earlier.saw_everything
    for step in turn.steps:
        if step.action in ("read", "edit") and step.target and len(files) < _MOST_FILES:
            files[step.target] = turn.ended_at
        elif step.action != "plan":
            saw_everything = True
    has_conditions = earlier.has_conditions or any(
        eligibility.sets_conditions(ask.text) for ask in turn.asks
    )
    return _Earlier(files=files, saw_everything=saw_everything, has_conditions=has_conditions)


def _changed_unseen(
    root: str, name: str, seen_at: int, turn: RedactedTurn, reported_at: int
) -> bool:
    """Changed between the agent's look and its answer, or since the hook reported the turn."""
    path = os.path.join(root, name)
    if not os.path.exists(path):
        return False
    statuses = (
        [status for _, status in fingerprints.files_below(path)]
        if name.endswith("/")
        else [os.stat(path)]
    )
    times = (status.st_mtime_ns // 1_000_000 for status in statuses)
    return any(seen_at < at <= turn.ended_at + _SLACK_MS or at > reported_at for at in times)


def _is_plain_answer(turn: RedactedTurn) -> bool:
    only_asks_back = len(turn.answer) < 300 and turn.answer.endswith("?")
    unusual = turn.interrupted or turn.secondhand or turn.has_attachments or only_asks_back
    if len(turn.asks) != 1 or not 0 < len(turn.answer) <= _LONGEST_ANSWER or unusual:
        return False
    return not any(map(intent.is_transient, prose.sentences(turn.answer.split("\n"))))


class CacheWriter:
    """Follows every turn. Only the one that a hook has just reported can be cached."""

    def __init__(
        self,
        workspace: Workspace,
        context: dict[str, object],
        is_start: bool,
        turn_end: TurnEnd | None,
    ) -> None:
        self._workspace, self._context, self._turn_end = workspace, context, turn_end
        self._earlier = (
            _Earlier(saw_everything=False) if is_start else _Earlier.from_json(context.get("cache"))
        )
        self._reported: tuple[RedactedTurn, _Earlier] | None = None

    def add(self, group: TurnGroup) -> None:
        if group.follows_gap:
            self._earlier = self._earlier.replace(saw_everything=True)
        for turn in group.turns:
            if self._turn_end and turn.offset < self._turn_end.position:
                self._reported = None if group.withheld else (turn, self._earlier)
            self._earlier = _with_turn(self._earlier, turn)
        self._context["cache"] = self._earlier.fields()

    def flush(self) -> None:
        """There is nothing to store until it is known which turn is the last."""

    def finish(self, last_offset: int) -> None:
        """`last_offset` is where the transcript's last group of turns starts."""
        if not (self._reported and self._turn_end):
            return
        turn, earlier = self._reported
        # The reported turn may be an excluded one, which never came here.
        is_reported_turn = turn.offset >= last_offset or last_offset >= self._turn_end.position
        if is_reported_turn and (answer := self._answer(turn, earlier, self._turn_end.reported_at)):
            self._save(answer)

    def _answer(self, turn: RedactedTurn, earlier: _Earlier, reported_at: int) -> Answer | None:
        project, prompt = self._workspace.project, turn.asks[0].text
        if earlier.has_conditions or not (
            _is_plain_answer(turn) and eligibility.stands_alone(prompt)
        ):
            return None
        root = project.root
        if not all(os.path.exists(os.path.join(root, step.target)) for step in turn.done("read")):
            return None
        seen = _places_seen(turn, earlier, root)
        # A turn that was given a cached answer as a hint would only copy it.
        if seen is None or lookup.find(self._workspace, prompt, lambda: None).answer:
            return None
        try:
            rests_on = {name: fingerprints.state_of(root, name) for name in seen}
            if any(_changed_unseen(root, name, at, turn, reported_at) for name, at in seen.items()):
                return None
        except (OSError, fingerprints.TooLargeError):
            return None
        place = lookup.place_of(project)
        return Answer(
            id=turn.asks[0].memory_id(),
            prompt_hash=lookup.hash_of(prompt, place),
            prompt_text=prompt,
            response=turn.answer,
            model=turn.model,
            created_at=home.now(),
            tokens=sum(turn.usage.values()),
            gist=equivalence.gist(prompt, place),
            rests_on=rests_on,
            files_touched=[
                name for name, state in rests_on.items() if state != fingerprints.MISSING
            ],
        )

    def _save(self, answer: Answer) -> None:
        store, settings = self._workspace.store, self._workspace.settings
        with store.writing():
            if markers.is_set(store, answer.id) or cached_answers.was_retired(store, answer.id):
                return
            cached_answers.save(store, answer)
            cached_answers.prune(store, lookup.oldest_served(settings), settings.cache_max_entries)
