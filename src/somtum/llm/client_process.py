"""Running an agent's own program, for the backends that use its login."""

import os
import subprocess

from somtum.core import programs
from somtum.llm.outcome import TIMEOUT_SECONDS, BackendError


def run(
    program: str, arguments: list[str], text: str, folder: str, **variables: str
) -> subprocess.CompletedProcess[str]:
    """No argument may hold a line break: on Windows, npm's launchers end the command there."""
    if not (path := programs.find(program)):
        raise BackendError(f"`{program}` is not on the PATH")
    # An empty key would override the user's login. The guard keeps our own hooks quiet.
    inherited = {
        name: value for name, value in os.environ.items() if value and name != "CLAUDECODE"
    }
    try:
        return subprocess.run(
            [path, *arguments],
            input=text,
            cwd=folder,
            env={**inherited, "SOMTUM_IN_HOOK": "1", **variables},
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=TIMEOUT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise BackendError(f"`{program}` gave no reply in {TIMEOUT_SECONDS} s", None) from None


def last_words(done: subprocess.CompletedProcess[str]) -> str:
    return (done.stdout or done.stderr)[-300:]
