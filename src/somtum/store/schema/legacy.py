"""The original Somtum's seven schema versions, less its search index. Ours build on them."""

from somtum.core import home
from somtum.store.database import Store


def _index(name: str, columns: str) -> str:
    return f"CREATE INDEX IF NOT EXISTS idx_observations_{name} ON observations ({columns})"


VERSIONS = {
    "001_init.sql": [
        """CREATE TABLE observations (
            id TEXT PRIMARY KEY, project_id TEXT NOT NULL, session_id TEXT NOT NULL,
            kind TEXT NOT NULL CHECK (
                kind IN ('decision', 'learning', 'bugfix', 'file_summary', 'command', 'other')),
            title TEXT NOT NULL, body TEXT NOT NULL,
            files TEXT NOT NULL DEFAULT '[]', tags TEXT NOT NULL DEFAULT '[]',
            created_at INTEGER NOT NULL,
            tokens_saved INTEGER NOT NULL DEFAULT 0, tokens_spent INTEGER NOT NULL DEFAULT 0,
            superseded_by TEXT, embedding BLOB, deleted_at INTEGER)""",
        _index("project", "project_id"),
        _index("session", "session_id"),
        _index("created", "created_at"),
        _index("kind", "kind"),
        _index("deleted", "deleted_at"),
        """CREATE TABLE cache_entries (
            id TEXT PRIMARY KEY, prompt_hash TEXT NOT NULL UNIQUE, prompt_text TEXT NOT NULL,
            prompt_embedding BLOB, response TEXT NOT NULL, model TEXT NOT NULL,
            context_fingerprint TEXT NOT NULL, fingerprint_version INTEGER NOT NULL DEFAULT 1,
            created_at INTEGER NOT NULL, last_hit_at INTEGER NOT NULL,
            hit_count INTEGER NOT NULL DEFAULT 0, false_hit_count INTEGER NOT NULL DEFAULT 0,
            invalidated INTEGER NOT NULL DEFAULT 0)""",
        "CREATE INDEX idx_cache_prompt_hash ON cache_entries (prompt_hash)",
        "CREATE INDEX idx_cache_last_hit ON cache_entries (last_hit_at)",
        """CREATE TABLE file_fingerprints (
            project_id TEXT NOT NULL, path TEXT NOT NULL, content_hash TEXT NOT NULL,
            mtime INTEGER NOT NULL, tokens INTEGER NOT NULL, summary TEXT, summary_hash TEXT,
            PRIMARY KEY (project_id, path))""",
    ],
    "002_cache_files.sql": [
        "ALTER TABLE cache_entries ADD files_touched TEXT NOT NULL DEFAULT '[]'",
    ],
    "003_retrieval_stats.sql": [
        """CREATE TABLE retrieval_stats (
            project_id TEXT NOT NULL, strategy TEXT NOT NULL,
            call_count INTEGER NOT NULL DEFAULT 0, last_called_at INTEGER,
            PRIMARY KEY (project_id, strategy))""",
        """CREATE TABLE cache_hit_stats (
            project_id TEXT NOT NULL PRIMARY KEY, hit_count INTEGER NOT NULL DEFAULT 0,
            miss_count INTEGER NOT NULL DEFAULT 0, last_hit_at INTEGER)""",
    ],
    "004_scope_and_staleness.sql": [
        """ALTER TABLE observations ADD scope TEXT NOT NULL DEFAULT 'project'
            CHECK (scope IN ('project', 'workspace', 'global'))""",
        "ALTER TABLE observations ADD last_confirmed_at INTEGER",
        _index("scope", "scope"),
        _index("confirmed", "last_confirmed_at"),
    ],
    "005_dedup_index.sql": [_index("superseded", "superseded_by")],
    "006_token_ledger.sql": [
        """CREATE TABLE token_ledger (
            id INTEGER PRIMARY KEY AUTOINCREMENT, project_id TEXT NOT NULL, session_id TEXT,
            event TEXT NOT NULL, tokens INTEGER NOT NULL, created_at INTEGER NOT NULL)""",
        "CREATE INDEX idx_token_ledger_project ON token_ledger (project_id, created_at)",
        """CREATE TABLE session_progress (
            session_id TEXT PRIMARY KEY, project_id TEXT NOT NULL,
            turns_extracted INTEGER NOT NULL, prefix_hash TEXT NOT NULL,
            updated_at INTEGER NOT NULL)""",
    ],
    "007_git_branch.sql": [
        "ALTER TABLE observations ADD git_branch TEXT",
        "ALTER TABLE observations ADD git_commit TEXT",
        "ALTER TABLE observations ADD git_before_first_commit INTEGER NOT NULL DEFAULT 0",
        _index("branch", "project_id, git_branch"),
    ],
}


def complete(store: Store) -> None:
    """Apply the versions that are missing, and record them as the original would."""
    store.run(
        "CREATE TABLE IF NOT EXISTS schema_migrations"
        " (version INTEGER PRIMARY KEY, name TEXT NOT NULL, applied_at INTEGER NOT NULL)"
    )
    applied = store.column("SELECT version FROM schema_migrations")
    for version, (name, statements) in enumerate(VERSIONS.items(), start=1):
        if version not in applied:
            for statement in statements:
                store.run(statement)
            store.run("INSERT INTO schema_migrations VALUES (?, ?, ?)", version, name, home.now())
