"""The ids of turns that were kept out, so that no other copy of their transcript brings them in."""

from collections.abc import Iterable, Sequence

from somtum.core.project import id_of
from somtum.core.records.journal import COMMIT
from somtum.store.database import Store, marks


def of_commit(message: str) -> str:
    """Stands for a commit that such a turn made."""
    return COMMIT + id_of(message.strip().partition("\n")[0].strip())


def add(store: Store, turn_ids: Iterable[str]) -> None:
    store.run_many("INSERT OR IGNORE INTO skipped_turns VALUES (?)", zip(turn_ids))


def has_any(store: Store, turn_ids: Sequence[str]) -> bool:
    some = turn_ids[:500]
    return bool(store.value(f"SELECT 1 FROM skipped_turns WHERE id IN ({marks(some)})", *some))


def is_empty(store: Store) -> bool:
    return not store.value("SELECT 1 FROM skipped_turns")
