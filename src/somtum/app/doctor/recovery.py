"""Making a damaged or lost database again from whatever still holds its data."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from somtum.app.ingest import backfill, git_position
from somtum.app.ingest.pipeline import Pipeline
from somtum.app.runtime import lifecycle
from somtum.app.worker import runner as worker
from somtum.core import home
from somtum.core.errors import DamagedStoreError, NewerStoreError, SomtumError
from somtum.core.locks import Lock
from somtum.core.project import Project
from somtum.core.records.memory import GLOBAL_ID, Memory, sanitized
from somtum.core.text import strings
from somtum.store import (
    backups,
    cached_answers,
    conflicts,
    database_merge,
    hidden_log,
    integrity,
    lasting,
    memory_reader,
    memory_writer,
    stamp,
)
from somtum.store.connection import connect, void_stamp
from somtum.store.database import TIMEOUT, Store
from somtum.store.journal import entries, skipped_turns
from somtum.store.markdown import copies
from somtum.store.schema.migrations import migrate
from somtum.store.workspace import ProjectView, Workspace, database_of

_NONSENSE = (SomtumError, TypeError, AttributeError, ValueError)


def _set_aside(file: Path) -> Path | None:
    """None if there was nothing."""
    folder = file.parent / "damaged" / str(home.now())
    for suffix in ("-wal", "-shm", ""):
        if os.path.exists(f"{file}{suffix}"):
            home.make_folder(str(folder))
            os.replace(f"{file}{suffix}", folder / f"{file.name}{suffix}")
    return aside if (aside := folder / file.name).exists() else None


def _from_copies(store: Store) -> Iterator[Memory]:
    for file in sorted(copies.on_disk(store)):
        with suppress(OSError, ValueError, KeyError, TypeError):
            memory = copies.parse(Path(file).read_text(encoding="utf-8-sig"))
            is_global = store.project_id == GLOBAL_ID and memory.scope == "project"
            yield memory.replace(scope="global") if is_global else memory


def _add(view: ProjectView, store: Store, memory: Memory) -> None:
    """A damaged page can yield a row of nonsense, but a failure to write must stop the recovery."""
    try:
        home.iso(memory.created_at)
        memory = sanitized(memory, view.redact)
    except _NONSENSE:
        return
    conflicts.reconcile(store, memory, [])


def adopt_orphans(workspace: Workspace, store: Store) -> None:
    """Take in the Markdown copies of memories that the database knows nothing of.

    A file that is no such copy moves to `damaged/`.
    """
    with store.writing():
        for memory in _from_copies(store):
            if not memory_reader.get(store, memory.id):
                _add(workspace, store, memory)
    for file in map(Path, copies.orphans(store)):
        home.make_folder(str(folder := Path(store.folder, "damaged", str(home.now()))))
        home.replace(file, folder / file.name)


def _follow_copies(view: ProjectView, store: Store) -> set[str]:
    """A copy is newer than any backup. Returns the ids that have one, and so were live."""
    live = set()
    for copy in _from_copies(store):
        live.add(copy.id)
        stored = memory_reader.get(store, copy.id)
        if stored is None:
            _add(view, store, copy)
        elif (copy.edited_at or 0) >= (stored.edited_at or 0):
            is_same = copies.render(stored) == copies.render(copy)
            changed = {} if is_same else memory_writer.wording(copy)
            memory_writer.update(
                store,
                stored,
                **changed,
                pinned=copy.pinned,
                edited_at=copy.edited_at,
                deleted_at=None,
                superseded_by=None,
            )
    return live


def _take_in(view: ProjectView, store: Store, file: Path, with_counts: bool) -> bool:
    """Work on a copy, so that the file itself never changes. Returns whether it was sound."""
    with tempfile.TemporaryDirectory(dir=Path(store.folder, "damaged")) as folder:
        copy = Path(folder, "copy")
        for suffix in ("", "-wal"):
            with suppress(FileNotFoundError):
                shutil.copyfile(f"{file}{suffix}", f"{copy}{suffix}")
        with (
            suppress(DamagedStoreError, NewerStoreError),
            closing(connect(str(copy), store.project_id)) as source,
        ):
            if source.has_memories_table and not integrity.damage(source):
                migrate(source, view.redact, keep_backup=False)
                database_merge.absorb(store, source, with_counts)
                return True
        with store.writing():
            for memory in integrity.readable_memories(copy):
                _add(view, store, memory)
            for entry in integrity.readable_turns(copy):
                entries.merge(store, entry)
    return False


def _reread_transcripts(workspace: Workspace) -> None:
    """Also during a pause: the pipeline leaves out each turn that fell in one."""
    if not workspace.settings.capture_enabled or workspace.settings.privacy_problem:
        return
    worker.run_waiting_captures(workspace)
    reading = Pipeline(workspace)
    for transcript in backfill.find_unread(workspace).sizes:
        with suppress(OSError):
            reading.backfill(transcript)
    reading.finish()


def _restore(view: ProjectView, store: Store) -> None:
    endings, file = copies.endings(store.folder), Path(store.path)
    lasting.purge_again(store)
    # Earlier ones too: a recovery that was interrupted has left the real file among them.
    set_aside = sorted(file.parent.glob(f"damaged/[0-9]*/{file.name}"))
    has_counts = False
    for source in reversed([*backups.of(store), *set_aside]):
        has_counts |= _take_in(view, store, source, with_counts=not has_counts)
    with store.writing():
        live = _follow_copies(view, store)
        hidden_log.keep_out_again(store)
    reread_after = hidden_log.last_passage(store)
    if store.project_id != GLOBAL_ID:
        unstamped = connect(store.path, store.project_id)
        with closing(Workspace(view.project, stand_in=unstamped)) as workspace:
            _reread_transcripts(workspace)
    with store.writing():
        # A backup or a transcript must not bring back what the user had done away with.
        for name, ending in endings.items():
            if not ending or name in live:
                continue
            if found := memory_reader.get(store, name):
                memory_writer.update(store, found, **ending)
            elif ending["deleted_at"]:
                skipped_turns.add(store, [name])
        hidden_log.hide_again(store, reread_after)
        # Those of a backup may have been retired since.
        cached_answers.clear(store)


def recover(project: Project, project_id: str) -> str:
    """A damaged file is set aside and never changed. Returns a note for the user."""
    path, view = database_of(project_id), ProjectView(project)
    with Lock(path + ".recovery.lock", TIMEOUT):
        # No other process uses the new file before it is complete, nor after an interruption.
        void_stamp(path)
        aside = _set_aside(Path(path))
        home.make_folder(os.path.join(os.path.dirname(path), "damaged"))
        Path(path).touch(mode=0o600)
        with closing(connect(path, project_id)) as store:
            migrate(store, view.redact)
            _restore(view, store)
            lifecycle.publish_store(store)
            count = memory_reader.count(store)
            stamp.renew(store)
    git_position.forget_head(view)
    with suppress(OSError):
        os.rmdir(os.path.join(os.path.dirname(path), "damaged"))
    note = f"it holds {strings.count(count)} again"
    return f"{note}, and the damaged file is kept in {aside}" if aside else note
