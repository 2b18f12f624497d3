"""Caching the answer of the turn that has just ended, if it will hold."""

import os
import re
from itertools import takewhile

from somtum.agents.transcripts import Transcript
from somtum.capture.turn_context import Setting
from somtum.core import home
from somtum.core.ids import derived_id
from somtum.core.turn import Step, Turn
from somtum.recall.cache import eligibility, equivalence, fingerprints, lookup
from somtum.store import cached_answers, memory_writer
from somtum.store.cached_answers import Answer

_LONGEST_ANSWER = 8_000
_BYTES_READ = 4 * 2**20
_EVERYTHING = "./"
# The client reads these into every conversation.
_INSTRUCTIONS = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", ".claude/CLAUDE.md")
_LOOKING = re.compile(r"\s*(?:ls|cat|head|tail|grep|rg|find|wc|sed -n|nl|sort|tree)\b")
_MORE_THAN_LOOKING = re.compile(
    r"""[<>`$~\n]|(?:^|[\s"'=])(?:/|\.\.)|-(?:exec|delete|ok|fprint|[amc]time|[amc]min|newer)| -[io]\b"""
)
_SLACK_MS = 120_000


def _only_looks(command: str, root: str) -> bool:
    command = command.replace(root + "/", "").replace(root, ".").replace("2>/dev/null", "")
    unquoted = re.sub(r"'[^']*'|\"[^\"]*\"", "x", command)
    parts = re.split(r"&&|\|\||[|;&]", unquoted)
    return all(map(_LOOKING.match, parts)) and not _MORE_THAN_LOOKING.search(command)


def _ground_of(step: Step, turn: Turn, setting: Setting) -> str | None:
    """The file or folder that a step looked at; None if it did more, or looked elsewhere."""
    root = setting.project.root
    if step.action != "read" and any(
        name in step.target.replace(root, "") for name in fingerprints.UNSEARCHED
    ):
        return None
    if step.action == "command":
        return _EVERYTHING if _only_looks(step.target, root) else None
    if step.action == "search" and step.target.rstrip("/") in ("", ".", root, turn.folder):
        return _EVERYTHING
    if step.action in ("read", "search") and (name := setting.relative(turn, step.target)):
        return name + "/" * os.path.isdir(os.path.join(root, name))
    return None


def _grounds(turns: list[Turn], setting: Setting, whole: bool) -> dict[str, int] | None:
    """What the last turn's answer may rest on, each with the time that the agent last saw it."""
    *earlier, turn = turns
    asked_at, seen = turn.asks[0].at, {}
    for before in earlier:
        for step in before.steps:
            file = (
                setting.relative(before, step.target) if step.action in ("read", "edit") else None
            )
            if step.action != "plan":
                seen[file or _EVERYTHING] = before.ended_at if file else asked_at
    for step in turn.steps:
        if step.action != "plan":
            if not (name := _ground_of(step, turn, setting)):
                return None
            seen[name] = asked_at
    for mention in re.findall(r"(?<!\S)@(\S+?)[?,.!]*(?!\S)", turn.asks[0].text):
        if not (name := _ground_of(Step("read", mention), turn, setting)):
            return None
        seen[name] = asked_at
    if not seen or not whole:
        seen[_EVERYTHING] = asked_at
    return dict.fromkeys(_INSTRUCTIONS, asked_at) | seen


def _changed_unseen(root: str, name: str, seen_at: int, turn: Turn, reported_at: int) -> bool:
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


def _is_plain_answer(turn: Turn) -> bool:
    only_asks_back = len(turn.answer) < 300 and turn.answer.endswith("?")
    unusual = turn.interrupted or turn.secondhand or turn.has_attachments or only_asks_back
    return len(turn.asks) == 1 and 0 < len(turn.answer) <= _LONGEST_ANSWER and not unusual


def _was_removed_unseen(turn: Turn) -> bool:
    return any(
        not os.path.exists(os.path.join(turn.folder, step.target)) for step in turn.done("read")
    )


def fill(setting: Setting, path: str, end: int, last_answer: str, reported_at: int) -> bool:
    """`end` is how long the transcript was when the hook reported the turn."""
    workspace, root, start = setting.workspace, setting.project.root, max(end - _BYTES_READ, 0)
    with open(path, "rb") as stream:
        turns = list(takewhile(lambda each: each.offset < end, Transcript(stream, start)))
    if (
        not turns
        or not workspace.settings["cache.enabled"]
        or setting.is_off_the_record(turn := turns[-1])
    ):
        return False
    turn.answer = turn.answer or last_answer
    ask = turn.asks[0]
    prompt, entry_id = workspace.redact(ask.text), derived_id(ask.at, ask.record)
    if not (_is_plain_answer(turn) and eligibility.stands_alone(prompt)) or _was_removed_unseen(
        turn
    ):
        return False
    if any(map(eligibility.sets_terms, (each for before in turns[:-1] for each in before.asks))):
        return False
    seen = _grounds(turns, setting, whole=not start)
    # A turn that was given a cached answer as a hint would only copy it.
    if seen is None or lookup.find(workspace, prompt, None).answer:
        return False
    try:
        rests_on = {name: fingerprints.state_of(root, name) for name in seen}
        if any(_changed_unseen(root, name, at, turn, reported_at) for name, at in seen.items()):
            return False
    except (OSError, fingerprints.TooLargeError):
        return False
    place = lookup.place_of(setting.project)
    answer = Answer(
        id=entry_id,
        prompt_hash=lookup.hash_of(prompt, place),
        prompt_text=prompt,
        response=workspace.redact(turn.answer),
        model=turn.model,
        created_at=home.now(),
        tokens=sum(turn.usage.values()),
        gist=equivalence.gist(prompt, place),
        rests_on=rests_on,
        files_touched=[name for name, state in rests_on.items() if state != fingerprints.MISSING],
    )
    with (store := workspace.store).writing():
        if memory_writer.is_purged(store, entry_id) or cached_answers.was_retired(store, entry_id):
            return False
        cached_answers.save(store, answer)
        cached_answers.prune(
            store, lookup.oldest_served(workspace), workspace.settings["cache.max_entries"]
        )
    return True
