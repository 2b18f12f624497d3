"""Showing the brief, and writing it from inside a conversation."""

import re
from collections.abc import Sequence
from typing import Any

from somtum.brief import digest, prompt, revision
from somtum.brief.prompt import Line
from somtum.core import dates, home, instruction_files
from somtum.core.errors import InputError
from somtum.core.records.memory import Memory
from somtum.core.text import strings
from somtum.recall import pinned
from somtum.store import brief_lines, memory_reader, metadata
from somtum.store.journal import turns
from somtum.store.workspace import Workspace

# Clients cut a tool's reply at about twice this.
_PIECE_TOKENS = 9_000
_QUOTED_UNITS = 120


def _sources(workspace: Workspace, line: Memory) -> list[dict[str, Any]]:
    """Those that this device's journal has, and that are not hidden."""
    found = filter(
        None, (turns.get(workspace.store, each) for each in brief_lines.sources_of(line))
    )
    return [
        {
            "id": f"{turn.id}.0",
            "conversation": turn.conversation,
            "date": str(dates.local_day(turn.created_at)),
            "text": strings.shorten(typed, _QUOTED_UNITS),
        }
        for turn in found
        if (typed := digest.typed_in(workspace.store, turn))
    ]


def of(workspace: Workspace) -> dict[str, Any]:
    """The brief as every interface gives it in JSON: the pinned rules, the model's lines, and the last changes."""
    store = workspace.store
    said = instruction_files.Said(instruction_files.lines_in(workspace.project.root))
    changes = revision.last_changes(store)
    return {
        "lines": [
            {
                "id": each.id,
                "text": each.body or each.title,
                "pinned": each.pinned,
                "edited": bool(each.edited_at),
                # An instruction file says it by now, so it is not told.
                "redundant": not each.pinned and each.body in said,
                "sources": _sources(workspace, each),
            }
            for each in (*pinned.memories(workspace), *brief_lines.all_in(store))
        ],
        "updated_at": changes.at or None,
        "added": [each.body for each in memory_reader.with_ids(store, changes.added) if each.live],
        "removed": [
            each.body
            for each in memory_reader.with_ids(store, changes.removed)
            if brief_lines.UNFOUNDED not in each.tags
        ],
    }


def next_piece(workspace: Workspace) -> dict[str, Any]:
    """What the agent needs to revise the brief. `piece` is to be handed back with its lines."""
    seq, unread = metadata.JOURNAL_SEQ.get(workspace.store), digest.unread(workspace.store)
    if not (piece := digest.first_within(unread, _PIECE_TOKENS)):
        return {"message": "There is nothing new to read.", "brief": of(workspace)["lines"]}
    return {
        "instructions": prompt.SYSTEM.replace(
            "Reply with JSON alone:", "Call `write_brief` with `piece` and:"
        ),
        "piece": f"{piece[-1].turn.created_at}-{seq}",
        "digest": prompt.request(workspace, piece).text,
        "turns_left": len(unread) - len(piece),
    }


def write(
    workspace: Workspace, piece: str, lines: Sequence[Line], watched: Sequence[int]
) -> dict[str, Any]:
    if not (found := re.fullmatch(r"(\d{1,15})-(\d{1,15})", piece)):
        raise InputError("`piece` must be the one that `read_for_brief` gave.")
    # Pieces that follow one another within minutes are one update.
    began_at = home.now() - 600_000
    revised = revision.take(workspace, lines, watched, (int(found[1]), int(found[2])), began_at)
    now = of(workspace)
    return {
        "ok": revised.is_taken,
        "refused": revised.refused,
        "added": now["added"],
        "removed": now["removed"],
        "turns_left": len(digest.unread(workspace.store)),
    }
