"""Handing slow work to the detached worker.

A job is a small file, so that a hook can queue it while the database is locked or not yet made.
"""

import json
import os
import sys

from somtum.core import home
from somtum.core.project import Project, id_of
from somtum.core.state import jobs, state_files
from somtum.core.state.jobs import Job

# Added to a job's name while it runs, and after it has failed.
TAKEN = ".taken"


def folder() -> str:
    return home.path("queue")


def waiting() -> list[str]:
    return [name for name in home.names_in(folder()) if not name.startswith(".")]


def has_untried() -> bool:
    return any(name.endswith(".json") for name in waiting())


def worker_lock() -> str:
    return os.path.join(folder(), ".worker.lock")


def account() -> str:
    """Stands for the key, endpoint and login in this process's environment."""
    names = sorted(
        name
        for name in os.environ
        if name.startswith(("ANTHROPIC_", "CLAUDE_CONFIG", "CODEX_HOME", "OPENAI_"))
    )
    return id_of(repr([(name, os.environ[name]) for name in names]))


def add(project: Project, job: Job) -> str:
    """Queue a job, and return its file."""
    file = os.path.join(folder(), f"{job.task}_{project.id}_{id_of(job.subject())}.json")
    job = job.replace(
        project_id=project.id, folder=project.folder, at=home.now(), account=account()
    )
    home.write(file, json.dumps({"task": job.task, **job.fields()}))
    return file


def read(name: str) -> Job | None:
    return jobs.from_json(state_files.read_json(os.path.join(folder(), name)))


def waiting_for(project: Project) -> list[str]:
    return [name for name in waiting() if f"_{project.id}_" in name]


def is_done(file: str) -> bool:
    return not (os.path.exists(file) or os.path.exists(file + TAKEN))


def start_worker() -> None:
    import subprocess

    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    else:
        flags = 0
    # -P and the working folder keep a project's own modules off the worker's import path.
    subprocess.Popen(
        [sys.executable, "-P", "-m", "somtum.app.worker"],
        cwd=home.path(),
        env={**os.environ, "SOMTUM_HOME": home.path()},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=flags,
    )
