"""A memory as it is told: its heading, and as many whole paragraphs as there is room for."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from somtum.core.records.memory import Memory
from somtum.core.text import strings
from somtum.recall import context_block

if TYPE_CHECKING:
    from somtum.recall.freshness import Freshness, Standing
    from somtum.recall.query import Query
    from somtum.recall.ranking import Hit
    from somtum.recall.thread_telling import ThreadTelling

_FILES_NAMED = 4
_MORE = "  … `get` gives the rest."
_SHORTEST_CUT = 80


def key_of(memory: Memory) -> str:
    """How a conversation remembers that it was told. A memory that was since edited is news again."""
    return f"{memory.id}@{memory.edited_at}" if memory.edited_at else memory.id


def heading(memory: Memory, label: str = "") -> str:
    author = memory.author and f"by {memory.author[:40]}"
    folder, day = (
        memory.folder and f"in {memory.folder[:60]}",
        context_block.day_of(memory.created_at),
    )
    facts = [memory.short_id, memory.kind, day, author, folder, label]
    return context_block.heading(facts, memory.title)


def _paragraphs(memory: Memory, room: int) -> list[str]:
    """A paragraph that could never fit is taken by its lines."""
    body = "" if memory.body.strip().rstrip(".") == memory.title.rstrip(".") else memory.body
    blocks = (block for block in body.split("\n\n") if block.strip())
    parts = [
        part for block in blocks for part in ([block] if len(block) < room else block.split("\n"))
    ]
    if files := [file for file in memory.files[:_FILES_NAMED] if file not in memory.body]:
        parts.append(f"Files: {strings.one_line(', '.join(files))}")
    return list(filter(None, map(context_block.indented, parts)))


class NoteTelling:
    """A brief one is its heading and one line."""

    corrections: Sequence[Memory] = ()
    is_empty = False

    def __init__(
        self, hit: Hit[Memory], query: Query | None = None, is_brief: bool = False
    ) -> None:
        self._is_brief, self.account = is_brief, ""
        self.hit, self._query, self.weight = hit, query, 1
        self.title, self.keys = hit.item.title, [key_of(hit.item)]
        self.gist = set(self.keys)
        self.sequels: list[NoteTelling | ThreadTelling] = []

    def judge(self, freshness: Freshness) -> Standing:
        standing = freshness.of(self.hit.item)
        self.account = context_block.indented(standing.account)
        return standing

    def substance(self) -> tuple[str, Sequence[str]]:
        return f"{self.hit.item.title} {self.hit.item.body}", ()

    @property
    def least(self) -> int:
        return strings.units(f"{heading(self.hit.item, self.hit.label)}\n{self.account}".strip())

    def text(self, room: int) -> str:
        return "\n".join(filter(None, [self._own_text(room), self.account]))

    def _own_text(self, room: int) -> str:
        """With a query, the paragraphs that match it get their room first."""
        lines, room = [heading(self.hit.item, self.hit.label)], room - self.least
        if self._is_brief:
            point = strings.shorten(context_block.indented(self.hit.item.body), room - 1)
            is_news = (
                room >= _SHORTEST_CUT and point.strip(" .").casefold() not in lines[0].casefold()
            )
            return "\n".join([*lines, point] if is_news else lines)
        parts, query = _paragraphs(self.hit.item, room - len(_MORE)), self._query
        if sum(strings.units(part) + 1 for part in parts) <= room:
            return "\n".join(lines + parts)
        room -= len(_MORE) + 1
        weights = list(map(query.weight_of, query.terms_in(parts))) if query else [0] * len(parts)
        chosen: dict[int, str] = {}
        for at in sorted(range(len(parts)), key=lambda at: -weights[at]):
            may_be_cut = not chosen and room >= _SHORTEST_CUT
            part = strings.shorten(parts[at], room - 1) if may_be_cut else parts[at]
            if strings.units(part) < room:
                chosen[at], room = part, room - strings.units(part) - 1
        return "\n".join([*lines, *(chosen[at] for at in sorted(chosen)), *[_MORE] * (room >= 0)])
