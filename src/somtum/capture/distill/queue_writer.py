"""Queueing captured work for distillation."""

from somtum.core.records.redacted_turn import TurnGroup
from somtum.store import distill_queue
from somtum.store.database import Store


class QueueWriter:
    """It runs after the memories are stored, since queued work is known by its memory."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._pending: list[str] = []

    def add(self, group: TurnGroup) -> None:
        self._pending += group.memory_ids()

    def flush(self) -> None:
        distill_queue.add(self._store, self._pending)
        self._pending.clear()
