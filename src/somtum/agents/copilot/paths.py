"""Where Copilot CLI keeps its settings and conversations."""

import os

from somtum.agents.copilot_presence import config_folder
from somtum.core.project import is_id

PROJECT_SERVERS = ".github/mcp.json"


def sessions_folder() -> str:
    return os.path.join(config_folder(), "session-state")


def transcript(session_id: str) -> str:
    """Empty for an id that cannot be a folder's name."""
    return os.path.join(sessions_folder(), session_id, "events.jsonl") if is_id(session_id) else ""
