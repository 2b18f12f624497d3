"""Where Claude Code keeps its settings."""

import os
import re

from somtum.core import home
from somtum.core.project import Project

LONGEST_SLUG = 200


def config_folder() -> str:
    return os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser(os.path.join("~", ".claude"))


def user_file() -> str:
    return os.path.join(config_folder(), "settings.json")


def shared_file(project: Project) -> str:
    return os.path.join(project.root, ".claude", "settings.json")


def local_file(project: Project) -> str:
    return os.path.join(project.root, ".claude", "settings.local.json")


def commands_folder(project: Project | None) -> str:
    """The last part makes `why.md` the command `/somtum:why`, as in the plugin."""
    base = os.path.join(project.root, ".claude") if project else config_folder()
    return os.path.join(base, "commands", "somtum")


def state_file() -> str:
    """Where MCP servers of the user and local scopes are registered."""
    return os.path.join(
        os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~"), ".claude.json"
    )


def settings_files(project: Project) -> list[str]:
    """Every settings file that applies, the strongest last."""
    return list(dict.fromkeys([user_file(), shared_file(project), local_file(project)]))


def slug(folder: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", "-", folder)


def projects_folder() -> str:
    return os.path.join(config_folder(), "projects")


def transcripts_in(folder: str) -> list[str]:
    """Without those of subagents."""
    names = (name for name in home.names_in(folder) if name.endswith(".jsonl"))
    return [os.path.join(folder, name) for name in names if not name.startswith("agent-")]


def started_in(transcript: str) -> str:
    from somtum.agents import jsonl

    return jsonl.first_text(transcript, "cwd")


def _is_of_another(name: str, folder: str) -> bool:
    """Whether there are transcripts under this name, and none that started in the folder."""
    starts = set(map(started_in, transcripts_in(os.path.join(projects_folder(), name))))
    return any(starts) and folder not in {os.path.realpath(start) for start in starts if start}


def transcripts_folder(folder: str) -> str:
    """The client cuts a long name, and ends it in a hash that cannot be computed here."""
    name = slug(folder)
    if len(name) > LONGEST_SLUG:
        cut = name[:LONGEST_SLUG]
        alike = (each for each in home.names_in(projects_folder()) if each.startswith(cut))
        name = next((each for each in alike if not _is_of_another(each, folder)), cut)
    return os.path.join(projects_folder(), name)
