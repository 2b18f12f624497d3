"""Commands that show what Somtum decided, and let the user overrule it."""

from typing import Annotated, Any

import typer

from somtum.app.correcting import review, rule_suggestions
from somtum.app.correcting.review import Suggestion
from somtum.app.reports import explanations
from somtum.app.service import Workspace
from somtum.cli import output
from somtum.cli.app import AsJson, DryRun, Yes, command, reading, writing
from somtum.core import home
from somtum.core.text import strings


def _shown_id(candidate_id: str) -> str:
    memory_or_turn, dot, place = candidate_id.partition(".")
    return output.shown_id(memory_or_turn) + dot + place


def _row(candidate: dict[str, Any]) -> tuple[str, ...]:
    verdict = "injected" if candidate["told"] else "held back"
    details = [f"{verdict}: {candidate['reason']}" if candidate["reason"] else verdict]
    if candidate["type"] != "memory":
        details.append(f"a {candidate['type']}")
    if candidate["matched"]:
        details.append(f"matched {', '.join(candidate['matched'])}")
    cosine = "-" if candidate["cosine"] is None else f"{candidate['cosine']:.2f}"
    return (
        _shown_id(candidate["id"]),
        f"{candidate['bm25']:.1f}",
        cosine,
        f"{candidate['confidence']:.0%}",
        f"{strings.one_line(candidate['title'])}\n{'; '.join(details)}",
    )


def _summary(entry: dict[str, Any], is_trial: bool) -> str:
    method, age = entry["method"], strings.ago(home.now() - entry["at"])
    if instead := entry.get("instead"):
        shown_by = "somtum timeline" if instead == "timeline" else "somtum cache list"
        when = "Nothing would be recalled" if is_trial else f"Nothing was recalled {age}"
        return f"{when}: {method}. See `{shown_by}`."
    if not entry["candidates"]:
        reason = "no thread or memory matches" if method.startswith("keywords") else method
        when = "Nothing would be injected" if is_trial else f"A prompt {age} got nothing"
        return f"{when}: {reason}."
    when = "This prompt" if is_trial else f"At a {entry['event']}, {age}"
    injected = sum(each["told"] for each in entry["candidates"])
    return f"{when}, by {method}: {injected} injected, {len(entry['candidates']) - injected} held back."


def _explain(entry: dict[str, Any], is_trial: bool) -> None:
    output.say(_summary(entry, is_trial), bold=True)
    if entry["candidates"]:
        headings = ("id", "words", "meaning", "confidence", "thread or memory")
        output.table(headings, map(_row, entry["candidates"]), wide=headings[-1])


@command("why", 'why "the VAT total is off"', free_text=True)
def why(
    words: Annotated[
        list[str] | None, typer.Argument(metavar="[PROMPT]", help="A prompt to try.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Explain the last injection or silence, or try a prompt.

    It shows what matched, and why each thread or memory was injected or held back. It also says when
    a prompt was taken for a follow-up, and when the prompt cache or the timeline answers instead.
    """
    from somtum.hooks import trial

    with reading() as workspace:
        entry = (
            explanations.of_prompt(workspace, " ".join(words), trial.of_prompt)
            if words
            else explanations.last_injection(workspace)
        )
    if as_json:
        output.as_json(entry)
    elif entry is None:
        output.say('Nothing has been injected yet. Try a prompt: somtum why "your prompt"')
    else:
        if silence := entry.get("silence"):
            _explain(silence, is_trial=False)
            output.say("\nThe last injection was before that.")
        _explain(entry, is_trial=bool(words))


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
        if problem := review.folder_problem(workspace):
            output.warn(problem)
        if as_json:
            output.as_json(
                [
                    {
                        "id": each.memory.id,
                        "title": each.memory.title,
                        "suggestion": each.action,
                        "reason": each.reason,
                        "files": [
                            {"path": path, "change": change} for path, change in each.files.items()
                        ],
                    }
                    for each in found
                ]
            )
        elif not found:
            if not problem:
                output.say("Nothing looks outdated, and no rule waits to be pinned.")
        elif output.is_interactive():
            _ask_about(workspace, found)
        else:
            rows = (
                (
                    output.shown_id(each.memory.id),
                    each.action,
                    f"{strings.one_line(each.memory.title)}\n{each.reason}",
                )
                for each in found
            )
            output.table(("id", "suggestion", "memory"), rows, wide="memory")
            output.note(
                "Decide with `somtum forget ID` or `somtum pin ID`, or run this on a terminal."
            )


@command("suggest-claude-md", "suggest-claude-md --dry-run")
def suggest_claude_md(
    limit: Annotated[int, typer.Option(min=1, help="Most rules.")] = 30,
    yes: Yes = False,
    dry_run: DryRun = False,
) -> None:
    """Propose the brief's lines and repeated rules for CLAUDE.md."""
    with reading() as workspace:
        proposal = rule_suggestions.propose(workspace, limit)
    if not proposal:
        return output.say(
            "Nothing to add. `somtum brief --update` finds your standing habits, and this draws on it."
        )
    for line in proposal.diff():
        output.say(line, "green" if line.startswith("+") else None)
    if not dry_run:
        output.confirm("Add these?", yes)
        proposal.apply()
        output.say(f"Updated {proposal.file}")
    return None
