"""How another program starts this very installation, whatever its PATH."""

import os
import re
import shlex
import sys
import sysconfig
from pathlib import Path

_OURS = re.compile(
    r"""(?:^|[\s/\\"'])(?:somtum(?:\.exe|\.cmd)?|dist[/\\]cli[/\\]index\.js)["']?\s+hook\s+"""
    r"(pre_prompt|pre_read|post_session|post_tool|session_start|subagent_start)(?:\s+--agent[ =][\w-]+)?\s*$"
)


def program() -> list[str]:
    name = "somtum.exe" if os.name == "nt" else "somtum"
    for folder in (sysconfig.get_path("scripts"), os.path.dirname(os.path.abspath(sys.argv[0]))):
        if (script := Path(folder, name)).is_file():
            return [script.as_posix()]
    return [Path(sys.executable).as_posix(), "-P", "-m", "somtum"]


def environment() -> dict[str, str]:
    """A home that was chosen for `init` must hold for the hooks and the server too."""
    chosen = os.environ.get("SOMTUM_HOME")
    return {"SOMTUM_HOME": os.path.abspath(os.path.expanduser(chosen))} if chosen else {}


def hook_command(name: str) -> str:
    # A command line works in every client version. On Windows, Claude Code's shell is Git Bash.
    variables = [
        f"{key}={shlex.quote(value)}" for key, value in environment().items() if os.name != "nt"
    ]
    return " ".join([*variables, shlex.join([*program(), "hook", name])])


def server_entry() -> dict[str, object]:
    command, *arguments = program()
    variables = environment()
    return {
        "command": command,
        "args": [*arguments, "mcp"],
        **({"env": variables} if variables else {}),
    }


def is_our_command(command: str) -> bool:
    """Ours or the original Somtum's, and not a user's own that merely mentions the name."""
    return bool(_OURS.search(command)) and not re.search(
        r"&&|\|\||; ", re.sub(r"'[^']*'", "", command)
    )


def hook_name(command: str) -> str:
    found = _OURS.search(command)
    return found[1] if found else ""
