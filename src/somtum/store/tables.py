"""Every table, with what a purge and a merge of two stores do to it.

A test compares this list with `sqlite_master`, so a new table cannot be overlooked by either.
"""

from dataclasses import dataclass
from enum import Enum, auto


class Merge(Enum):
    # Rows are added. One that both stores have stays as it is in the target.
    ADD = auto()
    # Rows are added under new numbers in their first column.
    RENUMBER = auto()
    # The `counters` of rows with the same key are summed.
    SUM = auto()
    # Merged memory by memory, or turn by turn, as sync does it.
    RECONCILE = auto()
    # The target makes its own from the merged data.
    DERIVED = auto()
    # It describes one database file, and stays behind.
    LOCAL = auto()


class Purge(Enum):
    # It holds no text of a memory or a passage.
    NOTHING = auto()
    # The indexer removes the rows. In a backup, the table is emptied and filled again on restore.
    REINDEX = auto()


@dataclass(frozen=True)
class Table:
    name: str
    # Or else the SQL test for the rows to delete. The temporary tables `purging`, `purging_turns`
    # and `purging_passages` hold the ids, keys and docs of what is being purged.
    purge: Purge | str
    merge: Merge
    counters: tuple[str, ...] = ()
    # For an FTS5 table, the command that makes it drop the terms of deleted rows.
    compaction: str = ""


_BY_ID = "id IN temp.purging"
_BY_TURN = "turn IN temp.purging_turns"
_BY_DOC = "doc IN temp.purging_passages"


def _quotes_purged_text(column: str) -> str:
    return f"""EXISTS (SELECT 1 FROM temp.purging JOIN observations AS gone USING (id)
        WHERE (length(gone.title) > 12 AND instr({column}, gone.title))
        OR (length(gone.body) > 12 AND instr({column}, gone.body)))"""


# In the order of a purge: a table comes after the tests that read it.
TABLES = (
    Table("history", _BY_ID, Merge.RECONCILE),
    Table(
        "injections",
        "EXISTS (SELECT 1 FROM temp.purging WHERE instr(details, json_quote(id)))",
        Merge.RENUMBER,
    ),
    # Up to format 3, a row held its turn's text.
    Table("distill_queue", f"{_BY_ID} OR length(text)", Merge.ADD),
    Table(
        "cache_entries", f"{_BY_ID} OR {_quotes_purged_text('prompt_text || response')}", Merge.ADD
    ),
    Table("observations", _BY_ID, Merge.RECONCILE),
    Table("open_items", _BY_TURN, Merge.RECONCILE),
    Table("passage_vectors", _BY_DOC, Merge.DERIVED),
    Table("passages", _BY_DOC, Merge.RECONCILE),
    Table("edits", _BY_TURN, Merge.RECONCILE),
    Table("commit_marks", _BY_TURN, Merge.DERIVED),
    Table("commits", Purge.NOTHING, Merge.DERIVED),
    Table("turn_memories", _BY_TURN, Merge.RECONCILE),
    Table("turns", "key IN temp.purging_turns", Merge.RECONCILE),
    # A purge takes the title of each conversation that it touches.
    Table("conversations", Purge.NOTHING, Merge.RECONCILE),
    Table("forks", Purge.NOTHING, Merge.ADD),
    Table("skipped_turns", Purge.NOTHING, Merge.ADD),
    Table("passage_keywords", Purge.REINDEX, Merge.DERIVED, compaction="optimize"),
    Table("purged", Purge.NOTHING, Merge.RECONCILE),
    Table("repeats", Purge.NOTHING, Merge.ADD),
    Table("transcripts", Purge.NOTHING, Merge.ADD),
    Table("file_fingerprints", Purge.NOTHING, Merge.ADD),
    Table("session_progress", Purge.NOTHING, Merge.ADD),
    Table("token_ledger", Purge.NOTHING, Merge.RENUMBER),
    Table("retrieval_stats", Purge.NOTHING, Merge.SUM, counters=("call_count",)),
    Table("cache_hit_stats", Purge.NOTHING, Merge.SUM, counters=("hit_count", "miss_count")),
    Table("keywords", Purge.REINDEX, Merge.DERIVED, compaction="rebuild"),
    Table("term_counts", Purge.REINDEX, Merge.DERIVED),
    Table("lookups", Purge.REINDEX, Merge.DERIVED),
    Table("vectors", Purge.REINDEX, Merge.DERIVED),
    # Triggers keep these two in step with `observations`.
    Table("changes", Purge.NOTHING, Merge.DERIVED),
    Table("unindexed", Purge.NOTHING, Merge.DERIVED),
    Table("notes", Purge.NOTHING, Merge.LOCAL),
    Table("schema_migrations", Purge.NOTHING, Merge.LOCAL),
)
