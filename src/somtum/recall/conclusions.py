"""A thread's conclusion: its subject, the user's rulings and how it ended, in whole paragraphs."""

import re
from collections.abc import Callable, Iterable, Mapping

from somtum.core.light_dataclass import Record
from somtum.core.records.journal import Thread
from somtum.core.records.memory import Memory
from somtum.core.text import strings, tokenizer
from somtum.recall import context_block, excerpts, notes, paragraphs
from somtum.recall.freshness import Freshness, Standing
from somtum.recall.outline import Outline
from somtum.recall.paragraphs import Paragraph
from somtum.recall.query import Query
from somtum.store.database import Store
from somtum.store.journal import commits

_FILES_NAMED, _GROUPS_JUDGED = 4, 6
# A paragraph is left out if a later one that is told holds this share of its words.
_REPEATED = 0.8
# The most that a speaker's name and the indent add to a paragraph.
_LABEL_UNITS = 19
_SPEAKERS = {
    "plan": "Agent's plan",
    "commit": "Commit message",
    "git": "Commit message",
    "choice": "User chose",
}
# The start of a quoted line that could pass for another speaker's, or for a heading.
_POSING = re.compile(
    r"(?i)\W*(?:(?:user|agent|subagent|shell|changed|corrected|reverted|summary|commit message)\b[^:]{0,30}:|[\w.]+ ·)"
)


class Conclusion(Record):
    thread: Thread
    subject: str
    label: str = ""
    # A model's conclusion.
    summary: str = ""
    said: list[Paragraph] = []
    # The memories that have since taken the place of some of it.
    corrections: list[Memory] = []
    files: list[str] = []
    commits: list[str] = []
    # What a later commit did to it.
    account: str = ""

    def heading(self, subject_units: int = excerpts.SUBJECT_UNITS) -> str:
        ends = (self.thread.turns[at].created_at for at in (0, -1))
        days = " to ".join(dict.fromkeys(map(context_block.day_of, ends)))
        is_quoted = any(
            strings.one_line(each.text).startswith(self.subject) for each in self.said[:1]
        )
        subject = "" if is_quoted else strings.shorten(self.subject, subject_units)
        name = f"commit {self.thread.short_id}" if self.thread.commit else self.thread.short_id
        author = self.thread.turns[0].facts.author
        return context_block.heading([name, days, author and f"by {author}", self.label], subject)

    def body(self) -> str:
        lines, last = [f"Summary: {strings.one_line(self.summary)}"] if self.summary else [], None
        for each in self.said:
            first = each.first
            speaker = _SPEAKERS.get(first.kind) or first.speaker.capitalize()
            if first.speaker == "user" and first.turn.facts.author:
                speaker = "Their prompt"
            is_same_voice = (speaker, first.turn.key) == last
            quoted = each.text.splitlines()
            opening = [] if is_same_voice else [f"{speaker}: {quoted.pop(0)}"]
            lines += [*opening, *(f"> {line}" if _POSING.match(line) else line for line in quoted)]
            last = speaker, first.turn.key
        if self.files:
            made = f" (commit {', '.join(self.commits)})" if self.commits else ""
            lines.append(f"Changed: {', '.join(self.files)}{made}")
        lines += filter(None, [self.account, *map(_correction, self.corrections)])
        return "\n".join(lines)

    def text(self) -> str:
        return "\n".join(filter(None, [self.heading(), context_block.indented(self.body())]))


def _correction(memory: Memory) -> str:
    day = context_block.day_of(memory.edited_at or memory.created_at)
    title = "" if memory.title.rstrip("…") in memory.body else f"{memory.title}. "
    return strings.shorten(
        f"Corrected on {day} ({memory.short_id}): {title}{memory.body}", paragraphs.LONGEST
    )


def _size(said: Iterable[Paragraph]) -> int:
    return sum(strings.units(each.text) + 2 * each.text.count("\n") + _LABEL_UNITS for each in said)


def _news(groups: list[list[Paragraph]], was_told: Callable[[str], bool]) -> list[list[Paragraph]]:
    """Of a thread that was told before, only what answers this prompt. Its ending goes with that,
    told or not, or an earlier part would come last and pass for how things stand."""
    new = [[each for each in group if not was_told(each.key)] for group in groups]
    if new == groups:
        return groups
    answering = [group for group in new if any(each.match >= excerpts.ANSWERS for each in group)]
    if not answering:
        return []
    return [
        list(dict.fromkeys(groups[0] + answering[0])),
        *filter(None, new if new[0] else answering),
    ]


def _repeats(new: Mapping[Paragraph, set[str]], chosen: Mapping[Paragraph, set[str]]) -> bool:
    """The agent's earlier words, where its later ones say the same. The reverse may be a correction."""
    return all(
        each.first.speaker != "user"
        and any(
            later.order > each.order and len(words & its) >= _REPEATED * len(words)
            for later, its in chosen.items()
        )
        for each, words in new.items()
    )


class Writer:
    """Fits a thread's conclusion into the room at hand. With a query, what answers it is told too."""

    def __init__(
        self,
        store: Store,
        thread: Thread,
        query: Query | None = None,
        nearness: Mapping[int, float] | None = None,
        was_told: Callable[[str], bool] = lambda _key: False,
    ) -> None:
        self._thread, self._outline = thread, Outline(store, thread, query, nearness or {})
        self._keys = [each.turn.key for each in self._outline.on_subject]
        its = [each.turn for each in self._outline.on_subject]
        self._turns, self._made = its, commits.made_in(store, [turn.id for turn in its])
        self._wanted = _news(excerpts.wanted(self._outline), was_told)
        self.subject, self.corrections = self._outline.subject, self._outline.aftermath.corrections
        self._summary = self._outline.aftermath.summary()
        if self._summary:
            # It gives the ending. The user's rulings stay in their own words.
            rulings = [group for group in self._wanted if group[0].first.speaker == "user"]
            self.subject, self._wanted = self._summary.title, [[], *rulings]

    @property
    def gist(self) -> set[str]:
        """The keys of the paragraphs that it is never told without."""
        if self._summary:
            return {notes.key_of(self._summary)}
        return {each.key for group in self._wanted[:1] for each in group}

    @property
    def is_empty(self) -> bool:
        """A rule or a request to which the agent only said "Done" has its subject to tell."""
        opening = self._outline.opening
        was_answered = any(each.first.is_answer for each in opening.said)
        is_settled = (
            self.subject and was_answered and not (self._outline.outcome or opening.only_asks)
        )
        return not (self._wanted or self.corrections or is_settled)

    def standing(self, freshness: Freshness) -> Standing:
        said = "\n".join(each.text for group in self._wanted[:_GROUPS_JUDGED] for each in group)
        said += f"\n{self._summary.body}" if self._summary else ""
        return self._outline.aftermath.standing(freshness, self._turns, f"{self.subject}\n{said}")

    def _frame(self, standing: Standing) -> Conclusion:
        changed = (file for each in reversed(self._outline.on_subject) for file in each.turn.files)
        return Conclusion(
            thread=self._thread,
            subject=self.subject,
            summary=self._summary.body if self._summary else "",
            label="; ".join(
                filter(None, [self._outline.aftermath.label(self._keys), standing.label])
            ),
            commits=[each.commit[:8] for each in self._made[-2:]],
            account=standing.account,
            corrections=self.corrections,
            files=strings.distinct(changed)[:_FILES_NAMED],
        )

    def least(self, standing: Standing) -> int:
        """The room that it needs to say how it ended. With less, it is not told at all."""
        return strings.units(self._frame(standing).text()) + sum(map(_size, self._wanted[:1]))

    def within(self, room: int, standing: Standing) -> Conclusion:
        told = self._frame(standing)
        room -= strings.units(told.text())
        chosen: dict[Paragraph, set[str]] = {}
        for group in self._wanted:
            said = {each.text for each in chosen}
            new = list({each.text: each for each in group if each.text not in said}.values())
            if new and (size := _size(new)) <= room:
                words = {each: set(tokenizer.words(each.text)) for each in new}
                if not _repeats(words, chosen):
                    chosen, room = chosen | words, room - size
        return told.replace(said=sorted(chosen, key=lambda each: each.order))
