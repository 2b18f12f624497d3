"""Whether anything in the home was stored before a rule that would redact it today."""

import os
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from somtum.app.doctor.check import Result, failed, passed
from somtum.app.runtime import embeddings, lifecycle
from somtum.core import home
from somtum.core.errors import StorageError
from somtum.core.project import Project
from somtum.core.records.memory import GLOBAL_ID
from somtum.core.state import job_queue, jobs
from somtum.core.text import strings
from somtum.core.text.rescan import Rescanner
from somtum.store import activity_log, catalog, old_secrets, sent_log
from somtum.store.database import Store
from somtum.store.markdown import copies
from somtum.store.workspace import ProjectView, Workspace

_IDS_SHOWN = 5
_NOT_REACHED = (
    "change the secrets that were real; remotes follow at the next sync, "
    "and each other device needs its own `somtum doctor --fix`"
)


@dataclass
class _Holder:
    """A store with secrets in or beside it."""

    project: Project
    rows: int = 0
    ids: list[str] = field(default_factory=list)
    files: int = 0

    def __str__(self) -> str:
        name = catalog.description_of(self.project.id).name or self.project.id
        counts = {"stored text": self.rows, "backup or other file": self.files}
        places = " and ".join(
            strings.count(n, one, one.replace("backup", "backups") + "s")
            for one, n in counts.items()
            if n
        )
        examples = f", such as {', '.join(self.ids[:_IDS_SHOWN])}" if self.ids else ""
        return f"{strings.one_line(name)}: {places}{examples}"


def _loose_files(store: Store, rescanner: Rescanner) -> Iterator[tuple[Path, str]]:
    """Unsaved edits, and copies that no memory would write again, each with its scrubbed text."""
    strays = copies.on_disk(store) - copies.expected(store) if store.has_memories_table else set()
    for file in [*Path(store.folder).glob("drafts/**/*"), *map(Path, strays)]:
        if file.is_file():
            text = file.read_bytes().decode("utf-8", "replace")
            # A copy's front matter is ids and counts, which recovery needs as they are.
            start = text.find("\n---\n") + 1 if text.startswith("---\nid: ") else 0
            if (clean := text[:start] + rescanner.text(text[start:])) != text:
                yield file, clean


def _queued_jobs(project: Project, rescanner: Rescanner) -> Iterator[tuple[Path, str]]:
    for name in job_queue.waiting_for(project):
        job = job_queue.read(name)
        if isinstance(job, jobs.Capture) and (answer := rescanner.text(job.answer)) != job.answer:
            fields = {"task": job.task, **job.fields(), "answer": answer}
            yield Path(job_queue.folder(), name), strings.as_json(fields)


def _files(project: Project, store: Store, rescanner: Rescanner) -> list[tuple[Path, str]]:
    return [*_loose_files(store, rescanner), *_queued_jobs(project, rescanner)]


def _examine(project: Project, timeout: float) -> _Holder:
    with closing(ProjectView(project, timeout)) as view:
        if not (store := view.existing(project.id)):
            return _Holder(project)
        rescanner = Rescanner(view.redact)
        ids = [finding.id for finding in old_secrets.find(store, rescanner)]
        files = len(old_secrets.backups_with_secrets(store, rescanner))
        files += len(_files(project, store, rescanner))
        files += any(rescanner.text(text) != text for text in sent_log.texts_held_only_here(store))
        return _Holder(project, len(ids), strings.distinct(filter(None, ids)), files)


def _scrub(project: Project, current: Workspace) -> str:
    """Returns a caution, if there is one."""
    is_global = project.id == GLOBAL_ID
    with closing(ProjectView(project)) as view:
        rescanner = Rescanner(view.redact)
    with lifecycle.open_for_writing(current.project if is_global else project) as workspace:
        store = workspace.global_store if is_global else workspace.store
        activity_log.flush(workspace.store, workspace.global_store)
        for file, clean in _files(project, store, rescanner):
            home.write(str(file), clean)
        old_secrets.scrub(store, rescanner)
        if embeddings.queue_missing(workspace):
            job_queue.start_worker()
        if os.path.isdir(aside := os.path.join(store.folder, "damaged")):
            return f"{aside} cannot be scrubbed, so remove it"
    return ""


def old_data(workspace: Workspace) -> Result:
    """Each project is held to its own patterns, and the global store to the global ones."""
    holders, unread = [], []
    for name in [*catalog.store_ids(), GLOBAL_ID]:
        is_own = name == workspace.project.id
        project = workspace.project if is_own else lifecycle.project_by_id(name)
        try:
            holder = _examine(project, workspace.timeout)
        except StorageError:
            unread.append(name)  # That is for `doctor` in its own project to report and repair.
            continue
        if holder.rows or holder.files:
            holders.append(holder)
    skipped = f"; could not read the store of {', '.join(unread)}" if unread else ""

    def repair() -> str:
        cautions = [_scrub(holder.project, workspace) for holder in holders]
        return "; ".join(filter(None, [*cautions, _NOT_REACHED]))

    if holders:
        return failed(
            f"today's rules would redact part of old data. {'; '.join(map(str, holders))}{skipped}",
            "Look with `somtum show ID`. `somtum doctor --fix` redacts it for good, backups included.",
            repair,
        )
    return passed(f"old data holds nothing that today's rules would redact{skipped}")
