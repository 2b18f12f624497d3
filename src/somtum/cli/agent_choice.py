"""Which agents `init` installs Somtum in."""

from dataclasses import dataclass, field

import typer

from somtum.agents import registry
from somtum.agents.protocol import Agent
from somtum.app import installs
from somtum.cli import output
from somtum.core.project import Project
from somtum.core.text import strings


@dataclass
class Choice:
    taken: list[Agent]
    # Their past conversations are not read either.
    declined: list[Agent] = field(default_factory=list)


def _described(agent: Agent, project: Project) -> str:
    count = installs.count_conversations(agent, project)
    past = f", with {strings.count(count, 'past conversation')} here" if count else ""
    return agent.label + past


def _offer(project: Project, everywhere: bool) -> Choice:
    """An agent that has Somtum already is renewed without a question."""
    choice, new = Choice([]), installs.not_installed(project, ["user" if everywhere else "project"])
    for agent in installs.present():
        accepted = agent not in new or typer.confirm(
            f"Found {_described(agent, project)}. Use Somtum in it?", default=True
        )
        (choice.taken if accepted else choice.declined).append(agent)
    return choice


def choose(project: Project, names: str | None, everywhere: bool, ask: bool) -> Choice:
    if names is not None:
        return Choice(installs.named(names))
    if ask and any(agent is not registry.DEFAULT for agent in installs.present()):
        return _offer(project, everywhere)
    return Choice([registry.DEFAULT])


def name_the_others(project: Project, everywhere: bool) -> None:
    others = installs.not_installed(project, ["user"] if everywhere else ["user", "project"])
    for agent in others:
        command = f"somtum init --agent {agent.name}{' --global' if everywhere else ''}"
        output.say(f"Also found {_described(agent, project)}. To use Somtum in it: {command}")
