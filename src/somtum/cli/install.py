"""Commands that wire Somtum in and take it out."""

from typing import Annotated

import typer

from somtum.agents import hook_entries
from somtum.agents.claude_code import installer as claude
from somtum.agents.claude_code import paths
from somtum.agents.codex import installer as codex
from somtum.app.lifecycle import project_at
from somtum.cli import output
from somtum.cli.app import Yes, command, here
from somtum.cli.capture import read_in_the_past
from somtum.cli.maintenance import embed_all
from somtum.core import home, pauses
from somtum.core.config import writer
from somtum.core.config.loader import read_object
from somtum.core.errors import ModelError, SomtumError
from somtum.core.project import Project
from somtum.core.text import strings
from somtum.store.workspace import Workspace

_EMBEDDED_AT_ONCE = 1_500
Everywhere = Annotated[bool, typer.Option("--global", help="Every project, not this one alone.")]


def _wire_claude(project: Project | None, hooks: str, server: bool) -> list[str]:
    resident = hooks == "resident" and server
    if resident and claude.client_is_too_old():
        resident = False
        output.say("This Claude Code is too old for resident hooks, so it gets command hooks.")
    return claude.install(project, resident=resident, server=server)


def _get_model(workspace: Workspace) -> None:
    try:
        embed_all(workspace, _EMBEDDED_AT_ONCE)
        output.say("Ranking: keywords and meaning.")
    except ModelError as error:
        output.warn(str(error))
        output.say("Ranking: keywords alone, since there is no model. Everything else works.")


def _offer_imports(workspace: Workspace, ask: bool) -> None:
    from somtum.transfer import importer
    from somtum.transfer.sources import registry

    for name, count in registry.on_offer(workspace).items():
        found = f"Found {strings.count(count)} for this project in {name}."
        if ask and typer.confirm(f"{found} Bring them in?", default=True):
            done = importer.bring_in(workspace, registry.records_of(workspace.project, name))
            output.say(f"Imported {strings.count(done.imported)}.")
        elif not ask:
            output.say(f"{found} To bring them in: somtum import --from {name}")


def _offer_distillation(workspace: Workspace) -> None:
    settings, offered = workspace.settings, home.path("offered.json")
    if "extraction.backend" in settings.origins or home.read_state(offered).get("distillation"):
        return
    home.write_state(offered, {"distillation": True})
    output.say(
        "\nSomtum is free as it is. It can also have a small model rewrite new memories into sharper notes. That sends "
        "redacted turns through your API key or Claude Code login: a few thousand tokens for each conversation, "
        f"and at most {settings['extraction.daily_token_cap']:,} a day."
    )
    if typer.confirm("Turn distillation on for this project?", default=False):
        writer.set_value(workspace.project, "extraction.backend", "auto")


@command("init", "init --yes")
def init(
    yes: Yes = False,
    everywhere: Everywhere = False,
    agent: Annotated[str, typer.Option(help="claude-code or codex.")] = "claude-code",
    hooks: Annotated[
        str, typer.Option(help="resident (faster, ranks by meaning) or command.")
    ] = "resident",
    server: Annotated[bool, typer.Option("--mcp/--no-mcp", help="Register the MCP server.")] = True,
    cache: Annotated[
        bool | None, typer.Option("--cache/--no-cache", help="Turn the prompt cache on or off.")
    ] = None,
    file_gating: Annotated[
        bool,
        typer.Option("--file-gating", help="Answer a large file's first read with its summary."),
    ] = False,
    everything: Annotated[
        bool, typer.Option("--all", help="The same as --cache --file-gating.")
    ] = False,
    _force: Annotated[
        bool, typer.Option("--force", "-f", help="Not needed: init always renews its own entries.")
    ] = False,
) -> None:
    """Wire Somtum into this project, and read in its past conversations."""
    if agent not in ("claude-code", "codex"):
        raise SomtumError(f"{agent!r} is not an agent. Choose from: claude-code, codex.")
    if hooks not in ("resident", "command"):
        raise SomtumError(f"{hooks!r} is not a kind of hook. Choose from: resident, command.")
    project = project_at()
    scope = None if everywhere else project
    changed = (
        codex.install(scope, server=server)
        if agent == "codex"
        else _wire_claude(scope, hooks, server)
    )
    if cache is not None or everything:
        writer.set_value(project, "cache.enabled", cache is not False, everywhere, personal=True)
    if file_gating or everything:
        writer.set_value(project, "file_gating.enabled", True, everywhere)
    with here() as workspace:
        output.say(f"Project {project.name}: id {project.id}", bold=True)
        for file in changed:
            output.say(f"Wired {file}")
        if not changed:
            output.say("Already wired.")
        if pauses.is_paused(project) or not workspace.settings["capture.enabled"]:
            output.say("Capture is paused or turned off, so past conversations were not read.")
        else:
            read_in_the_past(workspace)
        _offer_imports(workspace, ask=output.is_interactive() and not yes)
        if workspace.settings["retrieval.embeddings.enabled"]:
            _get_model(workspace)
        if output.is_interactive() and not yes:
            _offer_distillation(workspace)
    if agent == "codex":
        output.say(codex.TRUST, "yellow")
    output.say(
        "Ready. Start a new conversation and work as usual; `somtum list` shows what is kept.",
        "green",
    )


@command("uninstall", "uninstall")
def uninstall(everywhere: Everywhere = False, _yes: Yes = False) -> None:
    """Take Somtum's hooks and server out. The memories stay."""
    project = project_at()
    scope = None if everywhere else project
    changed = claude.uninstall(scope) + codex.uninstall(scope)
    for file in changed:
        output.say(f"Unwired {file}")
    output.say("Your memories are kept." if changed else "There was nothing to take out.")
    for file in paths.settings_files(project):
        if entries := hook_entries.ours(read_object(file)):
            remedy = {
                paths.local_file(project): "`somtum uninstall` takes them out.",
                paths.user_file(): "`somtum uninstall --global` takes them out.",
            }.get(file, "Your team shares that file, so remove them yourself.")
            output.warn(f"{file} still has {strings.count(len(entries), 'Somtum hook')}. {remedy}")


@command("demo", "demo")
def demo() -> None:
    """See capture and recall on a small example, in a temporary home."""
    from somtum.cli.demo.runner import run

    remembered, replies = run()
    output.say("A conversation took place. Somtum remembered:\n", bold=True)
    for memory in remembered:
        output.say(f"[{memory.kind}] {memory.title}", "cyan")
        output.say("".join(f"  {line}\n" for line in memory.body.split("\n")))
    for prompt, context in replies:
        output.say(f"In a new conversation, you type: {prompt}", bold=True)
        output.say(
            f"The model is told:\n{context}\n" if context else "The model is told nothing.\n"
        )
    output.say("Nothing was kept. To begin in your own project: somtum init")
