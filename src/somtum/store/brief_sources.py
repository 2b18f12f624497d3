"""A line of the brief goes when its sources do: all of them, or one that alone had some of its words."""

import json
from collections.abc import Collection

from somtum.core import home
from somtum.core.records.journal import JournalTurn
from somtum.core.records.memory import Memory
from somtum.store import brief_lines, markers, memory_writer
from somtum.store.brief_lines import UNFOUNDED
from somtum.store.database import Store
from somtum.store.journal import passages, turns
from somtum.store.journal.derived import Said, Tracer


def _known_sources(store: Store, line: Memory) -> list[JournalTurn]:
    return [turn for each in brief_lines.sources_of(line) if (turn := turns.get(store, each))]


def _has_lost_its_ground(store: Store, line: Memory, gone: Collection[Said]) -> bool:
    known = _known_sources(store, line)
    keys = {turn.key for turn in known}
    if not (gone := [each for each in gone if each.turn in keys]):
        return False
    docs = {each.doc for each in gone}
    # The line is told as the user's word, so a turn without its prompt is no ground for it.
    is_left = any(
        each.speaker == "user" and each.doc not in docs
        for turn in known
        for each in passages.of_turn(store, turn, include_forgotten=True)
    )
    return not is_left or Tracer(store, gone).given(keys).is_in(line.body)


def going_with(store: Store, gone: Collection[Said]) -> list[Memory]:
    """Former lines too. One that the user has pinned or reworded is theirs."""
    sql = "SELECT id FROM turns WHERE key IN (SELECT value FROM json_each(?))"
    touched = set(store.column(sql, json.dumps([each.turn for each in gone])))
    return [
        line
        for line in brief_lines.all_in(store, "all")
        if not (brief_lines.is_users(line) or touched.isdisjoint(brief_lines.sources_of(line)))
        and _has_lost_its_ground(store, line, [*gone, *_hidden(store, line)])
    ]


def with_a_purged_history(store: Store, gone: Collection[Said]) -> list[Memory]:
    """The reworded lines whose earlier wording would have gone."""
    return [
        line
        for line in brief_lines.all_in(store, "all")
        if line.edited_at
        and any(
            _has_lost_its_ground(store, line.replace(body=version["body"]), gone)
            for version in memory_writer.history(store, line.id)
        )
    ]


def _hidden(store: Store, line: Memory) -> list[Said]:
    found = []
    for turn in _known_sources(store, line):
        said = [] if turn.rewound else passages.of_turn(store, turn)
        standing = {each.doc for each in said if not each.superseded_by}
        its = passages.of_turn(store, turn, include_forgotten=True)
        found += [Said(each.doc, turn.key, each.text) for each in its if each.doc not in standing]
    return found


def follow_hidden(store: Store) -> None:
    """Forget the lines whose sources are hidden, and restore those whose sources are back."""
    for line in brief_lines.all_in(store, "all"):
        is_marked = UNFOUNDED in line.tags
        if brief_lines.is_users(line) or (line.deleted_at and not is_marked):
            continue
        if not _known_sources(store, line):
            continue  # Another device has the turns, and judges it.
        if _has_lost_its_ground(store, line, _hidden(store, line)) == is_marked:
            continue
        if is_marked:
            tags, deleted_at = [tag for tag in line.tags if tag != UNFOUNDED], None
        else:
            tags, deleted_at = [*line.tags, UNFOUNDED], home.now()
        with store.writing():
            memory_writer.update(store, line, keep_history=False, tags=tags, deleted_at=deleted_at)


def without_a_source(store: Store) -> list[str]:
    """The ids of the lines whose every turn was purged where this device's journal did not have it."""
    return [
        line.id
        for line in brief_lines.all_in(store, "all")
        if not brief_lines.is_users(line)
        and (ids := brief_lines.sources_of(line))
        and all(
            markers.is_set(store, each) or markers.is_set(store, markers.of_turn(each))
            for each in ids
        )
    ]
