"""Installing Somtum into agents, and taking it out."""

from somtum.agents import registry
from somtum.agents.installation import PLUGIN, Installation, Installed, InstallOptions
from somtum.core.project import Project

_REMEDIES = {
    "project": "`somtum uninstall` takes them out.",
    "user": "`somtum uninstall --global` takes them out.",
    "other": "Your team shares that file, so remove them yourself.",
}


def install(project: Project | None, agent_name: str, options: InstallOptions) -> Installed:
    return registry.get(agent_name).installer.install(project, options)


def uninstall(project: Project | None) -> list[str]:
    """Returns the files that changed."""
    return [file for agent in registry.AGENTS for file in agent.installer.uninstall(project)]


def installations(project: Project) -> list[Installation]:
    return [each for agent in registry.AGENTS for each in agent.installer.installations(project)]


def left_behind(project: Project) -> list[tuple[Installation, str]]:
    """The hooks that still run in a project, each with the way to remove them."""
    return [(each, _REMEDIES[each.scope]) for each in installations(project) if each.file != PLUGIN]


def obstacle(project: Project) -> str:
    """An agent's setting that keeps our hooks from running."""
    return next(filter(None, (agent.installer.obstacle(project) for agent in registry.AGENTS)), "")


def repair(project: Project) -> None:
    """Point what `init` wrote at this copy of Somtum, with the choices made then; or install it."""
    found = installations(project)
    for each in found:
        if each.scope != "other":
            wants_server = (
                each.is_resident or bool(each.server) or each.agent != registry.DEFAULT.name
            )
            options = InstallOptions(resident=each.is_resident, server=wants_server)
            install(project if each.scope == "project" else None, each.agent, options)
    if not found:
        install(project, registry.DEFAULT.name, InstallOptions())
