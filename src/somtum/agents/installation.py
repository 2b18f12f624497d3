"""What installing Somtum into an agent takes and leaves."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from somtum.core.project import Project

# In place of a file, for hooks that come with a plugin.
PLUGIN = "the Claude Code plugin"


@dataclass(frozen=True)
class InstallOptions:
    # Hooks call the running MCP server, where the agent can do that.
    resident: bool = True
    server: bool = True


@dataclass
class Installed:
    changed_files: list[str]
    # What the user must know or do.
    notes: list[str] = field(default_factory=list)


@dataclass
class Installation:
    """One place from which an agent runs our hooks."""

    agent: str
    file: str
    # "project" or "user" where `init` wrote it, else "other".
    scope: str
    # Each hook's name and command line. A resident hook has none.
    hooks: list[tuple[str, str | None]]
    server: dict[str, Any] | None = None
    # The slash commands that `init` would add.
    missing_commands: list[str] = field(default_factory=list)
    # What is wrong with it, where installing again is the cure.
    problem: str = ""

    @property
    def is_resident(self) -> bool:
        return any(command is None for _, command in self.hooks)


def in_both_scopes(
    project: Project, find: Callable[[Project | None, str], Installation | None]
) -> list[Installation]:
    """The project's and the user's, which are one file where the project is the home folder."""
    found = (find(project, "project"), find(None, "user"))
    return list({each.file: each for each in found if each}.values())
