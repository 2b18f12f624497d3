"""The signs of Copilot CLI. It loads Claude Code's hooks too, so both adapters look for them."""

import os

PROJECT_HOOKS = ".github/hooks/somtum.json"


def config_folder() -> str:
    return os.environ.get("COPILOT_HOME") or os.path.expanduser(os.path.join("~", ".copilot"))
