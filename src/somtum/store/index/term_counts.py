"""How many memories and how many passages hold each term."""

from collections import Counter

from somtum.store.database import Store


def change(store: Store, column: str, changes: Counter[str]) -> None:
    """`column` is `docs` for memories, or `passages`."""
    other = "passages" if column == "docs" else "docs"
    store.run_many(
        f"INSERT INTO term_counts (term, {column}, {other}) VALUES (?1, ?2, 0)"
        f" ON CONFLICT (term) DO UPDATE SET {column} = {column} + ?2",
        sorted((term, by) for term, by in changes.items() if by),
    )
    store.run_many(
        "DELETE FROM term_counts WHERE term = ? AND docs <= 0 AND passages <= 0",
        [(term,) for term, by in changes.items() if by < 0],
    )
