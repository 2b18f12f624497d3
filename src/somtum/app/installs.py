"""Installing Somtum into agents, and taking it out. Trouble with one agent never stops another."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field

from somtum.agents import registry
from somtum.agents.installation import PLUGIN, Installation, InstallOptions
from somtum.agents.protocol import Agent
from somtum.agents.settings_file import stop_excluding_what_is_gone
from somtum.core.errors import InputError, SomtumError
from somtum.core.project import Project

_REMEDIES = {
    "project": "`somtum uninstall` takes them out.",
    "user": "`somtum uninstall --global` takes them out.",
    "other": "Your team shares that file, so remove them yourself.",
}


@dataclass
class Changes:
    # The files that changed, for each agent that did not fail.
    files: dict[Agent, list[str]] = field(default_factory=dict)
    # What the user must know or do.
    notes: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)


def present() -> list[Agent]:
    return [agent for agent in registry.AGENTS if agent.is_present()]


def named(names: str) -> list[Agent]:
    """The agents in a list with commas, or with "all" those on this machine."""
    if agents := present() if names == "all" else list(registry.select(names)):
        return agents
    raise InputError(f"No agent was found on this machine. Name one: {', '.join(registry.NAMES)}.")


def count_conversations(agent: Agent, project: Project) -> int:
    with suppress(SomtumError, OSError):
        return sum(1 for _ in agent.transcripts.of_project(project))
    return 0


def install(project: Project | None, agents: Iterable[Agent], options: InstallOptions) -> Changes:
    changes = Changes()
    for agent in agents:
        try:
            installed = agent.installer.install(project, options)
        except (SomtumError, OSError) as error:
            changes.failures.append(f"{agent.label}: {error}")
        else:
            changes.files[agent] = installed.changed_files
            changes.notes += [note for note in installed.notes if note not in changes.notes]
    return changes


def uninstall(project: Project | None, agents: Iterable[Agent]) -> Changes:
    changes = Changes()
    for agent in agents:
        try:
            changes.files[agent] = agent.installer.uninstall(project)
        except (SomtumError, OSError) as error:
            changes.failures.append(f"{agent.label}: {error}")
    if project and project.common_dir:
        stop_excluding_what_is_gone(project)
    return changes


def installations(project: Project) -> list[Installation]:
    """An agent whose settings cannot be read is left out; `obstacles` names it."""
    found = []
    for agent in registry.AGENTS:
        with suppress(SomtumError, OSError):
            found += agent.installer.installations(project)
    return found


def not_installed(project: Project, scopes: Iterable[str] = tuple(_REMEDIES)) -> list[Agent]:
    """The agents on this machine that do not run our hooks from any of these scopes."""
    served = {each.agent for each in installations(project) if each.scope in scopes}
    return [agent for agent in present() if agent.name not in served]


def left_behind(project: Project, agents: Iterable[Agent]) -> list[tuple[Installation, str]]:
    """These agents' hooks that still run in a project, each with the way to remove them."""
    names = {agent.name for agent in agents}
    return [
        (each, _REMEDIES[each.scope])
        for each in installations(project)
        if each.agent in names and each.file != PLUGIN
    ]


def obstacles(project: Project) -> list[str]:
    """What in the agents' settings keeps our hooks from running, each with its remedy."""
    found = []
    for agent in registry.AGENTS:
        try:
            if agent.installer.installations(project) and (
                setting := agent.installer.obstacle(project)
            ):
                found.append(f"{setting}, so no hook runs in {agent.label}. Remove it there.")
        except (SomtumError, OSError) as error:
            found.append(f"{agent.label}: {error}")
    return found


def repair(project: Project) -> None:
    """Point what `init` wrote at this copy of Somtum, with the choices made then; or install it."""
    found = installations(project)
    for each in found:
        if each.scope != "other":
            options = InstallOptions(each.is_resident, each.is_resident or bool(each.server))
            scope = project if each.scope == "project" else None
            registry.get(each.agent).installer.install(scope, options)
    if not found:
        registry.DEFAULT.installer.install(project, InstallOptions())
