"""Checks of what is stored, and of the work that waits to be."""

import os
import shutil
import sqlite3
import tempfile

from somtum.agents import transcripts
from somtum.app import lifecycle
from somtum.app.doctor import recovery
from somtum.app.doctor.check import Check, verdict
from somtum.app.ingest import backfill, missed_transcripts
from somtum.app.worker.runner import drain
from somtum.core import home, job_queue, notices, pauses
from somtum.core.errors import DamagedStoreError
from somtum.core.memory import GLOBAL_ID
from somtum.core.text import strings
from somtum.store import integrity, memory_reader
from somtum.store.database import explained
from somtum.store.index import indexer
from somtum.store.markdown import copies
from somtum.store.workspace import Workspace, database_of

_LEAST_FREE = 20_000_000
_STUCK_SECONDS = 600


def home_folder(_workspace: Workspace) -> Check:
    try:
        home.make_folder(home.path())
        tempfile.TemporaryFile(dir=home.path()).close()
        problem = "the disk is full" * (shutil.disk_usage(home.path()).free < _LEAST_FREE)
    except OSError as error:
        problem = f"{home.path()} cannot be written: {error.strerror}"
    return verdict(
        "global_dir", problem, home.path(), "Free some space, or make the folder writable."
    )


def _sound(name: str, workspace: Workspace, project_id: str) -> Check:
    path = database_of(project_id)
    try:
        store = workspace.connected(project_id)
        problem = integrity.damage(store) if store else ""
        if not (store and store.has_memories_table) and home.names_in(
            os.path.join(os.path.dirname(path), "memories")
        ):
            problem = "it is missing or empty, though its Markdown copies are there"
    except DamagedStoreError as error:
        problem = str(error.cause)
    except sqlite3.Error as error:
        raise explained(error, path) from error

    def mend() -> str:
        return f"the damaged file is kept in {recovery.recover(workspace, project_id)}"

    return verdict(
        name, problem and f"{path} is damaged: {strings.one_line(problem)}", path, mend=mend
    )


def global_database(workspace: Workspace) -> Check:
    return _sound("global_db", workspace, GLOBAL_ID)


def database(workspace: Workspace) -> Check:
    return _sound("db_open", workspace, workspace.project.id)


def markdown_copies(workspace: Workspace) -> Check:
    with lifecycle.opened(workspace.project):
        store = workspace.store
    differing = copies.on_disk(store) ^ copies.expected(store)

    def mend() -> None:
        recovery.adopt_orphans(workspace)
        notices.withdraw(workspace.project, "stray")
        copies.rebuild(store, workspace.project.name)

    problem = f"{strings.count(len(differing), 'Markdown file')} missing or left over" * bool(
        differing
    )
    return verdict(
        "memories",
        problem,
        f"{strings.count(memory_reader.count(store))}, each with its Markdown copy",
        mend=mend,
    )


def index(workspace: Workspace) -> Check:
    broken = [
        store
        for store in (workspace.store, workspace.global_store)
        if not integrity.is_index_whole(store)
    ]
    problem = "the search index does not match the memories" * bool(broken)
    return verdict(
        "fts5",
        problem,
        "the search index is whole",
        mend=lambda: list(map(indexer.rebuild, broken)),
    )


def queue(workspace: Workspace) -> Check:
    own = [name for name in job_queue.waiting() if f"_{workspace.project.id}_" in name]
    news = notices.standing(workspace.project)
    failed = [
        news[task]
        for name in own
        if (task := name.partition(f"_{workspace.project.id}")[0]) in news
    ]
    stuck = [
        name for name in own if home.age(os.path.join(job_queue.folder(), name)) > _STUCK_SECONDS
    ]
    problem = failed[0] if failed else f"{strings.count(len(stuck), 'job')} never ran" * bool(stuck)
    return verdict("queue", problem, f"{strings.count(len(own), 'job')} waiting", mend=drain)


def capture(workspace: Workspace) -> Check:
    project = workspace.project
    if pauses.is_paused(project) or not workspace.settings["capture.enabled"]:
        return Check("capture", True, "paused or turned off, as you asked")
    if unreadable := notices.standing(project).get("unreadable"):
        return verdict("capture", unreadable, "", "Upgrade Somtum, and then run: somtum backfill")
    folders = {str(path.parent) for path in transcripts.of_claude(project)}
    missed = sum(len(missed_transcripts.missed(workspace, folder)) for folder in folders)

    def mend() -> None:
        with lifecycle.opened(project) as opened:
            backfill.run(opened, backfill.unread(opened))

    problem = f"{strings.count(missed, 'recent conversation')} went uncaptured" * bool(missed)
    return verdict("capture", problem, "keeping up with the transcripts", mend=mend)
