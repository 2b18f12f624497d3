"""What a turn's shell commands amount to: a fix, a workaround, the commands that work."""

import re
from dataclasses import dataclass
from functools import lru_cache

from somtum.core.text import error_lines, strings
from somtum.core.turn import Step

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


def _job(command: str) -> list[str]:
    """What is run, whatever launches it: `uv run pytest -q x.py` gives pytest and x.py."""
    words = [word.rpartition("/")[2] or word for word in _words(command)]
    return [word for word in words if word not in _LAUNCHERS] or words


def failed(step: Step) -> bool:
    # A pipeline reports its last program's status, so `pytest | tail` never fails.
    piped = "|" in step.target and step.succeeded and error_lines.shows_in(step.output)
    return step.succeeded is False or bool(piped)


def passed(step: Step) -> bool:
    return bool(step.succeeded) and not failed(step)


def runs(steps: list[Step]) -> list[tuple[int, Step]]:
    return [
        (at, step)
        for at, step in enumerate(steps)
        if step.action == "command" and not is_routine(step.target)
    ]


@dataclass
class Recovery:
    """A command that failed, and the later one that passed."""

    failure: Step
    success: Step
    between: list[Step]

    @property
    def by_editing(self) -> bool:
        return any(step.action == "edit" and step.succeeded for step in self.between)

    @property
    def error(self) -> str:
        return error_lines.error_line(self.failure.output)


def _does_the_job(failure: Step, success: Step, edited: bool) -> bool:
    wanted, done = _job(failure.target), _job(success.target)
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
        return False  # A throw-away script, mended.
    installs = {"install", "add", "sync"} & set(done) - set(wanted)
    # `manage.py check` does not do the job of `manage.py runserver`.
    is_other_task = (
        wanted[:-1] == done[:-1] and len(wanted) > 1 and not done[-1].startswith(wanted[-1])
    )
    return bool(set(wanted) & set(done)) and not installs and not is_other_task


def recoveries(steps: list[Step]) -> list[Recovery]:
    """Each failure that was overcome, in order."""
    found: list[Recovery] = []
    all_runs = runs(steps)
    settled = -1
    for position, (start, failure) in enumerate(all_runs):
        if start <= settled or not failed(failure):
            continue
        for end, later in all_runs[position + 1 : position + 30]:
            recovery = Recovery(failure, later, steps[start + 1 : end])
            if not passed(later):
                continue
            if _does_the_job(failure, later, recovery.by_editing):
                found.append(recovery)
            elif bare(later.target) == bare(failure.target):
                # It passed unchanged, so the command just before it is what mended things.
                mending = [step for _, step in runs(recovery.between) if passed(step)]
                found += [Recovery(failure, step, []) for step in mending[-1:]]
            else:
                continue
            settled = end
            break
    return found


def shown(command: str) -> str:
    first, _, rest = bare(command).partition("\n")
    return f"`{strings.shorten(first, 200)}{' …' if rest else ''}`"


def that_work(steps: list[Step], most: int = 3) -> list[str]:
    """The latest short commands whose last run passed."""
    last_runs = {bare(step.target): step for _, step in runs(steps)}
    by_job = {
        tuple(_job(command)[:2]): command
        for command, step in last_runs.items()
        if passed(step) and "\n" not in command and len(command) <= 160
    }
    return [shown(command) for command in list(by_job.values())[-most:]]
