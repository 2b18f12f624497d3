"""Where OpenCode keeps its settings and conversations. It follows XDG on every system."""

import os

from somtum.core import home

PROJECT_PLUGIN = ".opencode/plugins/somtum.js"


def _folder(variable: str, *default: str) -> str:
    base = os.environ.get(variable) or os.path.expanduser(os.path.join("~", *default))
    return os.path.join(base, "opencode")


def config_folder() -> str:
    return _folder("XDG_CONFIG_HOME", ".config")


def databases() -> list[str]:
    """Releases share `opencode.db`. Other builds have one each, such as `opencode-local.db`."""
    folder = _folder("XDG_DATA_HOME", ".local", "share")
    if chosen := os.environ.get("OPENCODE_DB"):
        names = [chosen]
    else:
        names = [n for n in home.names_in(folder) if n.startswith("opencode") and n.endswith(".db")]
    files = (os.path.realpath(os.path.join(folder, name)) for name in sorted(names, key=len))
    return list(dict.fromkeys(filter(os.path.isfile, files)))
