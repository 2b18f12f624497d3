"""Adding and removing commits. Call these inside `store.writing()`."""

import json
from collections.abc import Collection, Mapping

from somtum.core.records.journal import COMMIT, JournalTurn
from somtum.core.text import tokenizer
from somtum.store import metadata
from somtum.store.database import Store
from somtum.store.index import passage_indexer
from somtum.store.journal import entries, journal_writer, passages, skipped_turns, turns

# A commit's time is that of the command's start, and the passage's that of its end.
_BEFORE_MS, _HOOKS_MS, _LONGEST_TURN_MS = 2_000, 600_000, 12 * 3_600_000
_SAME_SUBJECT, _SAME_MESSAGE = 0.6, 0.8
_IS_HIDDEN = """(deleted_at IS NOT NULL OR EXISTS (SELECT 1 FROM passages
    WHERE turn = key AND coalesce(deleted_at, superseded_by) IS NOT NULL))"""


def stored_hashes(store: Store) -> set[str]:
    return set(store.column("SELECT hash FROM commits"))


def note_read(store: Store, commit: str, turn_id: str | None = None, reverts: str = "") -> bool:
    """False if another process has just done so."""
    sql = "INSERT OR IGNORE INTO commits (hash, turn, reverts) VALUES (?, ?, ?)"
    return bool(store.run(sql, commit, turn_id, reverts or None))


def _hidden_twin(store: Store, entry: entries.Entry) -> str | None:
    """A rebase gives a commit a new hash, but keeps its time and its message."""
    sql = f"""SELECT id FROM turns WHERE created_at = ? AND +thread < 0 AND {_IS_HIDDEN}
        AND (SELECT text FROM passages WHERE turn = key AND place = 0) = ?"""
    start = next((each.text for each in entry.passages), "")
    twin: str | None = store.value(sql, entry.turn.created_at, start)
    return twin


def add(store: Store, entry: entries.Entry, reverts: str, marks: Mapping[int, str]) -> None:
    """`marks` has the file of each name or value that the commit took out."""
    twin = _hidden_twin(store, entry)
    if not note_read(store, entry.turn.commit, twin or entry.turn.id, reverts) or twin:
        return
    metadata.COMMIT_PASSAGES.add(store, entries.merge(store, entry) or 0)
    if turn := turns.get(store, entry.turn.id):
        rows = [(turn.key, mark, file) for mark, file in marks.items()]
        store.run_many("INSERT OR IGNORE INTO commit_marks VALUES (?, ?, ?)", rows)
        _join(store, turn)


def _words(text: str) -> set[str]:
    return set(tokenizer.words(text, function_words=True))


def _join(store: Store, commit: JournalTurn) -> None:
    """Its message is kept once, in the turn that wrote it, so that erasing the turn takes it too."""
    written = store.rows(
        """SELECT id, place, text FROM turns CROSS JOIN passages ON turn = key
        WHERE turns.created_at BETWEEN ?1 - ?4 AND ?1 AND ended_at >= ?1 - ?2 AND kind = 'commit'
        AND passages.created_at BETWEEN ?1 - ?2 AND ?1 + ?3 ORDER BY abs(passages.created_at - ?1)""",
        *(commit.created_at, _BEFORE_MS, _HOOKS_MS, _LONGEST_TURN_MS),
    )
    if not (written and (own := passages.of_turn(store, commit, include_forgotten=True))):
        return
    words = _words(" ".join(each.text for each in own))
    subject = _words(own[0].text.partition("\n")[0])
    for turn_id, place, start in written:
        # One that was reworded since says something that the turn does not.
        said = _words(" ".join(text for its_id, _, text in written if its_id == turn_id))
        shared = subject & _words(start.partition("\n")[0])
        is_it = subject and len(shared) >= _SAME_SUBJECT * len(subject)
        if is_it and len(words & said) >= _SAME_MESSAGE * len(words):
            sql = "UPDATE commits SET made_in = ?, place = ? WHERE hash = ?"
            store.run(sql, turn_id, place, commit.commit)
            journal_writer.remove_passages(store, own)
            metadata.COMMIT_PASSAGES.add(store, -len(own))
            return


def join_new_turns(store: Store) -> None:
    """For commits that were read before the turns that made them."""
    keys = store.column(
        """SELECT DISTINCT made.key FROM turns AS talk CROSS JOIN turns AS made
        WHERE talk.seq > ? AND made.created_at BETWEEN talk.created_at AND talk.ended_at + ?
        AND +made.thread < 0 AND EXISTS (SELECT 1 FROM passages WHERE turn = talk.key AND kind = 'commit')""",
        *(metadata.COMMITS_JOINED_TO.get(store), _BEFORE_MS),
    )
    for key in keys:
        _join(store, turns.by_key(store, [key])[key])
    metadata.COMMITS_JOINED_TO.set(store, metadata.JOURNAL_SEQ.get(store))


def remove(store: Store, hashes: Collection[str]) -> None:
    """One that the user has hidden stays, so that it is still hidden if it comes back."""
    given = "SELECT value FROM json_each(?)"
    sql = f"""SELECT key FROM commits CROSS JOIN turns ON turns.id = commits.turn
        WHERE hash IN ({given}) AND NOT {_IS_HIDDEN}"""
    keys = json.dumps(store.column(sql, json.dumps(list(hashes))))
    docs = store.column(f"SELECT doc FROM passages WHERE turn IN ({given}) ORDER BY doc", keys)
    passage_indexer.unindex(store, docs)
    metadata.COMMIT_PASSAGES.add(store, -len(docs))
    store.run(f"DELETE FROM passage_vectors WHERE doc IN ({given})", json.dumps(docs))
    for table in ("passages", "edits", "commit_marks"):
        store.run(f"DELETE FROM {table} WHERE turn IN ({given})", keys)
    its = f"SELECT conversation FROM turns WHERE key IN ({given})"
    store.run(f"DELETE FROM conversations WHERE key IN ({its})", keys)
    store.run(f"DELETE FROM turns WHERE key IN ({given})", keys)
    store.run(f"DELETE FROM commits WHERE hash IN ({given})", json.dumps(list(hashes)))


def remove_skipped(store: Store, skipped: Collection[str]) -> None:
    """Those that were read before the turns that made them were kept out."""
    if not any(each.startswith(COMMIT) for each in skipped):
        return
    subjects = store.rows(
        """SELECT hash, text FROM commits CROSS JOIN turns ON turns.id = commits.turn
        CROSS JOIN passages ON passages.turn = key AND passages.place = 0"""
    )
    if found := [commit for commit, text in subjects if skipped_turns.of_commit(text) in skipped]:
        remove(store, found)
        metadata.NEEDS_SCRUB.set(store, 1)
