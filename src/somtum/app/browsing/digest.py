"""All that a reviewer or a successor needs to know of a branch or a period, in one short text."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from somtum.app.browsing import journal, threads
from somtum.core import dates
from somtum.core.errors import InputError
from somtum.core.git import commit_log
from somtum.core.git.repository import GitUnavailableError, Repository
from somtum.core.records import memory_parts
from somtum.core.records.journal import Thread
from somtum.core.text import intent, prose, strings
from somtum.journal import commit_summaries
from somtum.journal.commit_summaries import CommitSummary
from somtum.recall import context_block
from somtum.recall.outline import Exchange, Outline
from somtum.store.journal import threads as stored_threads
from somtum.store.journal import turns
from somtum.store.workspace import Workspace

MOST_UNITS = 6_000
_MOST_THREADS, _MOST_COMMITS = 60, 200
_LINE, _LONG_LINE = 240, 480


@dataclass
class Digest:
    title: str
    goal: list[str] = field(default_factory=list)
    constraints: list[str] = field(default_factory=list)
    turned_down: list[str] = field(default_factory=list)
    outcomes: list[str] = field(default_factory=list)
    commits: list[str] = field(default_factory=list)
    open_work: list[str] = field(default_factory=list)

    def sections(self) -> dict[str, list[str]]:
        named = {
            "Goal": self.goal,
            "The user's constraints": self.constraints,
            "Turned down, or answered with something else": self.turned_down,
            "What was done": self.outcomes,
            "Commits": self.commits,
            "Open work": self.open_work,
        }
        return {name: strings.distinct(lines) for name, lines in named.items() if lines}

    def text(self, room: int = MOST_UNITS) -> str:
        """Markdown. The longest section gives up its middle first."""
        full = self.sections()
        kept = {name: list(lines) for name, lines in full.items()}
        while True:
            blocks = [f"# {self.title}"]
            for name, lines in kept.items():
                more = len(full[name]) - len(lines)
                shown = [*lines, f"({more} more)"] if more else lines
                blocks.append("\n".join([f"## {name}", *(f"- {line}" for line in shown)]))
            text = context_block.escaped("\n\n".join(blocks))
            if strings.units(text) <= room or not any(kept.values()):
                return text
            longest = max(kept.values(), key=lambda lines: sum(map(len, lines)))
            del longest[(len(longest) - 1) // 3]


def _line(text: str, units: int = _LINE) -> str:
    return strings.shorten(strings.one_line(text), units)


def _constraints(exchange: Exchange) -> Iterator[str]:
    if not exchange.turn.facts.author:
        yield from (_line(each.text) for each in exchange.said if each.first.kind == "choice")
        typed = "\n".join(each.text for each in exchange.reply)
        yield from map(_line, intent.directives(typed))


def _answered_otherwise(exchange: Exchange) -> Iterator[str]:
    """A proposal and the user's reply, unless that only gave the go-ahead. The reader judges the rest."""
    reply = exchange.following
    is_looked_up = exchange.only_asks and exchange.turn.facts.steps
    is_proposal = exchange.answer and not (exchange.turn.files or is_looked_up)
    if is_proposal and reply and reply.reply and not (reply.turn.continues or reply.only_asks):
        proposed = prose.gist("\n\n".join(each.text for each in exchange.answer), _LINE)
        if proposed:
            yield f"Agent: {_line(proposed)} User: {_line(reply.reply[0].text)}"


def _given_up(outline: Outline) -> Iterator[str]:
    for memory in outline.aftermath.memories:
        parts = memory_parts.among_words(memory.body) if memory.live else {}
        for label in ("Turned down", "Tried", "Did not help"):
            if label in parts:
                why = f" {parts['Why']}" if "Why" in parts else ""
                yield f"{label}: {_line(parts[label] + why)}"


def _add(workspace: Workspace, digest: Digest, thread: Thread) -> None:
    outline = Outline(workspace.store, thread, None, {})
    author = thread.turns[0].facts.author
    if outline.subject:
        digest.goal.append(_line(outline.subject + (f" (by {author})" if author else "")))
    digest.turned_down += _given_up(outline)
    for exchange in outline.exchanges:
        digest.constraints += _constraints(exchange)
        digest.turned_down += _answered_otherwise(exchange)
    worked = [each for each in outline.exchanges if each.turn.files and each.answer]
    last = worked[-1] if worked else outline.outcome
    if last and (told := threads.conclusion(workspace, thread)):
        gist = prose.gist("\n\n".join(each.text for each in last.answer), _LONG_LINE)
        facts = [thread.short_id, context_block.day_of(thread.created_at), told.label]
        if gist or told.account:
            digest.outcomes.append(context_block.heading(facts, f"{gist} {told.account}"))


def _commit_line(commit: CommitSummary) -> str:
    reason = "" if commit.conversation or not commit.reason else f": {commit.reason}"
    return _line(f"{commit.hash[:8]} ({commit.author}) {commit.subject}{reason}")


def _commits_of_branch(workspace: Workspace, branch: str) -> list[CommitSummary]:
    """Those that the default branch lacks, oldest first."""
    repository = Repository(workspace.project)
    tip, base = repository.tip(branch), repository.tip(repository.default_branch() or branch)
    with suppress(GitUnavailableError):
        if tip and base:
            log = ("rev-list", "--reverse", "--no-merges", f"-{_MOST_COMMITS}", tip, f"^{base}")
            hashes = (repository.run(*log) or "").split()
            return commit_summaries.with_hashes(workspace, workspace.store, hashes)
    return []


def _that_it_has(
    repository: Repository, branch: str, made: list[CommitSummary]
) -> list[CommitSummary]:
    if made and (tip := repository.tip(branch)):
        with suppress(GitUnavailableError):
            elsewhere = commit_log.dropped(repository, [each.hash for each in made], [tip])
            return [each for each in made if each.hash not in elsewhere]
    return made


def of(workspace: Workspace, branch: str | None = None, since: str | int | None = None) -> Digest:
    """With neither, it is of the checked-out branch. The default branch's is of its last week."""
    store, repository = workspace.store, Repository(workspace.project)
    if not (branch or since):
        branch = repository.position()[0]
    branch = branch and strings.well_formed(branch)
    is_topic = bool(branch) and branch != repository.default_branch()
    start = dates.parse_typed(since or (None if is_topic else "7d"))
    numbers = list(dict.fromkeys(turn.thread for turn in turns.newest(store, start, None, branch)))
    if branch and is_topic and not (numbers or repository.tip(branch) or since):
        raise InputError(f"There is no branch {branch}, and no work was recorded on one.")
    found = stored_threads.by_number(store, numbers[:_MOST_THREADS]).values()
    period = f" since {dates.local_day(start)}" if start else ""
    digest = Digest(_line((f"Branch {branch}" if branch else "Work") + period))
    for thread in sorted(found, key=lambda thread: thread.created_at):
        its = [turn for turn in thread.turns if not branch or turn.branch == branch]
        _add(workspace, digest, Thread(turns=its))
    if branch and is_topic:
        made = _commits_of_branch(workspace, branch) or commit_summaries.made_in(store, found)
    else:
        made = journal.commits_of(workspace, start, None, _MOST_COMMITS)[::-1]
        made = _that_it_has(repository, branch, made) if branch else made
    digest.commits = [_commit_line(each) for each in made if each.created_at >= (start or 0)]
    digest.open_work = [
        f"{each['kind']}: {_line(each['text'])}"
        for each in journal.open_work(workspace, branch, 30, start)
    ]
    return digest
