"""The one rule for what was derived from a passage: it is made again without it, or goes too.

Forgetting, correcting and purging all follow it.
"""

import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from somtum.core import home
from somtum.core.records.memory import Memory
from somtum.core.records.withheld import Withheld
from somtum.core.state import warm_start_files
from somtum.store import memory_reader, memory_writer
from somtum.store.database import Store
from somtum.store.journal import turns


class Said(NamedTuple):
    doc: int
    turn: int
    text: str


def turns_of(store: Store, memory: Memory) -> list[int]:
    return store.column("SELECT turn FROM turn_memories WHERE memory = ?", memory.id)


def memories_near(store: Store, gone: Collection[Said]) -> list[Memory]:
    """All that may quote these: of their own turns, and of the later turns that took those up."""
    ids = store.column(
        """WITH touched (key) AS (SELECT value FROM json_each(?))
        SELECT memory FROM turn_memories WHERE turn IN touched
        UNION SELECT id FROM observations WHERE session_id IN (SELECT id FROM conversations
            WHERE key IN (SELECT conversation FROM turns WHERE key IN touched))""",
        json.dumps(list({each.turn for each in gone})),
    )
    return list(filter(None, (memory_reader.get(store, each) for each in ids)))


class Tracer:
    """Says what a memory or a turn's to-do may no longer say, once these passages are gone."""

    def __init__(self, store: Store, gone: Collection[Said]) -> None:
        self._store, self._docs = store, {each.doc for each in gone}
        self._turns = {each.turn for each in gone}
        self._withheld = Withheld(each.text for each in gone)

    def given(
        self, turn_keys: Collection[int], more: Collection[str] = (), kind: str = "%"
    ) -> Withheld:
        """Less what those turns still say themselves, in passages of that kind."""
        sql = """SELECT doc, text FROM passages
            WHERE turn IN (SELECT value FROM json_each(?)) AND kind != 'summary' AND kind LIKE ?"""
        said = self._store.rows(sql, json.dumps(list(turn_keys)), kind) if self._docs else []
        return self._withheld.less([*more, *(text for doc, text in said if doc not in self._docs)])

    def remade(self, memory: Memory) -> Memory | None:
        turn_keys = turns_of(self._store, memory)
        if memory.source == "distilled" and not memory.edited_at:
            # A model's own words cannot be traced.
            return memory if self._turns.isdisjoint(turn_keys) else None
        if not turn_keys:
            return self._withheld.quotations_only().remade(memory)
        return self.given(turn_keys, memory.files).remade(
            memory, self.given(turn_keys, kind="prompt")
        )


def changed_by(store: Store, gone: Collection[Said]) -> list[tuple[Memory, Memory | None]]:
    """Each memory that would change without these passages, and what would be left of it."""
    tracer = Tracer(store, gone)
    pairs = ((memory, tracer.remade(memory)) for memory in memories_near(store, gone))
    return [(memory, rest) for memory, rest in pairs if rest is not memory]


class _Hidden:
    """What is forgotten or corrected of a conversation at one moment."""

    def __init__(self, store: Store, conversation_id: str) -> None:
        rows = store.rows(
            f"""SELECT doc, turn, text, passages.deleted_at, superseded_by, NOT ({turns.NOT_FORGOTTEN}) AS is_whole
            FROM turns JOIN passages ON turn = turns.key
            WHERE conversation = (SELECT key FROM conversations WHERE id = ?) AND kind != 'summary'
            AND NOT rewound AND (is_whole OR coalesce(passages.deleted_at, superseded_by) IS NOT NULL)""",
            conversation_id,
        )
        self.said = {Said(*row[:3]) for row in rows}
        self.tracer = Tracer(store, self.said)
        self.whole_turns = {row[1] for row in rows if row[5]}
        self._rows = rows

    def states_of(self, turn_keys: Collection[int]) -> tuple[set[int], set[str]]:
        """When passages of those turns were forgotten, and the memories that correct them."""
        own = [row for row in self._rows if row[1] in turn_keys]
        return {row[3] for row in own if row[3]}, {row[4] for row in own if row[4]}


def _whole(store: Store, memory: Memory, tracer: Tracer) -> Memory:
    """With the wording that it had before anything was taken out."""
    whole = memory
    for version in reversed(memory_writer.history(store, memory.id)):
        earlier = memory.replace(title=version["title"], body=version["body"])
        rest = tracer.remade(earlier)
        if rest and (rest.title, rest.body) == (memory.title, memory.body):
            whole = max(earlier, whole, key=lambda each: len(each.body))
    return whole


def _follow(store: Store, memory: Memory, before: _Hidden, after: _Hidden) -> None:
    """One with nothing left shares its passage's state, and so is known to have gone with that."""
    keys = turns_of(store, memory)
    had_times, had_successors = before.states_of(keys)
    times, successors = after.states_of(keys)
    is_hidden_anyway = keys and after.whole_turns.issuperset(keys)
    if is_hidden_anyway or memory.deleted_at not in (None, *had_times):
        return
    whole = _whole(store, memory, before.tracer)
    rest, deleted_at = after.tracer.remade(whole), None
    successor = None if memory.superseded_by in had_successors else memory.superseded_by
    if not rest and successors and not times:
        successor = successor or (
            memory.superseded_by if memory.superseded_by in successors else max(successors)
        )
    elif not rest:
        deleted_at = (
            memory.deleted_at if memory.deleted_at in times else max(times, default=home.now())
        )
    shown = rest or whole
    memory_writer.update(
        store,
        memory,
        title=shown.title,
        body=shown.body,
        deleted_at=deleted_at,
        superseded_by=successor,
    )


def _gone_with_what_is_back(store: Store, before: _Hidden, after: _Hidden) -> Iterator[Memory]:
    for memory in memories_near(store, before.said):
        keys = turns_of(store, memory)
        if memory.deleted_at in before.states_of(keys)[0] - after.states_of(keys)[0]:
            yield memory


@contextmanager
def following(store: Store, conversation_id: str) -> Iterator[None]:
    """Hide or restore parts of a conversation inside this, and its memories follow."""
    with store.writing():
        before = _Hidden(store, conversation_id)
        yield
        after = _Hidden(store, conversation_id)
        # A memory whose passage is back would pass for one forgotten by itself, and hide its turn.
        if released := list(_gone_with_what_is_back(store, before, after)):
            for memory in released:
                memory_writer.update(store, memory, deleted_at=None)
            after = _Hidden(store, conversation_id)
        for memory in memories_near(store, before.said ^ after.said):
            _follow(store, memory, before, after)
        if after.said - before.said:
            warm_start_files.remove_all(store.project_id)
