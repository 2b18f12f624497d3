"""A rollout among the others of its conversation, which show what the user took back."""

import math
from collections.abc import Iterator
from typing import Any

from somtum.agents.codex import rollouts
from somtum.agents.codex.transcript import CodexReader
from somtum.agents.fields import object_at, text_at
from somtum.agents.jsonl import JsonlTranscript
from somtum.core.records.turn import Ask, Turn


def _kept_bytes(files: dict[str, str]) -> dict[str, float]:
    """How much of each file still counts. Each names the part of an earlier one that it builds on."""
    kept: dict[str, float] = {}
    name, end = next(reversed(files)), math.inf
    while name in files and name not in kept:
        kept[name] = end
        if not (header := rollouts.header(files[name])):
            # A file that is damaged, or still being written, is no reason to forget anything.
            return dict.fromkeys(files, math.inf) | kept
        base = object_at(header, "history_base")
        name, cut = text_at(base, "thread_id"), base.get("end_byte_offset")
        end = cut if type(cut) is int else math.inf
        if name not in files and name > text_at(header, "id"):
            # Nor is a link of the chain that is gone. An older id is that of a fork's parent.
            return dict.fromkeys(files, math.inf) | kept
    return kept


class CodexTranscript(JsonlTranscript):
    def turns(self, start: int, context: dict[str, Any]) -> Iterator[Turn]:
        turn = None
        for turn in super().turns(start, context):
            yield turn
        # An old file may be read after its successor, so each of them tells of the rewind.
        if len(rollouts.beside(self.location)) > 1:
            self.saw_rewind = True
            if not (turn or start) and (session := context.get("session")):
                # Nothing was asked since. A rewind is applied through a turn, and this one is never kept.
                yield Turn([Ask("", 0, "(rewind)")], self.agent, session, 0, is_own_command=True)

    def rewound(self) -> list[list[Ask]]:
        files = rollouts.beside(self.location)
        if len(files) < 2:
            return super().rewound()
        kept, found = _kept_bytes(files), []
        for name, path in files.items():
            part, end = JsonlTranscript(path, CodexReader), kept.get(name, 0)
            try:
                found += [turn.asks for turn in part.turns(0, {}) if turn.offset >= end]
                found += part.rewound()
            except OSError:
                continue  # It is reported when it is read for its own sake.
        return found
