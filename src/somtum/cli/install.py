"""Commands that install Somtum and take it out."""

from collections.abc import Collection
from typing import Annotated

import typer

from somtum.agents import registry as agents
from somtum.agents.installation import InstallOptions
from somtum.agents.protocol import Agent
from somtum.app import installs, languages
from somtum.app.browsing import journal
from somtum.app.ingest import backfill, entire
from somtum.app.runtime import embeddings
from somtum.app.runtime.lifecycle import project_at
from somtum.app.service import Workspace
from somtum.cli import agent_choice, brief, output
from somtum.cli.app import Yes, command, writing
from somtum.cli.capture import read_past_conversations
from somtum.core import home
from somtum.core.config import writer
from somtum.core.errors import InputError, ModelError
from somtum.core.light_dataclass import Record
from somtum.core.state import job_queue, state_files
from somtum.core.text import strings
from somtum.recall.embedding import model_files

Everywhere = Annotated[bool, typer.Option("--global", help="Every project, not this one alone.")]


def _get_multilingual_model() -> None:
    try:
        embeddings.obtain_multilingual_model()
    except ModelError as error:
        output.warn(str(error))
    else:
        output.say("Languages: a prompt in one finds work in another.")


def _get_models(workspace: Workspace) -> None:
    try:
        embeddings.obtain_model(workspace)
    except ModelError as error:
        output.warn(str(error))
        output.say("Ranking: keywords alone, since there is no model. Everything else works.")
        return
    output.say("Ranking: keywords and meaning.")
    if workspace.settings.retrieval_embeddings_multilingual:
        _get_multilingual_model()
    if embeddings.queue_missing(workspace):
        job_queue.start_worker()
        output.say(
            "Keywords work at once. Meaning follows in the background; `somtum status` shows how far."
        )


def _offer_imports(workspace: Workspace, ask: bool) -> None:
    from somtum.transfer import importer
    from somtum.transfer.sources import registry

    for name, count in registry.count_new(workspace).items():
        found = f"Found {strings.count(count)} for this project in {name}."
        if ask and typer.confirm(f"{found} Bring them in?", default=True):
            done = importer.import_records(workspace, registry.records_of(workspace.project, name))
            output.say(f"Imported {strings.count(done.imported)}.")
        elif not ask:
            output.say(f"{found} To bring them in: somtum import --from {name}")


class _Offered(Record):
    """What `init` has asked this user once, and does not ask again."""

    distillation: bool = False
    multilingual: bool = False


def _is_first_offer(name: str) -> bool:
    path = home.path("offered.json")
    offered = state_files.read(path, _Offered)
    state_files.write(path, offered.replace(**{name: True}))
    return not getattr(offered, name)


def _offer_multilingual(workspace: Workspace, ask: bool) -> None:
    key = "retrieval.embeddings.multilingual"
    if key in workspace.settings.origins or not (
        sign := languages.sign_of_other_languages(workspace)
    ):
        return
    offer = (
        f"{sign} With a second model (a download of {model_files.MULTILINGUAL_DOWNLOAD}), "
        "a prompt in one language finds work in another."
    )
    if not model_files.multilingual_files() and model_files.lacks_extra():
        offer, ask = f"{offer} {model_files.NEEDS_EXTRA}", False
    if not ask:
        output.say(f"{offer}\nTo get it: somtum config set {key} true --global; somtum reindex")
    elif _is_first_offer("multilingual") and typer.confirm(f"{offer} Use it in all your projects?"):
        writer.set_value(workspace.project, key, True, everywhere=True)


def _offer_distillation(workspace: Workspace) -> None:
    settings = workspace.settings
    if "extraction.backend" in settings.origins or not _is_first_offer("distillation"):
        return
    output.say(
        "\nSomtum is free as it is. It can also have a small model write the conclusions of threads, "
        "and keep the brief current. That sends "
        "redacted turns through your API key or Claude Code login: a few thousand tokens for each conversation, "
        f"and at most {settings.extraction_daily_token_cap:,} a day."
    )
    if typer.confirm("Turn distillation on for this project?", default=False):
        writer.set_value(workspace.project, "extraction.backend", "auto")


def _read_the_past(workspace: Workspace, declined: Collection[Agent]) -> None:
    if not backfill.is_capturing(workspace):
        output.say("Capture is paused or turned off, so past conversations were not read.")
        return
    wanted = (each.name for each in agents.AGENTS if each not in declined)
    read_past_conversations(workspace, ",".join(wanted))
    if found := journal.count_commits(workspace):
        output.say(
            f"Read {strings.count(found, 'commit')}. Any older ones follow in the background."
        )
    if entire.branch_in(workspace.project):
        output.say(
            "This repository has a team's conversations. To bring them in: somtum import --from entire"
        )


def _report(changed: dict[Agent, list[str]]) -> None:
    for agent, files in changed.items():
        for file in files:
            output.say(f"Installed in {file}")
        if not files:
            output.say(f"Already installed in {agent.label}.")


def _exit_on_failures(changes: installs.Changes) -> None:
    for failure in changes.failures:
        output.warn(failure)
    if changes.failures:
        raise typer.Exit(1)


@command("init", "init --yes")
def init(
    yes: Yes = False,
    everywhere: Everywhere = False,
    agent: Annotated[
        str | None,
        typer.Option(
            help=f"{', '.join(agents.NAMES)}; several with commas; or all that are found. "
            "Without it, init offers those that it finds, and --yes takes claude-code."
        ),
    ] = None,
    hooks: Annotated[str, typer.Option(help="resident (faster) or command.")] = "resident",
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
    """Install Somtum here, and read in past conversations."""
    if hooks not in ("resident", "command"):
        raise InputError(f"{hooks!r} is not a kind of hook. Choose from: resident, command.")
    project = project_at()
    ask = output.is_interactive() and not yes
    choice = agent_choice.choose(project, agent, everywhere, ask)
    if not choice.taken:
        output.say("Nothing was installed.")
        return
    options = InstallOptions(resident=hooks == "resident", server=server)
    installed = installs.install(None if everywhere else project, choice.taken, options)
    if not installed.files:
        _exit_on_failures(installed)
    if cache is not None or everything:
        writer.set_value(project, "cache.enabled", cache is not False, everywhere, personal=True)
    if file_gating or everything:
        writer.set_value(project, "file_gating.enabled", True, everywhere)
    with writing() as workspace:
        output.say(f"Project {project.name}: id {project.id}", bold=True)
        _report(installed.files)
        _read_the_past(workspace, choice.declined)
        _offer_imports(workspace, ask)
        if workspace.settings.retrieval_embeddings_enabled:
            _offer_multilingual(workspace, ask)
    # Opened again, for the settings as they are now.
    with writing() as workspace:
        if workspace.settings.retrieval_embeddings_enabled:
            _get_models(workspace)
        if ask:
            brief.offer(workspace)
            _offer_distillation(workspace)
    for note in installed.notes:
        output.say(note, "yellow")
    if agent is None and not ask:
        agent_choice.name_the_others(project, everywhere)
    _exit_on_failures(installed)
    output.say(
        "Ready. Start a new conversation and work as usual; `somtum list` shows what is kept.",
        "green",
    )


@command("uninstall", "uninstall")
def uninstall(
    everywhere: Everywhere = False,
    agent: Annotated[
        str, typer.Option(help=f"all, {', '.join(agents.NAMES)}; several with commas.")
    ] = "all",
    _yes: Yes = False,
) -> None:
    """Remove the hooks and the server. Memories stay."""
    project, chosen = project_at(), agents.select(agent)
    removed = installs.uninstall(None if everywhere else project, chosen)
    changed = [file for files in removed.files.values() for file in files]
    for file in changed:
        output.say(f"Removed from {file}")
    if changed or not removed.failures:
        output.say("Your memories are kept." if changed else "There was nothing to take out.")
    for installation, remedy in installs.left_behind(project, chosen):
        hooks = strings.count(len(installation.hooks), "Somtum hook")
        output.warn(f"{installation.file} still has {hooks}. {remedy}")
    _exit_on_failures(removed)


@command("demo", "demo")
def demo() -> None:
    """See memories, the journal and recall on a small example.

    It runs in a temporary home, and keeps nothing.
    """
    from somtum.cli.demo import runner

    runner.run()
