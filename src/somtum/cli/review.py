"""Commands that show what Somtum decided, and let the user overrule it."""

from typing import Annotated, Any

import typer

from somtum.app import explanations, review, rule_suggestions
from somtum.app.review import Suggestion
from somtum.app.service import Workspace
from somtum.cli import output
from somtum.cli.app import AsJson, DryRun, Yes, command, reading, writing
from somtum.core import home
from somtum.core.text import strings


def _row(candidate: dict[str, Any]) -> tuple[str, ...]:
    verdict = "injected" if candidate["told"] else "held back"
    details = [f"{verdict}: {candidate['reason']}" if candidate["reason"] else verdict]
    if candidate["matched"]:
        details.append(f"matched {', '.join(candidate['matched'])}")
    cosine = "-" if candidate["cosine"] is None else f"{candidate['cosine']:.2f}"
    return (
        output.shown_id(candidate["id"]),
        f"{candidate['bm25']:.1f}",
        cosine,
        f"{candidate['confidence']:.0%}",
        f"{strings.one_line(candidate['title'])}\n{'; '.join(details)}",
    )


@command("why", 'why "the VAT total is off"', free_text=True)
def why(
    words: Annotated[
        list[str] | None, typer.Argument(metavar="[PROMPT]", help="A prompt to try.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Explain the last injection, or try a prompt.

    It shows what matched, and why each memory was injected or held back.
    """
    with reading() as workspace:
        entry = (
            explanations.of_prompt(workspace, " ".join(words))
            if words
            else explanations.last_injection(workspace)
        )
    if as_json:
        output.as_json(entry)
    elif entry is None:
        output.say('Nothing has been injected yet. Try a prompt: somtum why "your prompt"')
    elif not entry["candidates"]:
        reason = "no memory matches" if entry["method"].startswith("keywords") else entry["method"]
        output.say(f"Nothing would be injected: {reason}.")
    else:
        when = (
            "This prompt"
            if words
            else f"At a {entry['event']}, {strings.ago(home.now() - entry['at'])}"
        )
        output.say(
            f"{when}, by {entry['method']}. The best match needs a confidence of 50%.", bold=True
        )
        output.table(
            ("id", "words", "meaning", "confidence", "memory"),
            map(_row, entry["candidates"]),
            wide="memory",
        )


def _ask_about(workspace: Workspace, found: list[Suggestion]) -> None:
    for suggestion in found:
        memory, action = suggestion.memory, suggestion.action
        output.say(f"\n{memory.short_id} {memory.title}", bold=True)
        output.say(strings.shorten(memory.body, 400))
        output.say(suggestion.reason, "yellow")
        answer = typer.prompt(
            f"[{action[0]}]{action[1:]}, [k]eep as it is, [s]kip, [q]uit", default="s"
        )[:1].lower()
        if answer == "q":
            return
        if answer == action[0]:
            review.accept(workspace, suggestion)
        elif answer == "k":
            review.decline(workspace, suggestion)


@command("review", "review")
def review_command(as_json: AsJson = False) -> None:
    """Go through outdated memories and rules worth pinning."""
    with writing() as workspace:
        found = list(review.suggestions(workspace))
        if as_json:
            output.as_json(
                [
                    {
                        "id": each.memory.id,
                        "title": each.memory.title,
                        "suggestion": each.action,
                        "reason": each.reason,
                    }
                    for each in found
                ]
            )
        elif not found:
            output.say("Nothing looks outdated, and no rule waits to be pinned.")
        elif output.is_interactive():
            _ask_about(workspace, found)
        else:
            rows = ((each.memory.id, each.action, each.memory.title, each.reason) for each in found)
            output.table(("id", "suggestion", "title", "reason"), rows, wide="title")
            output.note(
                "Decide with `somtum forget ID` or `somtum pin ID`, or run this on a terminal."
            )


@command("suggest-claude-md", "suggest-claude-md --dry-run")
def suggest_claude_md(
    limit: Annotated[int, typer.Option(min=1, help="Most rules.")] = 30,
    yes: Yes = False,
    dry_run: DryRun = False,
) -> None:
    """Propose rules for CLAUDE.md that you keep repeating."""
    with reading() as workspace:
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
