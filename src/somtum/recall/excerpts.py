"""Spending the budget of an injection on the lines that answer the prompt."""

from __future__ import annotations

import re

from somtum.core import memory_parts
from somtum.core.text import strings, tokenizer
from somtum.recall import context_block

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from somtum.core.journal import Passage
    from somtum.recall.last_word import Item
    from somtum.recall.query import Query
    from somtum.recall.ranking import Hit

_MORE = "`somtum show ID`, or Somtum's `get` tool, gives the rest."
# The best blocks may be this long at first, and the others this. What is left is shared out.
_BEST_BLOCKS, _LONG, _SHORT, _SHORTEST = 2, 450, 260, 60
# How much a memory's part is worth beside its outcome.
_RULED_OUT = "Ruled out"
_LATER_REPLY = "The user's later reply"
_PART_WORTH = {
    _RULED_OUT: 0.99,
    "Asked": 0.5,
    "Then": 0.7,
    "Worked": 0.75,
    "Files": 0.55,
    "Commit": 0.75,
}
# A memory that only heads its turn's passages gives way to them.
_AS_HEADING = 0.8
# A sentence is left out if one block that is shown holds this share of its words.
_REPEATED = 0.6
_MARKUP = r"\*\*|```|^ *(?:#+|[-*]) |\[([^\[\]\n]{1,120})\]\([^()\s]{1,300}\)"
# A class that holds the last two marks would take several times as long to compile.
_SENTENCE_END = r"(?<=[.!?;] )(?<!\b\d\. )(?<!e\.g\. )|(?<=\n)|(?<=。)|(?<=？)"
_STOPS = tuple(".!?:;,。？")
_NARRATION = (
    r"(?i)(?:(?:now|next|first),? )?(?:let me|i['’](?:ll|m \w+ing)) |\w+(?: \w+)?!$"
    r"|(?:would you like|want me to|shall i) "
)


class _Block:
    """A passage or a part of a memory, as sentences, of which one run is shown."""

    def __init__(
        self, item: Item, label: str, text: str, worth: float, hit: Hit | None = None
    ) -> None:
        self.item, self.worth, self.hit = item, worth, hit
        self.label = label and f"{label}: "
        pieces = re.split(_SENTENCE_END, text[: 2 * context_block.CLIENT_CAP])
        self.sentences = [each for each in pieces if each.strip()]
        self.terms: list[set[str]] = []
        self._words: dict[str, set[str]] = {}
        self.text = ""
        self.is_whole = False

    def keep_news(self, shown: list[set[str]]) -> bool:
        """Drop the sentences that repeat what is shown. A person's own note stays as it is."""

        def is_new(sentence: str) -> bool:
            if (words := self._words.get(sentence)) is None:
                words = self._words[sentence] = set(tokenizer.words(sentence))
            return len(words) < 3 or all(
                len(words & each) < _REPEATED * len(words) for each in shown
            )

        if self.label:
            news = list(filter(is_new, self.sentences))
            # Of a request that is shown already, "Have a look" may be all that is left.
            is_scrap = self.label == "Asked: " and len(news) < len(self.sentences)
            is_scrap = is_scrap and all(len(tokenizer.words(each)) < 3 for each in news)
            self.sentences = [] if is_scrap else news
        return bool(self.sentences)

    def _best_start(self, room: int, query: Query) -> int:
        """Where the run begins that holds most of the query."""
        self.terms = self.terms or query.terms_in(self.sentences)

        def worth(start: int) -> float:
            held, left = set(self.terms[start]), room - len(self.sentences[start])
            for at in range(start + 1, len(self.sentences)):
                if (left := left - len(self.sentences[at])) < 0:
                    break
                held |= self.terms[at]
            # An answer tends to follow the words of its question.
            weight = query.weights.__getitem__
            return sum(map(weight, held)) + 0.3 * sum(map(weight, self.terms[start]))

        return max(range(len(self.sentences)), key=worth)

    def _line(self, start: int, room: int) -> str:
        """Whole sentences, unless the first is too long."""
        text = self.label + "… " * bool(start) + self.sentences[start]
        for sentence in self.sentences[start + 1 :]:
            if len(text) + len(sentence) + 2 * text.count("\n") + 2 > room:
                break
            text += sentence
        return strings.shorten(context_block.indented(text.rstrip("; ")), room)

    def fit(self, room: int, query: Query | None, most: int = 0) -> int:
        """Returns the room that it takes. One sentence may run on to `most`."""
        self.text = self._line(0, 2**31)
        self.is_whole = strings.units(self.text) < room
        if not self.is_whole:
            start = self._best_start(room - len(self.label), query) if query else 0
            while start and strings.units(self._line(start - 1, 2**31)) < room:
                start -= 1
            first = len(self.label) + len(self.sentences[start]) + 5
            self.text = self._line(start, max(room, min(first, most)) - 1)
        return self.size

    @property
    def size(self) -> int:
        return strings.units(self.text) + 1 if self.text else 0


def _plain(passage: Passage, query: Query | None) -> str:
    """On one line, without markup or the agent's running commentary."""
    # A line that was only wrapped goes on in lower case.
    unwrapped = re.sub(r"(?<=[\w,])\n *(?=[a-z]+ )", " ", passage.text)
    lines = re.sub(_MARKUP, r"\1", unwrapped, flags=re.MULTILINE).split("\n")
    text = " ".join(
        line if line.endswith(_STOPS) else f"{line};"
        for line in map(strings.one_line, lines)
        # A table's rule, or a lone emoji, says nothing.
        if any(map(str.isalnum, line))
    ).removesuffix(";")
    if passage.kind != "prose" or not query:
        return text
    return " ".join(
        sentence
        for sentence in re.split(r"(?<=[.!?:]) ", text)
        if not re.match(_NARRATION, sentence) or len(query.terms_in([sentence])[0]) > 1
    )


def _of_memory(item: Item, query: Query | None) -> Iterator[_Block]:
    memory = item.head.memory
    parts = memory_parts.parse(memory.body)
    if not parts and memory.body.strip().rstrip(".") != memory.title.rstrip("."):
        parts = {"": memory.body}
    if files := [file for file in memory.files[:4] if file not in memory.body]:
        parts["Files"] = strings.one_line(", ".join(files))
    worth = max(item.head.score, 1e-3)
    held = query.terms_in(list(parts.values())) if query else [set() for _ in parts]
    for (label, text), terms in zip(parts.items(), held, strict=True):
        share = _PART_WORTH.get(label, 1) * (_AS_HEADING if item.said else 1)
        if query and item.head.covered and label != "Asked":
            # A part that holds what the prompt asks about is worth more than its label says.
            own = sum(query.weights[term] for term in terms)
            share = max(share, min(own / item.head.covered, _PART_WORTH[_RULED_OUT]))
        yield _Block(item, label, text, worth * share)


def _blocks(item: Item, query: Query | None) -> Iterator[_Block]:
    """In the order that they are shown."""
    if item.reply:
        reply = " ".join(_plain(each, query) for each in item.reply)
        yield _Block(item, _LATER_REPLY, reply, item.head.score + 1e-6)
    if item.has_new_heading and not item.head.passage:
        yield from _of_memory(item, query)
    replies = {each.id for each in item.reply}
    said = [(hit.passage, hit) for hit in item.said if hit.passage and hit.id not in replies]
    for passage, hit in sorted(said, key=lambda pair: (pair[0].turn.created_at, pair[0].place)):
        yield _Block(item, passage.speaker.capitalize(), _plain(passage, query), hit.score, hit)


def _share_out(blocks: list[_Block], room: int, query: Query | None) -> None:
    """Short blocks go first, which leaves what they do not need to the long ones."""
    cut = [each for each in blocks if each.text and not each.is_whole]
    cut.sort(key=lambda block: sum(map(len, block.sentences)))
    for done, block in enumerate(cut):
        if (more := room // (len(cut) - done)) > _SHORTEST / 2:
            before = block.size
            room -= block.fit(before + more, query) - before


def _spend(
    items: Sequence[Item], blocks: list[_Block], room: int, query: Query | None
) -> list[Item]:
    """Fill the best blocks first. Returns the items that got room."""
    kept: list[Item] = []
    shown: list[set[str]] = []

    def has_heading(item: Item) -> bool:
        nonlocal room
        if not any(item is each for each in kept):
            needs = strings.units(context_block.heading(item.head)) + 1
            if needs + _SHORTEST * bool(kept) > room:
                return False
            room -= needs
            kept.append(item)
            shown.append(set(tokenizer.words(item.head.memory.title)))
        return True

    # A memory's title is worth telling by itself. A turn's is only a heading.
    for item in items:
        if not item.said:
            has_heading(item)
    for at, block in enumerate(sorted(blocks, key=lambda each: each.worth, reverse=True)):
        if (
            room >= _SHORTEST
            and block.keep_news(shown)
            and has_heading(block.item)
            and block.keep_news(shown)
        ):
            most = min(room // max(len(items) - at, 1), _LONG)
            if most >= _SHORTEST / 2:
                room -= block.fit(most if at < _BEST_BLOCKS else min(most, _SHORT), query, most)
                shown.append(set(tokenizer.words(block.text)))
    _share_out(blocks, room, query)
    return [item for item in items if any(item is each for each in kept)]


def render(
    items: Sequence[Item], query: Query | None, limit: int, introduction: str
) -> tuple[str, list[Item]]:
    """The frame, within `limit` units, and the items that it has room for, less their unshown passages."""
    room = min(limit, context_block.CLIENT_CAP)
    room -= strings.units(context_block.around(introduction, _MORE))
    blocks = [block for item in items for block in _blocks(item, query)]
    kept, lines = _spend(items, blocks, room, query), []
    for item in kept:
        its = [block for block in blocks if block.item is item and block.text]
        # What was ruled out comes after the truth, whichever block gives that.
        its.sort(key=lambda block: block.label.startswith(_RULED_OUT))
        item.said = [block.hit for block in its if block.hit]
        if not any(block.label.startswith(_LATER_REPLY) for block in its):
            item.reply = []
        lines += [context_block.heading(item.head), *(block.text for block in its)]
    if not all(block.is_whole or not block.sentences for block in blocks):
        lines.append(_MORE)
    return context_block.around(introduction, *lines) if kept else "", kept
