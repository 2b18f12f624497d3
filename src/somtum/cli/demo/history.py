"""The example's git history: a change, and its revert."""

import os
import subprocess
from pathlib import Path

from somtum.core import programs

_RETRY = "Retry failed card payments three times\n\nThe gateway often times out at noon."
_REASON = "A payment that timed out had often gone through, so retries charged cards twice."


def make(project: Path) -> None:
    """Without git the example has no commits."""
    project.mkdir()
    if not (program := programs.find("git")):
        (project / ".git").mkdir()
        return
    # None of the user's own settings, hooks or repositories may take part.
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    env |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}

    def git(*words: str) -> str:
        command = [program, "-c", "user.name=Demo", "-c", "user.email=demo@example.com", *words]
        return subprocess.check_output(command, cwd=project, env=env, text=True).strip()

    def commit(attempts: int, message: str) -> str:
        (project / "payments.py").write_text(f"PAYMENT_ATTEMPTS = {attempts}\n", encoding="utf-8")
        git("add", ".")
        git("commit", "--quiet", "--message", message)
        return git("rev-parse", "HEAD")

    git("-c", "init.defaultBranch=main", "init", "--quiet")
    commit(1, "Start")
    tried, subject = commit(3, _RETRY), _RETRY.partition("\n")[0]
    commit(1, f'Revert "{subject}"\n\nThis reverts commit {tried}.\n\n{_REASON}')
