"""Keeping each turn's thread in step with its conversation.

A thread is only a number that its turns share. It holds no text, so erasing has nothing to do here.
"""

from itertools import groupby

from somtum.core import subjects
from somtum.core.records.journal import JournalTurn, Passage
from somtum.core.records.turn import AUTOMATIC
from somtum.store.database import Store
from somtum.store.journal import passages, turns


def _exchange(turn: JournalTurn, said: list[Passage]) -> subjects.Exchange:
    final = [each for each in said if each.is_answer or each.kind in ("plan", "commit")]
    answer = final or [each for each in said if each.kind == "prose"][-3:]
    return subjects.Exchange(
        " ".join(each.text for each in said if each.kind == "prompt"),
        " ".join(each.text for each in answer),
        turn.files,
        turn.continues,
        turn.facts.author == AUTOMATIC,
    )


def _start_of_recut(store: Store, conversation: int, changed_at: int) -> int:
    """When the earliest thread began whose end the changed turn can move."""
    start = store.value(
        """SELECT min(created_at) FROM turns WHERE thread IN (SELECT thread FROM turns
            WHERE conversation = ? AND created_at <= ? ORDER BY created_at DESC LIMIT ?)""",
        *(conversation, changed_at, subjects.LOOK_AHEAD + 1),
    )
    return changed_at if start is None else min(start, changed_at)


def cut_changed(store: Store) -> None:
    """Saving a turn clears its thread. Call this inside the transaction that did."""
    changed = "SELECT conversation, min(created_at) FROM turns WHERE thread IS NULL GROUP BY +conversation"
    for conversation, changed_at in store.rows(changed):
        recut = turns.from_time(
            store, conversation, _start_of_recut(store, conversation, changed_at)
        )
        talk = passages.talk_of(store, recut) if len(recut) > 1 else ()
        said = {key: list(its) for key, its in groupby(talk, lambda each: each.turn.key)}
        for run in subjects.runs([_exchange(turn, said.get(turn.key, [])) for turn in recut]):
            # A turn's `seq` is never used twice, unlike the key of a purged one.
            rows = [(recut[run.start].seq, recut[at].key) for at in run]
            store.run_many("UPDATE turns SET thread = ? WHERE key = ?", rows)
