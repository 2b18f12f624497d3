"""Where Codex keeps its settings and rollouts."""

import os


def config_folder() -> str:
    return os.environ.get("CODEX_HOME") or os.path.expanduser(os.path.join("~", ".codex"))
