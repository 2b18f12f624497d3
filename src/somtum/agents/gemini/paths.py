"""Where Gemini CLI keeps its settings and conversations."""

import json
import os


def config_folder() -> str:
    return os.path.join(os.environ.get("GEMINI_CLI_HOME") or os.path.expanduser("~"), ".gemini")


def launch_folder(state_folder: str) -> str:
    """Where the client was started, for one of its folders under `tmp`. No transcript says."""
    try:
        with open(os.path.join(state_folder, ".project_root"), encoding="utf-8") as stream:
            return stream.read().strip()
    except (OSError, ValueError):
        pass
    try:
        with open(os.path.join(state_folder, "..", "..", "projects.json"), "rb") as stream:
            names = json.load(stream)["projects"].items()
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return ""
    return next((folder for folder, name in names if name == os.path.basename(state_folder)), "")
