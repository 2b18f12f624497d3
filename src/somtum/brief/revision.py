"""Taking a model's lines into the brief, and undoing that."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field

from somtum.brief import digest, prompt
from somtum.brief.prompt import Line
from somtum.core import home, instruction_files
from somtum.core.errors import InputError
from somtum.core.ids import derived_id
from somtum.core.light_dataclass import Record
from somtum.core.records.memory import BRIEF, Memory, sanitized
from somtum.core.text import strings
from somtum.store import brief_lines, brief_sources, memory_reader, memory_writer, metadata
from somtum.store.brief_lines import DROPPED, SOURCE
from somtum.store.database import Store
from somtum.store.journal import briefing, turns
from somtum.store.workspace import Workspace

_NO_SOURCE = "it names no turn of the user's"
_LONGEST_LINE, _MOST_SOURCES = 400, 6


class Changes(Record):
    """The ids of the lines that an update added and removed."""

    at: int = 0
    added: list[str] = []
    removed: list[str] = []


@dataclass
class Revised:
    is_taken: bool = False
    # Each line that was refused, with the reason.
    refused: list[str] = field(default_factory=list)


def last_changes(store: Store) -> Changes:
    return Changes.from_json(json.loads(metadata.BRIEF_CHANGES.get(store) or "{}"))


def _own_turns(store: Store, numbers: Sequence[int]) -> list[str]:
    """The ids of those that exist, and in which the user themselves typed something."""
    found = turns.by_key(
        store, [each for each in numbers[:50] if 0 < each < 2**62], visible_only=True
    )
    return [turn.id for turn in found.values() if digest.typed_in(store, turn)]


def _accepted(
    workspace: Workspace, lines: Sequence[Line], revised: Revised
) -> dict[str, list[str]]:
    """Each text with the ids of its new sources."""
    store, present = workspace.store, brief_lines.all_in(workspace.store)
    own = [each.body for each in present if brief_lines.is_users(each)]
    deleted = [each.body for each in prompt.deleted_by_the_user(store)]
    said = instruction_files.Said(
        [*instruction_files.lines_in(workspace.project.root), *own, *deleted]
    )
    accepted, room = {}, brief_lines.MOST_UNITS - sum(strings.units(each) + 3 for each in own)
    for line in lines:
        text = strings.one_line(workspace.redact(line.text))
        sources = _own_turns(store, line.sources)
        problems = {
            _NO_SOURCE: not (sources or any(each.body == text for each in present)),
            "it is said already, or the user deleted it": text in said,
            "there is no room for it": not 0 < strings.units(text) <= min(room - 3, _LONGEST_LINE),
        }
        if reason := next(filter(problems.get, problems), ""):
            revised.refused.append(f"{strings.shorten(text, 60)}: {reason}")
        elif text not in accepted:
            accepted[text], room = sources, room - strings.units(text) - 3
    return accepted


def _set_dropped(store: Store, line: Memory, is_dropped: bool) -> None:
    tags = [tag for tag in line.tags if tag != DROPPED] + [DROPPED] * is_dropped
    deleted_at = home.now() if is_dropped else None
    memory_writer.update(store, line, keep_history=False, tags=tags, deleted_at=deleted_at)


def _replace_lines(workspace: Workspace, accepted: dict[str, list[str]], began_at: int) -> None:
    store, now = workspace.store, home.now()
    present = {
        each.body: each for each in brief_lines.all_in(store) if not brief_lines.is_users(each)
    }
    # The pieces of one update are undone together.
    changes = earlier if (earlier := last_changes(store)).at >= began_at else Changes()
    added, removed = list(changes.added), list(changes.removed)
    for place, (text, sources) in enumerate(accepted.items()):
        tags = [SOURCE + each for each in sources]
        if line := present.pop(text, None):
            tags = strings.distinct([*line.tags, *tags])[:_MOST_SOURCES]
            memory_writer.update(store, line, keep_history=False, tags=tags)
            continue
        line = Memory(
            id=derived_id(now, text),
            session_id=BRIEF,
            source=BRIEF,
            kind="decision",
            title="",
            body=text,
            tags=tags[:_MOST_SOURCES],
            created_at=now + place,
        )
        added += [line.id] * memory_writer.insert(store, sanitized(line, workspace.redact))
    for line in present.values():
        _set_dropped(store, line, True)
        if line.id in added:
            added.remove(line.id)
        else:
            removed.append(line.id)
    if (added, removed) != (changes.added, changes.removed):
        metadata.BRIEF_CHANGES.set(
            store, json.dumps(Changes(at=now, added=added, removed=removed).fields())
        )


def take(
    workspace: Workspace,
    lines: Sequence[Line],
    watched: Sequence[int],
    read_to: tuple[int, int],
    began_at: int,
) -> Revised:
    """`read_to` is the time of the last turn that the model was given, and the journal's change at that moment."""
    store, revised = workspace.store, Revised()
    with store.writing():
        accepted = _accepted(workspace, lines, revised)
        # A young project may have no habit yet. Any other reply without a good line changes nothing.
        said = instruction_files.Said(instruction_files.lines_in(workspace.project.root))
        has_lines = any(
            not (brief_lines.is_users(each) or each.body in said)
            for each in brief_lines.all_in(store)
        )
        is_unfounded = any(each.endswith(_NO_SOURCE) for each in revised.refused)
        revised.is_taken = bool(accepted) or not (has_lines or is_unfounded)
        if revised.is_taken:
            _replace_lines(workspace, accepted, began_at)
            briefing.mark_read(store, *read_to)
            metadata.BRIEF_WATCHED.set(
                store, json.dumps(_own_turns(store, watched[: prompt.MOST_WATCHED]))
            )
    return revised


def undo(store: Store) -> Changes:
    """A line that the user has since made their own stays."""
    with store.writing():
        if not (changes := last_changes(store)).at:
            raise InputError("There is no update to undo.")
        for line in memory_reader.with_ids(store, changes.added):
            if line.live and not brief_lines.is_users(line):
                _set_dropped(store, line, True)
        for line in memory_reader.with_ids(store, changes.removed):
            _set_dropped(store, line, False)
        metadata.BRIEF_CHANGES.set(store, "")
        brief_sources.follow_hidden(store)
    return changes
