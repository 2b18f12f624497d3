"""Commands about tokens: the cache, distillation and statistics."""

from dataclasses import asdict
from typing import Annotated

import typer

from somtum.app import rule_suggestions, stats
from somtum.cli import output
from somtum.cli.app import AsJson, DryRun, Yes, command, group, here
from somtum.core import dates, home
from somtum.core.errors import SomtumError
from somtum.core.text import strings
from somtum.recall.cache import fingerprints
from somtum.store import cached_answers, distill_queue
from somtum.store.workspace import Workspace

cache = group("cache", "See or empty the prompt cache.", "cache list", no_args_is_help=True)


@command("list", "cache list", group=cache)
def list_answers(as_json: AsJson = False) -> None:
    """List the cached answers, and whether their files are unchanged."""
    with here() as workspace:
        found = [
            {
                "id": answer.id,
                "prompt": answer.prompt_text,
                "files": answer.files_touched,
                "fresh": fingerprints.still_hold(workspace.project.root, answer),
                "hit_count": answer.hit_count,
                "created_at": answer.created_at,
            }
            for answer in cached_answers.usable(workspace.store)
        ]
    if as_json:
        output.as_json(found)
    elif found:
        rows = (
            (
                output.shown_id(str(each["id"])),
                str(each["hit_count"]),
                "fresh" if each["fresh"] else "stale",
                str(each["prompt"]),
            )
            for each in found
        )
        output.table(("id", "hits", "state", "prompt"), rows, wide="prompt")
    else:
        output.note(
            "The cache is empty. It keeps answers to self-contained questions that changed nothing."
        )


@command("clear", "cache clear", group=cache)
def clear(_yes: Yes = False, as_json: AsJson = False) -> None:
    """Remove every cached answer of this project."""
    with here() as workspace:
        count = cached_answers.clear(workspace.store)
    output.result(as_json, {"cleared": count}, f"Removed {strings.count(count, 'cached answer')}.")


def _show_cost(workspace: Workspace, past: bool) -> int:
    from somtum.capture.distill import backends, budget, runner

    backend, cost = backends.chosen(workspace.settings), 0
    queued = rest = distill_queue.waiting(workspace.store, 2**62) + (
        distill_queue.past(workspace.store) if past else []
    )
    while batch := runner.next_batch(workspace, rest):
        cost, rest = cost + runner.most_cost(backend, batch), rest[len(batch) :]
    output.note(
        f"Queued: {strings.count(len(queued), 'turn')}. Through {backend.name}, an estimated {cost:,} tokens at most. "
        f"Spent today: {budget.today():,} of {workspace.settings['extraction.daily_token_cap']:,}."
    )
    return len(queued)


@command("distill", "distill --dry-run")
def distill(
    past: Annotated[
        bool, typer.Option("--past", help="Also what was captured while distillation was off.")
    ] = False,
    yes: Yes = False,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Have a model turn the queued turns into sharper notes, now. Shows the cost first."""
    from somtum.capture.distill import runner

    progress = runner.Progress()
    with here() as workspace:
        if workspace.settings["extraction.backend"] == "none":
            raise SomtumError(
                "Distillation is off. It spends tokens; "
                "to turn it on: somtum config set extraction.backend auto"
            )
        queued = _show_cost(workspace, past)
        if queued and not dry_run:
            output.confirm("Go ahead?", yes)
            if past:
                distill_queue.add_past(workspace.store)
            with output.progress("Distilling", queued) as advance:
                shown = 0
                while runner.one_batch(workspace, progress, most_attempts=2**62, patience=300):
                    advance(progress.turns - shown)
                    shown = progress.turns
    done = f"{strings.count(progress.turns, 'turn')} into {strings.count(progress.notes, 'note')}"
    output.result(as_json, asdict(progress), f"Distilled {done}, for {progress.tokens:,} tokens.")
    if progress.stopped:
        output.warn(f"Stopped: {progress.stopped}. The rest stays queued.")
    raise typer.Exit(progress.failed)


@command("stats", "stats --since 7d")
def show_stats(
    since: Annotated[
        str | None, typer.Option(help="Count events from this age or date on, such as 7d.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show what is stored, what was told, and the tokens spent and avoided."""
    start = dates.moment(since)
    with here() as workspace:
        found = stats.of(workspace, start)
    if as_json:
        return output.as_json(found)
    kinds = ", ".join(f"{count:,} {kind}" for kind, count in found["by_kind"].items() if count)
    lines = {
        "Memories": f"{found['memories']:,}, and {found['global_memories']:,} global"
        + f" (stored: {kinds})" * bool(kinds),
        "Cache": "{cache_entries:,} answers; {cache_hits:,} hits and {cache_misses:,} misses in all",
        **({"Since": home.iso(start)} if start else {}),
        "Injections": "{injections:,}, about {tokens_injected_estimated:,} tokens (estimate)",
        "Cache hits": "{cache_answers:,} answered, {cache_hints:,} hinted, {cache_false_hits:,} false",
        "Tokens spent": "{tokens_spent_measured:,} on distillation (measured)",
        "Tokens avoided": "{tokens_avoided_measured:,} by cached answers (measured when first answered); "
        "{tokens_avoided_by_gating_estimated:,} by file gating (estimate)",
    }
    for name, line in lines.items():
        output.say(f"{name:<16}{line.format(**found)}")
    return None


@command("suggest-claude-md", "suggest-claude-md --dry-run")
def suggest_claude_md(
    limit: Annotated[int, typer.Option(min=1, help="Most rules.")] = 30,
    yes: Yes = False,
    dry_run: DryRun = False,
) -> None:
    """Propose for CLAUDE.md the rules that you gave in more than one conversation."""
    with here() as workspace:
        proposal = rule_suggestions.propose(workspace, limit)
    if not proposal:
        return output.say("No rule keeps recurring that CLAUDE.md lacks.")
    for line in proposal.diff():
        output.say(line, "green" if line.startswith("+") else None)
    if not dry_run:
        output.confirm("Add these?", yes)
        proposal.apply()
        output.say(f"Updated {proposal.file}")
    return None
