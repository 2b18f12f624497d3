"""File summaries, for gating."""

from somtum.store.database import Store


def get(store: Store, paths: tuple[str, str], content_hash: str) -> tuple[str, int] | None:
    """The summary of this very content, and the file's tokens."""
    sql = """SELECT summary, tokens FROM file_fingerprints
        WHERE project_id = ? AND path IN (?, ?) AND content_hash = ? AND summary IS NOT NULL"""
    return next(iter(store.rows(sql, store.project_id, *paths, content_hash)), None)


def save(store: Store, path: str, content_hash: str, at: int, tokens: int, summary: str) -> None:
    store.run(
        "INSERT OR REPLACE INTO file_fingerprints VALUES (?, ?, ?, ?, ?, ?, NULL)",
        *(store.project_id, path, content_hash, at, tokens, summary),
    )
