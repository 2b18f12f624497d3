"""Checks of what is stored, and of the work that waits to be."""

import os
import shutil
import sqlite3
import tempfile

from somtum.agents import registry
from somtum.app import installs, service
from somtum.app.doctor import recovery
from somtum.app.doctor.check import Result, failed, passed
from somtum.app.ingest import backfill, missed_transcripts, pipeline
from somtum.app.runtime import lifecycle
from somtum.app.worker.runner import drain
from somtum.core import home
from somtum.core.errors import DamagedStoreError
from somtum.core.records.memory import GLOBAL_ID
from somtum.core.state import job_queue, notices
from somtum.core.text import strings
from somtum.store import integrity, memory_reader, transcript_cursors
from somtum.store.index import indexer
from somtum.store.markdown import copies
from somtum.store.workspace import ProjectView, Workspace, database_of

_LEAST_FREE = 20_000_000
_STUCK_SECONDS = 600


def home_folder(_view: ProjectView) -> Result:
    remedy = "Free some space, or make the folder writable."
    try:
        home.make_folder(home.path())
        tempfile.TemporaryFile(dir=home.path()).close()
    except OSError as error:
        return failed(f"{home.path()} cannot be written: {error.strerror}", remedy)
    if shutil.disk_usage(home.path()).free < _LEAST_FREE:
        return failed("the disk is full", remedy)
    return passed(home.path())


def _database(view: ProjectView, project_id: str) -> Result:
    path = database_of(project_id)
    try:
        store = view.existing(project_id)
        problem = integrity.damage(store) if store else ""
    except DamagedStoreError as error:
        problem = str(error.cause)

    def repair() -> str:
        view.close()
        return recovery.recover(view.project, project_id)

    if problem:
        return failed(f"{path} is damaged: {strings.one_line(problem)}", repair=repair)
    return passed(path)


def global_database(view: ProjectView) -> Result:
    return _database(view, GLOBAL_ID)


def database(view: ProjectView) -> Result:
    return _database(view, view.project.id)


def sqlite(workspace: Workspace) -> Result:
    if without := [store for store in workspace.stores if not integrity.has_wal(store)]:
        return failed(
            f"{without[0].path} is not in WAL mode, so recall waits for every write",
            "somtum doctor --fix; if it stays, set SOMTUM_HOME to a folder on a local disk.",
            lambda: list(map(integrity.ask_for_wal, without)),
        )
    detail = f"SQLite {sqlite3.sqlite_version}, in WAL mode"
    if integrity.has_wal_reset_bug(sqlite3.sqlite_version_info):
        detail += "; 3.51.3 fixes a very rare race between writers that can damage a store"
    return passed(detail)


def markdown_copies(workspace: Workspace) -> Result:
    lifecycle.run_maintenance(workspace)
    store = workspace.store
    while copies.are_owed(store):
        copies.write_owed(store)
    lifecycle.publish(workspace)

    def repair() -> None:
        for each in workspace.stores:
            recovery.adopt_orphans(workspace, each)
            copies.rebuild(each, lifecycle.name_of(each))
        notices.withdraw(workspace.project, "stray")

    if differing := [
        file for each in workspace.stores for file in copies.on_disk(each) ^ copies.expected(each)
    ]:
        return failed(
            f"{strings.count(len(differing), 'Markdown file')} missing or left over", repair=repair
        )
    return passed(f"{strings.count(memory_reader.count(store))}, each with its Markdown copy")


def index(workspace: Workspace) -> Result:
    if broken := [store for store in workspace.stores if not integrity.is_index_whole(store)]:
        return failed(
            "the search index does not match the memories",
            repair=lambda: list(map(indexer.rebuild, broken)),
        )
    return passed("the search index is complete")


def queue(workspace: Workspace) -> Result:
    own, messages = job_queue.waiting_for(workspace.project), notices.current(workspace.project)
    for name in own:
        if message := messages.get(name.partition(f"_{workspace.project.id}")[0]):
            return failed(message, repair=drain)
    if stuck := [
        name for name in own if home.age(os.path.join(job_queue.folder(), name)) > _STUCK_SECONDS
    ]:
        return failed(f"{strings.count(len(stuck), 'job')} never ran", repair=drain)
    return passed(f"{strings.count(len(own), 'job')} waiting")


def capture(workspace: Workspace) -> Result:
    if not backfill.is_capturing(workspace):
        return passed("paused or turned off, as you asked")
    if unreadable := notices.current(workspace.project).get(pipeline.UNREADABLE):
        return failed(unreadable, "Upgrade Somtum, and then run: somtum backfill")

    def repair() -> None:
        with service.writing(workspace.project) as opened:
            backfill.run(opened, backfill.find_unread(opened))

    project, seen = workspace.project, []
    for name in sorted({each.agent for each in installs.installations(project)}):
        agent, has_fired = registry.get(name), os.path.exists(project.path("fired", name))
        if missed := len(missed_transcripts.find(workspace, agent)):
            problem = f"{strings.count(missed, 'recent conversation')} went uncaptured"
            cause = "" if has_fired else f": {agent.label} has never run its hooks here"
            return failed(problem + cause, repair=repair)
        seen.append(
            f"{agent.label} has run its hooks"
            if has_fired
            else f"{agent.label} has not run its hooks yet: restart it, and trust them if it asks"
        )
    if newer := registry.unknown_versions(transcript_cursors.client_versions(workspace.store)):
        return failed(" ".join(newer), "Upgrade Somtum, and then run: somtum backfill")
    return passed("; ".join(["keeping up with the transcripts", *seen]))
