"""Where Claude Code keeps its settings."""

import os
import re

from somtum.core.project import Project


def config_folder() -> str:
    return os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser(os.path.join("~", ".claude"))


def user_file() -> str:
    return os.path.join(config_folder(), "settings.json")


def shared_file(project: Project) -> str:
    return os.path.join(project.root, ".claude", "settings.json")


def local_file(project: Project) -> str:
    return os.path.join(project.root, ".claude", "settings.local.json")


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


def transcripts_folder(folder: str) -> str:
    return os.path.join(config_folder(), "projects", slug(folder))
