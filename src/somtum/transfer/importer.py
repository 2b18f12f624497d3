"""Bringing records in. A bad one is named and costs the others nothing."""

import os
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Any

from somtum.core import home
from somtum.core.config.loader import Settings
from somtum.core.errors import InputError
from somtum.core.progress import Advance, no_progress
from somtum.core.project import Project
from somtum.core.records.memory import GLOBAL_ID, Memory
from somtum.journal import open_work
from somtum.store import catalog, imported_notes, markers, memory_reader, memory_writer, stamp
from somtum.store.database import Store
from somtum.store.journal import entries, turns
from somtum.store.journal.entries import Entry
from somtum.store.markdown import copies
from somtum.store.schema.migrations import open_store
from somtum.store.workspace import ProjectView, Workspace, database_of
from somtum.transfer import journal_records, records
from somtum.transfer.json_reader import Found
from somtum.transfer.records import Origin

# Each batch is one transaction, short enough that a capture can write in between.
_BATCH_RECORDS = 5_000
_BATCH_CHARACTERS = 4_000_000
_ERRORS_NAMED = 1_000
_NAMES_KEPT, _LONGEST_NAME = 10_000, 200


@dataclass
class Imported:
    imported: int = 0
    skipped: int = 0
    # None if there was no turn of the journal among the records.
    passages: int | None = None
    errors: list[str] = field(default_factory=list)
    # The other projects that records went back to.
    elsewhere: dict[str, Origin] = field(default_factory=dict)

    def fail(self, error: str) -> None:
        self.skipped += 1
        if len(self.errors) < _ERRORS_NAMED:
            self.errors.append(error)


class _Importer:
    def __init__(self, workspace: Workspace, dry_run: bool, stack: ExitStack) -> None:
        self.workspace, self.dry_run, self.stack = workspace, dry_run, stack
        self.result = Imported()
        self.batch: list[tuple[Memory, list[dict[str, Any]]]] = []
        self.turns: list[Entry] = []
        self.characters = 0
        self.target = workspace.project.id
        self.stores = {self.target: workspace.store, GLOBAL_ID: workspace.global_store}
        self.own_ids = {*catalog.former_ids(workspace.project), self.target}
        self.revising: set[str] = set()
        self.would_add: set[tuple[str, str]] = set()
        self._rules_of = cache(self._find_rules)

    def _find_rules(self, target: str) -> tuple[Settings, Callable[[str], str]]:
        """The settings of the project that a record goes to decide what is kept of it."""
        view: ProjectView = self.workspace
        if target not in (self.workspace.project.id, GLOBAL_ID):
            folder = home.path("projects", target)
            view = ProjectView(Project(id=target, root=folder, folder=folder, located=False))
            if view.settings.privacy_problem:
                raise InputError(view.settings.privacy_problem)
        redact_name = lru_cache(maxsize=_NAMES_KEPT)(view.redact)

        def redact(text: str) -> str:
            # Paths, tags, branches and the like recur from record to record.
            is_name = len(text) < _LONGEST_NAME and " " not in text
            return redact_name(text) if is_name else view.redact(text)

        return view.settings, redact

    def _target_of(self, origin: Origin | None) -> str:
        return origin.id if origin and origin.id not in self.own_ids else self.workspace.project.id

    def _store(self) -> Store | None:
        """None in a dry run, for a store that would have to be made."""
        path = database_of(self.target)
        if self.target not in self.stores and (os.path.exists(path) or not self.dry_run):
            store = open_store(path, self.target, self._rules_of(self.target)[1])
            self.stores[self.target] = self.stack.enter_context(closing(store))
            origin = self.result.elsewhere[self.target]
            if origin.name and not catalog.description_of(self.target).name and not self.dry_run:
                description = catalog.Description(**origin.model_dump(exclude={"id"}))
                catalog.save_description(self.target, description)
        return self.stores.get(self.target)

    def _start_record(self, origin: Origin | None) -> None:
        target = self._target_of(origin)
        if origin and target not in (self.workspace.project.id, GLOBAL_ID):
            self.result.elsewhere[target] = origin
        if (
            target != self.target
            or len(self.batch) + len(self.turns) >= _BATCH_RECORDS
            or self.characters > _BATCH_CHARACTERS
        ):
            self.flush()
        self.target = target

    def add_memory(self, record: object, revises: bool) -> None:
        incoming = records.Incoming.checked(record)
        _, redact = self._rules_of(self._target_of(incoming.store))
        memory, history = records.to_memory(incoming, redact)
        if revises and isinstance(record, dict):
            store, place_id = self.workspace.store, record["place_id"]
            memory.id = imported_notes.known_id(store, place_id, memory) or memory.id
            if not self.dry_run:
                imported_notes.save(store, place_id, memory.id)
            self.revising.add(memory.id)
        self._start_record(incoming.store)
        self.batch.append((memory, history))
        self.characters += len(memory.body)

    def add_turn(self, record: object) -> None:
        incoming = journal_records.IncomingTurn.checked(record)
        settings, redact = self._rules_of(self._target_of(incoming.store))
        if not settings.journal_enabled:
            raise InputError("this is a turn of the journal, and journal.enabled is off")
        entry = journal_records.to_entry(incoming, redact)
        self._start_record(incoming.store)
        self.turns.append(entry)
        self.characters += sum(len(passage.text) for passage in entry.passages)

    def _add_turns(self, store: Store | None) -> int:
        """Returns the number of new passages."""
        if self.dry_run or store is None:
            return sum(
                len(entry.passages)
                for entry in self.turns
                if not store
                or not (turns.get(store, entry.turn.id) or entries.is_purged(store, entry))
            )
        added = 0
        with store.writing():
            for entry in self.turns:
                added += entries.merge(store, entry, keep_hiding=True) or 0
        open_work.close_finished(store)
        return added

    def _would_add(self, store: Store | None, memory: Memory) -> bool:
        known = store and (
            memory_reader.get(store, memory.id) or markers.covers_memory(store, memory.id)
        )
        is_new = not known and (self.target, memory.id) not in self.would_add
        self.would_add.add((self.target, memory.id))
        return is_new

    def _revise(self, store: Store | None, memory: Memory) -> bool:
        if not store or memory.id not in self.revising:
            return False
        stored = memory_reader.get(store, memory.id)
        if not stored or stored.edited_at or stored.deleted_at:
            return False
        if memory_writer.wording(stored) == memory_writer.wording(memory):
            return False
        if not self.dry_run:
            memory_writer.update(store, stored, **memory_writer.wording(memory))
        return True

    def flush(self) -> None:
        store, added = self._store(), 0
        if self.dry_run or store is None:
            added = sum(
                self._would_add(store, memory) or self._revise(store, memory)
                for memory, _ in self.batch
            )
        else:
            with store.writing():
                inserted = memory_writer.insert_many(store, [memory for memory, _ in self.batch])
                for (memory, history), is_new in zip(self.batch, inserted, strict=True):
                    if is_new or self._revise(store, memory):
                        added += 1
                        for version in history:
                            memory_writer.add_version(store, memory.id, version)
        self.result.imported += added
        self.result.skipped += len(self.batch) - added
        if self.turns:
            self.result.passages = (self.result.passages or 0) + self._add_turns(store)
        self.batch, self.turns, self.characters = [], [], 0


def import_records(
    workspace: Workspace,
    found: Iterable[Found],
    dry_run: bool = False,
    advance: Advance = no_progress,
) -> Imported:
    """An id that is already here, even forgotten or purged, is skipped and never changed."""
    with ExitStack() as stack:
        importer = _Importer(workspace, dry_run, stack)
        for place, record, problem, revises in found:
            advance(1)
            try:
                if problem:
                    raise InputError(problem)
                if journal_records.is_turn(record):
                    importer.add_turn(record)
                else:
                    importer.add_memory(record, revises)
            except InputError as error:
                importer.result.fail(f"{place}: {error}")
        importer.flush()
        for name, origin in importer.result.elsewhere.items():
            if not dry_run:
                copies.update(importer.stores[name], origin.name or name)
                stamp.update(importer.stores[name])
        return importer.result
