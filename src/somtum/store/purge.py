"""Purging: leaving no trace of a text in the database, its WAL or its backups."""

import shutil
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from somtum.core import home
from somtum.core.errors import DamagedStoreError
from somtum.core.project import id_of
from somtum.core.records.journal import split_passage_id
from somtum.core.records.memory import NO_CONVERSATION
from somtum.core.state import warm_start_files
from somtum.store import backups, markers, metadata, remaking, sent_log, transcript_cursors
from somtum.store.database import Store
from somtum.store.index import indexer, passage_indexer
from somtum.store.journal import expiry, turns
from somtum.store.tables import TABLES, Table


def forgotten_before(store: Store, time: int) -> tuple[list[str], list[str]]:
    """The ids of the memories that were forgotten by then; and those of the turns and passages."""
    in_journal = """SELECT id FROM turns WHERE deleted_at <= ?1
        UNION SELECT id || '.' || place FROM passages JOIN turns ON key = turn WHERE passages.deleted_at <= ?1"""
    memories = store.column("SELECT id FROM observations WHERE deleted_at <= ?", time)
    return memories, store.column(in_journal, time)


def _tables_in(store: Store) -> list[Table]:
    """A backup may be of an earlier format, which lacks some."""
    present = store.column("SELECT name FROM sqlite_master")
    return [table for table in TABLES if table.name in present]


def _select_journal_rows(store: Store, ids: Sequence[str]) -> None:
    """Fill the temporary tables of turns and passages with what was named."""
    store.run_many(
        f"INSERT OR IGNORE INTO temp.purging_turns SELECT turns.key FROM {turns.FROM}"
        " WHERE conversations.id = ? AND created_at <= ?",
        filter(None, map(markers.conversation_in, ids)),
    )
    store.run_many(
        "INSERT OR IGNORE INTO temp.purging_turns SELECT key FROM turns WHERE id = ?",
        zip(filter(None, map(markers.turn_in, ids))),
    )
    store.run(
        """INSERT OR IGNORE INTO temp.purging_turns SELECT key FROM turns WHERE id IN temp.purging
        UNION SELECT turn FROM turn_memories WHERE memory IN temp.purging"""
    )
    store.run_many(
        """INSERT OR IGNORE INTO temp.purging_passages
        SELECT doc FROM passages WHERE turn = (SELECT key FROM turns WHERE id = ?) AND place = ?""",
        filter(None, map(split_passage_id, ids)),
    )
    store.run(
        "INSERT OR IGNORE INTO temp.purging_passages SELECT doc FROM passages WHERE turn IN temp.purging_turns"
    )


def _select_what_sums_up(store: Store) -> None:
    """Titles, summaries and cached answers stand for whole turns, and cannot be made again in part."""
    touched = (
        "FROM turns WHERE key IN (SELECT turn FROM passages WHERE doc IN temp.purging_passages)"
    )
    conversations = f"SELECT conversation {touched}"
    if store.format >= 3:
        conversations += f""" UNION SELECT fork.key FROM conversations AS fork JOIN forks USING (id)
            JOIN conversations AS original ON original.id = forks.of WHERE original.key IN ({conversations})"""
    store.run(f"UPDATE conversations SET has_gaps = 1, title = NULL WHERE key IN ({conversations})")
    store.run(f"DELETE FROM cache_entries WHERE id IN (SELECT id {touched})")
    # A summary may repeat it: one of the same conversation or a fork, or one that opens a later one.
    store.run(
        f"""INSERT OR IGNORE INTO temp.purging_passages SELECT doc FROM passages JOIN turns AS its ON its.key = turn
        WHERE kind = 'summary' AND (its.conversation IN ({conversations})
        OR (json_extract(its.facts, '$.opens_with_summary') AND its.created_at > (SELECT min(created_at) {touched})))"""
    )
    # The record of an injection names the words that matched, under the id of a thread's first turn.
    # It comes last, to cover the summaries.
    store.run(
        f"""DELETE FROM injections WHERE session_id IN (SELECT id FROM conversations WHERE key IN ({conversations}))
        OR EXISTS (SELECT 1 FROM turns AS its WHERE conversation IN ({conversations}) AND instr(details, its.id))"""
    )


def _markers_of_selected(store: Store) -> list[str]:
    """For the turns and summaries that go with what was named. Another device may not see the link."""
    whole = """SELECT id FROM turns WHERE key IN temp.purging_turns
        AND NOT EXISTS (SELECT 1 FROM purged WHERE purged.id = turns.id)"""
    single = """SELECT id || '.' || place FROM passages JOIN turns ON key = turn
        WHERE doc IN temp.purging_passages AND key NOT IN temp.purging_turns"""
    said = "SELECT text FROM passages WHERE doc IN temp.purging_passages AND kind != 'command'"
    return [
        *map(markers.of_turn, store.column(whole)),
        *store.column(single),
        *map(markers.of_text, store.column(said)),
    ]


def _erase_what_was_sent(store: Store, ids: Sequence[str]) -> None:
    """While the temporary tables still say what goes."""
    conversations = store.column(
        f"""SELECT conversations.id FROM {turns.FROM} WHERE turns.key IN temp.purging_turns
        OR turns.key IN (SELECT turn FROM passages WHERE doc IN temp.purging_passages)"""
    )
    # A captured memory's title also stands for its conversation in a list of past work.
    conversations += store.column(
        f"""SELECT session_id FROM observations
        WHERE id IN temp.purging AND session_id NOT IN {NO_CONVERSATION}"""
    )
    conversations += [name for name, _ in filter(None, map(markers.conversation_in, ids))]
    sent_log.erase(store, set(store.column("SELECT id FROM temp.purging")), set(conversations))


def _mark(store: Store, ids: Sequence[str]) -> None:
    store.run_many("INSERT OR IGNORE INTO purged VALUES (?)", zip(ids))
    store.run_many("INSERT OR IGNORE INTO changes (id) VALUES (?)", zip(ids))


def _select_memories_alone(store: Store, ids: Sequence[str]) -> None:
    """These take no turn with them, so they are chosen after the turns."""
    store.run_many(
        "INSERT OR IGNORE INTO temp.purging VALUES (?)",
        zip(filter(None, map(markers.memory_in, ids))),
    )
    store.run_many(
        "INSERT OR IGNORE INTO temp.purging SELECT id FROM observations WHERE session_id = ? AND created_at <= ?",
        filter(None, map(markers.conversation_in, ids)),
    )


def _delete(store: Store, ids: Sequence[str], is_backup: bool = False) -> None:
    temporary = {
        "purging": "id TEXT",
        "purging_turns": "key INTEGER",
        "purging_passages": "doc INTEGER",
    }
    for name, column in temporary.items():
        store.run(f"CREATE TEMP TABLE {name} ({column} PRIMARY KEY)")
    store.run_many("INSERT OR IGNORE INTO temp.purging VALUES (?)", zip(ids))
    if store.format >= 1:
        # A turn that repeated the memory has its cached answer under an id of its own.
        store.run(
            "INSERT OR IGNORE INTO temp.purging SELECT id FROM repeats WHERE of IN temp.purging"
        )
    if store.format >= 2:
        _select_journal_rows(store, ids)
        alone = list(map(markers.of_memory, remaking.remake_selected(store, is_backup)))
        _select_what_sums_up(store)
        ids = [*ids, *alone]
    _select_memories_alone(store, ids)
    if store.format >= 2 and not is_backup:
        _erase_what_was_sent(store, ids)
        _mark(store, [*alone, *_markers_of_selected(store)])
        passage_indexer.unindex(
            store, store.column("SELECT doc FROM temp.purging_passages ORDER BY doc")
        )
    if store.format >= 1:
        transcript_cursors.drop_file_names(store)
    for table in _tables_in(store):
        if isinstance(table.purge, str):
            store.run(f"DELETE FROM {table.name} WHERE {table.purge}")
    for name in temporary:
        store.run(f"DROP TABLE temp.{name}")


def purge(store: Store, ids: Sequence[str], is_news: bool = True) -> None:
    """Delete memories, turns, passages or conversations by id, leaving markers with no text.

    `scrub` finishes the work. Without `is_news`, an earlier purge is only applied again.
    """
    with store.writing():
        _mark(store, ids)
        _delete(store, ids)
        metadata.NEEDS_SCRUB.set(store, 1)
        if is_news:
            metadata.ERASED_AT.set(store, home.now())


def is_scrubbed(store: Store) -> bool:
    return not metadata.NEEDS_SCRUB.get(store)


def scrub(store: Store) -> None:
    """Erase what deletion leaves behind. An interrupted scrub is taken up by the next one."""
    if is_scrubbed(store):
        return
    _remove_loose_copies(store)
    for backup in backups.of(store):
        try:
            _scrub_backup(backup, store)
        except DamagedStoreError:
            backup.unlink()  # It can be neither cleaned nor restored.
    with store.writing():
        _drop_deleted_terms(store)
    if backups.drop_free_pages(store):
        metadata.NEEDS_SCRUB.set(store, 0)


def _drop_deleted_terms(store: Store) -> None:
    for table in _tables_in(store):
        if table.compaction:
            store.run(f"INSERT INTO {table.name} ({table.name}) VALUES (?)", table.compaction)


def damaged_folders(store: Store) -> list[Path]:
    """What `doctor` set aside, each under its time. A damaged file cannot be cleaned."""
    return [each for each in Path(store.folder).glob("damaged/*") if each.name.isdecimal()]


def _remove_loose_copies(store: Store) -> None:
    """Files that may quote a purged memory, and that can be done without."""
    purged = markers.purged_ids(store)
    drafts = set(home.names_in(str(Path(store.folder, "drafts"))))
    for name in drafts.intersection(map(id_of, purged)) if drafts else ():
        shutil.rmtree(Path(store.folder, "drafts", name), ignore_errors=True)
    for folder in damaged_folders(store):
        if int(folder.name) <= metadata.ERASED_AT.get(store):
            shutil.rmtree(folder)
    warm_start_files.remove_all(store.project_id)
    # A hook that had read the text before the purge may have recorded it since.
    sent_log.erase(store, purged, ())
    for file in Path(store.folder).glob("**/.*.tmp"):
        if home.age(str(file)) > 1:  # Left by a process that was killed while writing.
            file.unlink(missing_ok=True)
    (backups.folder(store) / "partial").unlink(missing_ok=True)


def _scrub_backup(file: Path, store: Store) -> None:
    """It gets the markers too, so that going back to it brings nothing back."""
    ids = markers.all_in(store)
    with closing(backups.connect(file)) as backup:
        with backup.writing():
            _delete(backup, ids, is_backup=True)
            if backup.format >= 2:
                expiry.delete_before(backup, metadata.EXPIRED_TO.get(store))
            if backup.format:
                _mark(backup, ids)
                indexer.clear(backup, vectors_too=True)
            _drop_deleted_terms(backup)
        backups.drop_free_pages(backup)
