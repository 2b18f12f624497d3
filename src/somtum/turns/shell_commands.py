"""What a turn's shell commands amount to: a fix, a workaround, the commands that work."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from somtum.core.git.commit_log import without_trailers
from somtum.core.records.redacted_turn import RedactedStep
from somtum.core.text import strings

# These look around or keep house. Their failing is no bug, and their working is no news.
_ROUTINE = frozenset(
    """
    ls lsd cat head tail grep egrep rg find fd wc echo printf pwd which type tree sed awk sort
    uniq stat file diff du df ps pgrep kill pkill lsof sleep true test [ mkdir rm cp mv touch
    chmod cd date env export open jq nl cut tr xargs for while if until git gh tee less basename
    dirname
    """.split()
)
_LAUNCHERS = frozenset(
    """
    uv uvx poetry pipenv pdm hatch npx pnpm npm yarn bun bunx bundle exec run python python3 py
    node sudo time timeout bash sh
    """.split()
)
_WRITES_A_MESSAGE = re.compile(r"\bgit (?:-[Cc] \S+ )*commit\b|\bgh pr create\b")
_MESSAGE_ARGUMENT = re.compile(
    r"""\s(?:-[a-z]*m|--message|--title|--body|-F\ -)[ =]*
    (?:(?:"\$\(cat\ )?<<-?\ ?['"]?(\w+)['"]?\n(.*?)\n\s*\1\b|"((?:[^"\\]|\\.)*)"|'([^']*)')""",
    re.VERBOSE | re.DOTALL,
)
# A script, a probe or a path of one machine is of no use next time.
_ONE_OFF = ("\n", "nohup ", "curl ", "wget ", " /", ">/", "--help", "--version")
_COMMANDS_SHOWN = 3
_CHECKS = "test spec build lint check make mypy pyright tsc ruff clippy migrat".split()


@lru_cache(maxsize=256)
def bare(command: str) -> str:
    """The command without the `cd` before it, or the paging after it."""
    command = re.sub(r"^(?:cd (?:\"[^\"]*\"|'[^']*'|\S+) *(?:&&|;) *)+", "", command.strip())
    return re.split(r" 2>&1| \| *(?:tail|head|grep|tee|cat)\b", command)[0].strip()


def _words(command: str) -> list[str]:
    first_line = bare(command).partition("\n")[0]
    return [word for word in first_line.split() if not re.match(r"-|\w+=|\d+$", word)]


@lru_cache(maxsize=256)
def is_routine(command: str) -> bool:
    programs = (_words(part) for part in bare(command).partition("\n")[0].split("&&"))
    return all(not words or words[0] in _ROUTINE or words[0][0] == "#" for words in programs)


def job_of(command: str) -> list[str]:
    """What is run, whatever launches it: `uv run pytest -q x.py` gives pytest and x.py."""
    words = [word.rpartition("/")[2] or word for word in _words(command)]
    return [word for word in words if word not in _LAUNCHERS] or words


def runs(steps: Sequence[RedactedStep]) -> list[tuple[int, RedactedStep]]:
    return [
        (at, step)
        for at, step in enumerate(steps)
        if step.action == "command" and not is_routine(step.target)
    ]


def _edits_by_shell(step: RedactedStep) -> bool:
    is_a_patch = step.target.startswith(("patch ", "git apply"))
    return any(edit.target for edit in step.edits) or (is_a_patch and bool(step.succeeded))


@dataclass
class Recovery:
    """A command that failed, and the later one that passed."""

    failure: RedactedStep
    success: RedactedStep
    between: Sequence[RedactedStep]
    # The failure's place among the turn's steps.
    start: int

    @property
    def by_editing(self) -> bool:
        return any(step.is_change or _edits_by_shell(step) for step in self.between)


def _does_the_job(failure: RedactedStep, success: RedactedStep, edited: bool) -> bool:
    wanted, done = job_of(failure.target), job_of(success.target)
    if edited:
        # Another test file passing says nothing about this one; a wider run does.
        mine, theirs = wanted[1:], done[1:]
        overlap = any(
            one.startswith(other) or other.startswith(one) for one in mine for other in theirs
        )
        is_wider = not any("." in word for word in theirs) and any("." in word for word in mine)
        return wanted[:1] == done[:1] and (overlap or is_wider or not (mine and theirs))
    only_asks = {"--version", "--help"} & set(success.target.split())
    if bare(failure.target) == bare(success.target) or only_asks:
        return False
    if "\n" in failure.target + success.target:
        return False  # A throw-away script, corrected.
    installs = {"install", "add", "sync"} & set(done) - set(wanted)
    # `manage.py check` does not do the job of `manage.py runserver`.
    is_other_task = (
        wanted[:-1] == done[:-1] and len(wanted) > 1 and not done[-1].startswith(wanted[-1])
    )
    return bool(set(wanted) & set(done)) and not installs and not is_other_task


def recoveries(steps: Sequence[RedactedStep]) -> list[Recovery]:
    """Each failure that was overcome, in order."""
    found: list[Recovery] = []
    all_runs = runs(steps)
    settled = -1
    for position, (start, failure) in enumerate(all_runs):
        if start <= settled or failure.succeeded is not False:
            continue
        for end, later in all_runs[position + 1 : position + 30]:
            if not later.succeeded:
                continue
            recovery = Recovery(failure, later, steps[start + 1 : end], start)
            if _does_the_job(failure, later, recovery.by_editing):
                found.append(recovery)
            elif bare(later.target) == bare(failure.target):
                # It passed unchanged, so the command just before it is what fixed things.
                fixing = [step for _, step in runs(recovery.between) if step.succeeded]
                found += [Recovery(failure, step, [], start) for step in fixing[-1:]]
            else:
                continue
            settled = end
            break
    return found


def shown(command: str) -> str:
    first, _, rest = bare(command).partition("\n")
    return f"`{strings.shorten(first, 200)}{' …' if rest else ''}`"


def that_work(steps: Sequence[RedactedStep]) -> list[str]:
    """The latest short commands whose last run passed."""
    last_runs = {bare(step.target): step for _, step in runs(steps)}
    by_job = {
        tuple(job_of(command)[:2]): command
        for command, step in last_runs.items()
        if step.succeeded and len(command) <= 160 and not any(map(command.__contains__, _ONE_OFF))
    }
    worked = list(by_job.values())
    checks = [command for command in worked if any(map(command.__contains__, _CHECKS))]
    return [shown(command) for command in (checks or worked)[-_COMMANDS_SHOWN:]]


def written_message(command: str) -> str:
    """The message of a `git commit`, or the title and body of a `gh pr create`."""
    if not (start := _WRITES_A_MESSAGE.search(command)):
        return ""
    rest = command[start.end() :]
    parts = [found[2] or found[3] or found[4] for found in _MESSAGE_ARGUMENT.finditer(rest)]
    return without_trailers("\n\n".join(filter(None, parts)).replace('\\"', '"'))
