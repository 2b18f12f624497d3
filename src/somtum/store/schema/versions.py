"""Our tables and columns, by format version. A released version's statements never change."""


def _log_change(name: str, event: str, row: str) -> str:
    # Not OR REPLACE: the conflict rule of the statement that fires a trigger would override it.
    return f"""CREATE TRIGGER {name} AFTER {event} ON observations BEGIN
        DELETE FROM changes WHERE id = {row}.id;
        INSERT INTO changes (id, created_at) VALUES ({row}.id, {row}.created_at);
        INSERT INTO unindexed SELECT {row}.rowid
            WHERE NOT EXISTS (SELECT 1 FROM unindexed WHERE doc = {row}.rowid);
    END"""


_VERSION_1 = [
    "ALTER TABLE observations ADD pinned INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE observations ADD folder TEXT",
    "ALTER TABLE observations ADD source TEXT",
    "ALTER TABLE observations ADD author TEXT",
    "ALTER TABLE observations ADD shared INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE observations ADD edited_at INTEGER",
    "ALTER TABLE observations ADD extent INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE observations ADD anchors TEXT",
    "ALTER TABLE observations ADD revisions TEXT",
    "CREATE INDEX observations_pinned ON observations (created_at) WHERE pinned",
    "DROP TRIGGER IF EXISTS observations_au",
    "CREATE TABLE notes (name TEXT PRIMARY KEY, value) WITHOUT ROWID",
    "INSERT INTO notes VALUES ('identity', hex(randomblob(8)))",
    # The last change of each memory, in order. The Markdown copies and each remote keep a place
    # in it. Triggers fill it, so it also sees what the original Somtum writes.
    """CREATE TABLE changes (
        seq INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE,
        created_at INTEGER, came_from TEXT)""",
    "CREATE TABLE unindexed (doc INTEGER PRIMARY KEY)",
    _log_change("changes_insert", "INSERT", "new"),
    _log_change("changes_delete", "DELETE", "old"),
    _log_change(
        "changes_update",
        "UPDATE OF kind, title, body, files, tags, superseded_by, deleted_at, pinned, revisions",
        "new",
    ),
    "INSERT INTO changes (id, created_at) SELECT id, created_at FROM observations",
    "INSERT INTO unindexed SELECT rowid FROM observations",
    # The search index. `doc` and the rowid of `keywords` are the rowid of `observations`.
    "CREATE VIRTUAL TABLE keywords USING fts5 (head, body, paths, tokenize = 'ascii')",
    "CREATE TABLE term_counts (term TEXT PRIMARY KEY, docs INTEGER NOT NULL) WITHOUT ROWID",
    "CREATE TABLE lookups (key TEXT, doc INTEGER, PRIMARY KEY (key, doc)) WITHOUT ROWID",
    "CREATE INDEX lookups_doc ON lookups (doc)",
    """CREATE TABLE vectors (
        seq INTEGER PRIMARY KEY AUTOINCREMENT, doc INTEGER NOT NULL, model TEXT NOT NULL,
        vector BLOB NOT NULL, UNIQUE (doc, model))""",
    """CREATE TABLE history (
        id TEXT NOT NULL, digest TEXT NOT NULL, revision INTEGER NOT NULL, rival INTEGER NOT NULL,
        replaced_at INTEGER NOT NULL, version TEXT NOT NULL, PRIMARY KEY (id, digest))""",
    "CREATE TABLE purged (id TEXT PRIMARY KEY) WITHOUT ROWID",
    """CREATE TABLE repeats (
        id TEXT PRIMARY KEY, of TEXT NOT NULL, session_id TEXT NOT NULL, extent INTEGER NOT NULL)""",
    "CREATE INDEX repeats_of ON repeats (of)",
    """CREATE TABLE transcripts (
        path TEXT PRIMARY KEY, resume_at INTEGER NOT NULL, read_to INTEGER NOT NULL,
        mark TEXT NOT NULL, context TEXT NOT NULL, read_at INTEGER NOT NULL)""",
    # `rests_on` is null in the original's entries. `tokens` is what the API counted for the turn.
    "ALTER TABLE cache_entries ADD rests_on TEXT",
    "ALTER TABLE cache_entries ADD gist TEXT",
    "ALTER TABLE cache_entries ADD tokens INTEGER NOT NULL DEFAULT 0",
    "CREATE INDEX cache_gist ON cache_entries (gist)",
    # A distilled turn keeps its row, without the text, so that it is not paid for twice.
    """CREATE TABLE distill_queue (
        id TEXT PRIMARY KEY, extent INTEGER NOT NULL, text TEXT,
        attempts INTEGER NOT NULL DEFAULT 0)""",
    """CREATE TABLE injections (
        seq INTEGER PRIMARY KEY, at INTEGER NOT NULL, session_id TEXT, event TEXT NOT NULL,
        details TEXT NOT NULL)""",
]

_VERSION_2 = [
    # `has_gaps`: some of it was kept out or purged, so text that sums it up is not stored.
    """CREATE TABLE conversations (
        key INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent TEXT NOT NULL, title TEXT,
        has_gaps INTEGER NOT NULL DEFAULT 0, deleted_at INTEGER)""",
    # `messages` and `places` count what has been stored of the turn. `seq` orders all changes to
    # turns, and `revision` counts this one's forgettings and restorings, for sync.
    # `came_from` is the remote that this very state came from.
    """CREATE TABLE turns (
        key INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, conversation INTEGER NOT NULL,
        created_at INTEGER NOT NULL, ended_at INTEGER NOT NULL, branch TEXT, folder TEXT,
        files TEXT NOT NULL, ending TEXT NOT NULL, continues INTEGER NOT NULL, facts TEXT NOT NULL,
        messages INTEGER NOT NULL, places INTEGER NOT NULL, rewound INTEGER NOT NULL DEFAULT 0,
        deleted_at INTEGER, revision INTEGER NOT NULL DEFAULT 0, seq INTEGER NOT NULL,
        came_from TEXT)""",
    "CREATE INDEX turns_conversation ON turns (conversation, created_at)",
    "CREATE INDEX turns_created ON turns (created_at)",
    "CREATE INDEX turns_seq ON turns (seq)",
    # `step` counts the turn's steps before the passage.
    """CREATE TABLE passages (
        doc INTEGER PRIMARY KEY AUTOINCREMENT, turn INTEGER NOT NULL, place INTEGER NOT NULL,
        kind TEXT NOT NULL, text TEXT NOT NULL, created_at INTEGER NOT NULL, step INTEGER NOT NULL,
        deleted_at INTEGER, superseded_by TEXT, revision INTEGER NOT NULL DEFAULT 0,
        UNIQUE (turn, place))""",
    "CREATE TABLE turn_memories (turn INTEGER, memory TEXT, PRIMARY KEY (turn, memory)) WITHOUT ROWID",
    "CREATE INDEX turn_memories_memory ON turn_memories (memory)",
    # Checksums of the lines that a turn added to a file and removed from it.
    """CREATE TABLE edits (
        turn INTEGER NOT NULL, file TEXT NOT NULL, wrote BLOB NOT NULL, erased BLOB NOT NULL,
        UNIQUE (turn, file))""",
    "CREATE INDEX edits_file ON edits (file)",
    """CREATE TABLE open_items (
        turn INTEGER, number INTEGER, kind TEXT NOT NULL, text TEXT NOT NULL, subject TEXT NOT NULL,
        closed INTEGER NOT NULL DEFAULT 0, checked_to INTEGER NOT NULL DEFAULT 0,
        PRIMARY KEY (turn, number)) WITHOUT ROWID""",
    "CREATE TABLE skipped_turns (id TEXT PRIMARY KEY) WITHOUT ROWID",
    # It holds no copy of the text and no positions, which keeps it small. It is given stemmed
    # terms and not the text itself, so FTS5's own `rebuild` must not be used on it.
    """CREATE VIRTUAL TABLE passage_keywords USING fts5 (
        text, content = 'passages', content_rowid = 'doc', detail = none, columnsize = 0,
        tokenize = 'ascii')""",
    "ALTER TABLE term_counts ADD passages INTEGER NOT NULL DEFAULT 0",
    """CREATE TABLE passage_vectors (
        seq INTEGER PRIMARY KEY AUTOINCREMENT, doc INTEGER NOT NULL, model INTEGER NOT NULL,
        vector BLOB NOT NULL, UNIQUE (doc, model))""",
    # How much of the transcript was read while there was no journal. `backfill` makes up for it.
    "ALTER TABLE transcripts ADD unjournaled INTEGER NOT NULL DEFAULT 0",
    "UPDATE transcripts SET unjournaled = read_to",
    # A wording that a memory has had twice is in its history twice.
    "CREATE TABLE history_of_format_1 AS SELECT * FROM history",
    "DROP TABLE history",
    """CREATE TABLE history (
        id TEXT NOT NULL, digest TEXT NOT NULL, revision INTEGER NOT NULL, rival INTEGER NOT NULL,
        replaced_at INTEGER NOT NULL, version TEXT NOT NULL, PRIMARY KEY (id, digest, revision))""",
    "INSERT INTO history SELECT * FROM history_of_format_1",
    "DROP TABLE history_of_format_1",
    # Words are cut differently in this format.
    "DELETE FROM keywords",
    "DELETE FROM term_counts",
    "DELETE FROM notes WHERE name IN ('indexed_docs', 'indexed_terms')",
    "INSERT OR IGNORE INTO unindexed SELECT rowid FROM observations",
]

_VERSION_3 = [
    # The turns of one thread share this number. The indexer gives one to each turn that has none.
    "ALTER TABLE turns ADD thread INTEGER",
    "CREATE INDEX turns_thread ON turns (thread)",
    "CREATE INDEX turns_branch ON turns (branch, created_at)",
    # The conversations whose turns each one holds copies of.
    "CREATE TABLE forks (id TEXT, of TEXT, PRIMARY KEY (id, of)) WITHOUT ROWID",
    # A guess from a prompt's wording, which is no longer made.
    "UPDATE turns SET facts = json_remove(facts, '$.objects') WHERE instr(facts, 'objects')",
]

_VERSION_4 = [
    # Every commit that was read. `turn` is the id of its own turn, unless it was kept out.
    # `made_in` is the id of the turn whose agent wrote its message, and `place` that passage's.
    """CREATE TABLE commits (
        hash TEXT PRIMARY KEY, turn TEXT, reverts TEXT, made_in TEXT, place INTEGER) WITHOUT ROWID""",
    "CREATE INDEX commits_turn ON commits (turn)",
    "CREATE INDEX commits_reverts ON commits (reverts) WHERE reverts IS NOT NULL",
    "CREATE INDEX commits_made_in ON commits (made_in) WHERE made_in IS NOT NULL",
    # Checksums of the names and values that a commit took out of a file.
    "CREATE TABLE commit_marks (turn INTEGER, mark INTEGER, file TEXT, PRIMARY KEY (turn, mark)) WITHOUT ROWID",
    "CREATE INDEX commit_marks_mark ON commit_marks (mark)",
    # The model that writes the brief has read the turn.
    "ALTER TABLE turns ADD briefed INTEGER NOT NULL DEFAULT 0",
    # The user's or the agent's word on an item, which outranks `closed`.
    "ALTER TABLE open_items ADD state TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE open_items ADD marked_at INTEGER NOT NULL DEFAULT 0",
    # A thread is read from the journal when it is sent.
    "UPDATE distill_queue SET text = '' WHERE text IS NOT NULL",
    # The original Somtum's search index, which nothing here reads.
    *(f"DROP TRIGGER IF EXISTS observations_{event}" for event in ("ai", "ad", "au")),
    "DROP TABLE IF EXISTS observations_fts",
]

VERSIONS = [_VERSION_1, _VERSION_2, _VERSION_3, _VERSION_4]
