"""A thread's conclusion: its subject, the user's rulings and how it ended, in whole paragraphs.

Nothing is reworded or judged. What is left out follows from where a paragraph stands in its thread.
"""

from __future__ import annotations

from functools import cached_property

from somtum.core.light_dataclass import Record
from somtum.core.text import strings, tokenizer
from somtum.core.text.stopwords import is_common
from somtum.recall import context_block, paragraphs
from somtum.recall.aftermath import Aftermath
from somtum.store.journal import passages, turns

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping

    from somtum.core.journal import JournalTurn, Passage, Thread
    from somtum.core.memory import Memory
    from somtum.recall.freshness import Freshness
    from somtum.recall.paragraphs import Paragraph
    from somtum.recall.query import Query
    from somtum.store.database import Store

_SUBJECT_UNITS, _FILES_NAMED = 200, 4
_LONGEST_REPLY, _SHORT_REMARK, _WORDS_OF_A_RULING = 700, 100, 3
_WORDS_SHARE = 0.6
# Paragraphs that match this well answer the prompt, and so many of them come before the rest.
_ANSWERS, _SURELY_TOLD = 0.75, 3
# A turn is on the prompt's subject if it matches this well, beside the thread's best turn. It
# also takes a share of that from the turn before it: all of it if it only talks or carries on.
_ON_SUBJECT, _CARRIED = 0.6, 0.5
# A later paragraph that matches this nearly as well has the last word.
_NEARLY = 0.7
# A paragraph's worth is that of its place, and a share of how well it matches. Less is left out.
_WORTH_TELLING = 0.5
_OUTCOME, _RULING, _FINDING = (0.7, 0.7), (0.65, 0.5), (0.25, 0.9)
_DOCUMENT, _ASIDE, _PROPOSAL = (0.05, 0.9), (0.0, 0.9), (0.0, 0.55)
_LEFT_OUT = (0.0, 0.0)
# Each paragraph of a message is worth this much less than the one before.
_DECLINE, _MOST_DECLINE = 0.08, 0.32
_REPEATED, _LABEL_UNITS = 0.8, 19
_THANKS = ("thank", "thx", "ขอบคุณ", "谢谢", "ありがとう", "감사")
_SPEAKERS = {"plan": "Agent's plan", "commit": "Commit message", "choice": "User chose"}


class Conclusion(Record):
    thread: Thread
    subject: str
    label: str = ""
    said: list[Paragraph] = []
    # The memories that have since taken the place of some of it.
    corrections: list[Memory] = []
    files: list[str] = []

    def heading(self, subject_units: int = _SUBJECT_UNITS) -> str:
        ends = (self.thread.turns[at].created_at for at in (0, -1))
        days = " to ".join(dict.fromkeys(map(context_block.day_of, ends)))
        is_quoted = any(
            strings.one_line(each.text).startswith(self.subject) for each in self.said[:1]
        )
        subject = "" if is_quoted else strings.shorten(self.subject, subject_units)
        return context_block.heading([self.thread.short_id, days, self.label], subject)

    def body(self) -> str:
        lines, last = [], None
        for each in self.said:
            first = each.first
            speaker = _SPEAKERS.get(first.kind) or first.speaker.capitalize()
            is_same_voice = (speaker, first.turn.key) == last
            lines.append(each.text if is_same_voice else f"{speaker}: {each.text}")
            last = speaker, first.turn.key
        if self.files:
            lines.append(f"Changed: {', '.join(self.files)}")
        lines += [_correction(each) for each in self.corrections]
        return "\n".join(lines)

    def text(self) -> str:
        return "\n".join(filter(None, [self.heading(), context_block.indented(self.body())]))


def _correction(memory: Memory) -> str:
    day = context_block.day_of(memory.edited_at or memory.created_at)
    title = "" if memory.title.rstrip("…") in memory.body else f"{memory.title}. "
    return strings.shorten(
        f"Corrected on {day} ({memory.short_id}): {title}{memory.body}", paragraphs.LONGEST
    )


def subject_of(said: Iterable[Passage]) -> str:
    """The first request that says something, or failing that the first thing said."""
    fallback = ""
    for each in said:
        if not each.is_muted:
            if each.kind == "prompt":
                return strings.one_line(each.text)
            fallback = fallback or strings.one_line(each.text)
    return fallback


def _without_thanks(said: list[Passage]) -> list[Passage]:
    """A bare thank-you and its answer would pass for the outcome."""
    thanked = {
        each.turn.key
        for each in said
        if each.kind == "prompt"
        and not each.turn.facts.steps
        and len(each.text) < _SHORT_REMARK
        and any(map(each.text.lower().__contains__, _THANKS))
        and len(tokenizer.topic_words(each.text)) < 2
        and "?" not in each.text
    }
    return [each for each in said if each.turn.key not in thanked]


def _size(paragraph: Paragraph) -> int:
    return strings.units(paragraph.text) + 2 * paragraph.text.count("\n") + _LABEL_UNITS


class Writer:
    """Chooses what to tell of one thread. With a query, what answers it is told too."""

    def __init__(
        self,
        store: Store,
        thread: Thread,
        query: Query | None = None,
        nearness: Mapping[int, float] | None = None,
        was_told: Callable[[str], bool] = lambda _key: False,
    ) -> None:
        self._was_told = was_told
        self.thread, self.aftermath = thread, Aftermath(store, thread)
        said = [each for each in passages.of_turns(store, thread.turns) if each.kind != "summary"]
        self.aftermath.note_superseded(said)
        standing = [each for each in said if self.aftermath.stands(each)]
        standing = _without_thanks(standing)
        self._all = paragraphs.of(standing)
        self._by_turn: dict[int, list[int]] = {turn.key: [] for turn in thread.turns}
        for at, each in enumerate(self._all):
            self._by_turn[each.first.turn.key].append(at)
        self._keys = list(self._by_turn)
        self._afterword = self._reply_after(store, thread.turns[-1])
        self._match = self._matches(query, nearness or {})
        self._relevance = self._relevances() if any(self._match) else dict.fromkeys(self._keys, 1.0)
        on_subject = [key for key in self._keys if self._relevance[key] >= _ON_SUBJECT]
        self._on_subject = on_subject
        self._outcome = next((key for key in reversed(on_subject) if self._answer_of(key)), None)
        # A thread drifts, so it is told from the request on which the prompt's subject came up.
        start = self._keys.index(on_subject[0]) if on_subject else 0
        while start and not self._has_request(self._keys[start]):
            start -= 1
        self._opening = self._keys[start]
        self.subject = subject_of(each for each in standing if each.turn.key in self._keys[start:])

    def _reply_after(self, store: Store, last: JournalTurn) -> list[int]:
        """The prompt that opens the next thread, if it takes up words that no work bore out."""
        answer = " ".join(self._all[at].text for at in self._answer_of(last.key))
        for turn in [] if last.files else turns.after(store, last, 1):
            for each in paragraphs.of(passages.prompt_of(store, turn))[:1]:
                shared = set(tokenizer.topic_words(each.text)) & set(tokenizer.topic_words(answer))
                is_reply = each.is_prose and not (each.is_question or each.first.superseded_by)
                if (
                    is_reply
                    and len(each.text) <= _LONGEST_REPLY
                    and not all(map(is_common, shared))
                ):
                    self._all.append(each)
                    return [len(self._all) - 1]
        return []

    def _matches(self, query: Query | None, nearness: Mapping[int, float]) -> list[float]:
        """For each paragraph, from 0 to 1 for the thread's best."""
        if not query:
            return [0] * len(self._all)
        words = list(map(query.weight_of, query.terms_in([each.text for each in self._all])))
        meaning = [max(nearness.get(one.doc, 0) for one in each.passages) for each in self._all]
        # The request is the likeliest to resemble the prompt, so the answers set the scale.
        answers = [at for at, each in enumerate(self._all) if each.first.speaker != "user"]
        top_words, top_meaning = (
            max((values[at] for at in answers), default=0) for values in (words, meaning)
        )
        share = 1 if top_meaning <= 0 else _WORDS_SHARE if top_words else 0
        return [
            share * min(by_words / (top_words or 1), 1)
            + (1 - share) * min(max(by_meaning, 0) / (top_meaning or 1), 1)
            for by_words, by_meaning in zip(words, meaning, strict=True)
        ]

    def _answer_of(self, key: int) -> list[int]:
        """What the agent said at the turn's end. A turn may also end in a plan or a commit."""
        said = [at for at in self._by_turn[key] if not self._all[at].is_muted]
        for kind in ("prose", "plan", "commit"):
            its = [at for at in said if self._all[at].first.kind == kind]
            if final := [at for at in its if kind != "prose" or self._all[at].first.is_answer]:
                return final
        return []

    def _prompt_of(self, key: int) -> list[int]:
        return [at for at in self._by_turn[key] if self._all[at].first.kind == "prompt"]

    def _has_request(self, key: int) -> bool:
        prompt = [self._all[at] for at in self._prompt_of(key)]
        return bool(prompt) and not (prompt[0].is_muted or prompt[0].first.turn.continues)

    def _relevances(self) -> dict[int, float]:
        relevance, before = {}, 0.0
        for turn in self.thread.turns:
            own = max((self._match[at] for at in self._by_turn[turn.key]), default=0) / max(
                self._match
            )
            carries_on = turn.continues or not (turn.facts.steps or self._asks(turn.key))
            carried = before * (1 if carries_on else _CARRIED)
            before = relevance[turn.key] = max(own, carried)
        return relevance

    def _reply_in(self, key: int) -> list[int]:
        """The user's words at a turn's start. Of a long prompt, those before and after what was pasted."""
        prompt = self._prompt_of(key)
        if sum(len(self._all[at].text) for at in prompt) > _LONGEST_REPLY:
            ends = dict.fromkeys((prompt[0], prompt[-1]))
            prompt = [at for at in ends if len(self._all[at].text) <= _LONGEST_REPLY]
        prompt = [at for at in prompt if self._all[at].is_prose] or [
            at
            for at in prompt[:1]
            if len(self._all[at].text) < _SUBJECT_UNITS and self._all[at].text[0] != "/"
        ]
        # "That's wrong" and "go ahead" have no topic, and must be heard all the same.
        return [
            at
            for at in prompt
            if not self._all[at].is_muted or len(self._all[at].text) < _SHORT_REMARK
        ]

    def _place_worth(self, at: int) -> tuple[float, float]:
        each = self._all[at]
        first, turn = each.first, each.first.turn
        if first.kind == "prompt" and turn.key == self._opening != self._outcome:
            return _LEFT_OUT  # It restates the problem.
        if first.speaker == "user":
            is_reply = turn.key != self._opening and at in self._reply_in(turn.key)
            is_ruling = first.kind == "choice" or (is_reply and not self._asks(turn.key))
            is_ruling = is_ruling and len(tokenizer.topic_words(each.text)) >= _WORDS_OF_A_RULING
            return _RULING if is_ruling else _PROPOSAL if each.is_prose else _LEFT_OUT
        if at in (answer := self._answer_of(turn.key)):
            decline = min(_DECLINE * answer.index(at), _MOST_DECLINE)
            base, share = self._answer_worth(turn)
            return base - (base and decline), share
        if turn.key == self._outcome and at in self._last_remark(turn.key):
            return _OUTCOME
        return _ASIDE if first.kind in ("prose", "command") else _DOCUMENT

    def _answer_worth(self, turn: JournalTurn) -> tuple[float, float]:
        if turn.key == self._outcome:
            return _OUTCOME
        if turn.key == self._keys[-1] or self._asks(self._after(turn.key)):
            return _FINDING
        # The user replied. After a go-ahead it is what was done, and gives the reasons for that.
        following = self.thread.turns[self._keys.index(turn.key) + 1]
        if following.continues and following.key == self._outcome:
            return _OUTCOME
        return _FINDING if turn.facts.steps else _PROPOSAL

    def _last_remark(self, key: int) -> list[int]:
        """Where a turn ends in a few words, what it found was said before its last steps."""
        answer = self._answer_of(key)
        if sum(len(self._all[at].text) for at in answer) >= _SUBJECT_UNITS:
            return []
        said = (at for at in self._by_turn[key] if at not in answer and not self._all[at].is_muted)
        return [at for at in said if self._all[at].first.kind == "prose"][-1:]

    def _after(self, key: int) -> int:
        return self._keys[self._keys.index(key) + 1]

    def _asks(self, key: int) -> bool:
        """A long prompt that ends in a question often rules on something first."""
        prompt = [self._all[at] for at in self._prompt_of(key)]
        return (
            bool(prompt)
            and prompt[-1].is_question
            and sum(len(each.text) for each in prompt) < _SUBJECT_UNITS
        )

    def _with_its_context(self, at: int) -> list[int]:
        """A statement never goes without the user's reply to it, nor a question without its answer."""
        each, key = self._all[at], self._all[at].first.turn.key
        if each.first.speaker == "user":
            if not each.is_question:
                return [at]
            return [at, *answer] if (answer := self._answer_of(key)[:1]) else []
        asked = self._reply_in(key) if key != self._opening and self._asks(key) else []
        if key == self._keys[-1]:
            # Nobody answered the agent's last question.
            if each.is_question and len(self._answer_of(key)) > 1:
                return []
            return [*asked, at, *self._afterword]
        reply = self._reply_in(following := self._after(key))
        if not self._asks(following):
            return [*asked, at, *reply]
        answer = self._answer_of(following)[:1]
        return [*asked, at, *reply, *answer] if answer else [*asked, at]

    def _with_the_last_word(self, at: int) -> list[int]:
        """A statement that is told for its match goes with the thread's last on that point."""
        group, match = self._with_its_context(at), self._match[at]
        if self._all[at].first.speaker == "user" or match < _NEARLY:
            return group
        message = self._all[at].first.turn.key, self._all[at].first.step
        # What is said in the middle of the work is the likeliest to be taken back in other words.
        needed = match * (_NEARLY if self._all[at].first.is_answer else _NEARLY**2)
        for later in range(len(self._all) - len(self._afterword) - 1, at, -1):
            each = self._all[later]
            if (each.first.turn.key, each.first.step) == message:
                break
            if self._match[later] >= needed and each.first.speaker != "shell" and not each.is_muted:
                is_overtaken = self._place_worth(at) == _PROPOSAL
                return [*([] if is_overtaken else group), *self._with_its_context(later)]
        return group

    @cached_property
    def _wanted(self) -> list[list[int]]:
        """The groups of paragraphs that are worth telling, the most needed first."""
        worth = {}
        for at, each in enumerate(self._all):
            is_subject = (
                each.first.kind == "prompt"
                and strings.one_line(each.text) in self.subject[:_SUBJECT_UNITS]
            )
            if not (is_subject or each.is_muted or at in self._afterword):
                base, share = self._place_worth(at)
                worth[at] = base * self._relevance[each.first.turn.key] + share * self._match[at]
        best = sorted(worth, key=lambda at: (worth[at], at), reverse=True)
        opening = self._answer_of(self._outcome)[:1] if self._outcome is not None else []
        worthy = [at for at in best if worth[at] >= _WORTH_TELLING]
        answering = [at for at in worthy if self._match[at] >= _ANSWERS]
        worthy = list(dict.fromkeys([*opening, *answering[:_SURELY_TOLD], *worthy]))
        groups = list(filter(None, map(self._with_the_last_word, worthy)))
        if not (
            told := {at for group in groups for at in group if self._was_told(self._all[at].key)}
        ):
            return groups
        # Of a thread that was told before, only what answers this prompt is news.
        news = (
            group
            for group in groups
            if any(self._match[at] >= _ANSWERS for at in set(group) - told)
        )
        return [[at for at in group if at not in told] for group in news]

    def caution(self, freshness: Freshness) -> tuple[str, bool]:
        """What git and the files say of the work, and whether that is reason to hold it back."""
        return self.aftermath.freshness(freshness, self._on_subject)

    def _frame(self, label: str) -> Conclusion:
        on_subject = [
            turn for turn in self.thread.turns if self._relevance[turn.key] >= _ON_SUBJECT
        ]
        changed = [file for turn in reversed(on_subject) for file in turn.files]
        return Conclusion(
            thread=self.thread,
            subject=self.subject,
            label="; ".join(filter(None, [self.aftermath.label(self._on_subject), label])),
            corrections=self.aftermath.corrections,
            files=strings.distinct(changed)[:_FILES_NAMED],
        )

    @property
    def gist(self) -> set[str]:
        """The keys of the paragraphs that it is never told without."""
        return {self._all[at].key for group in self._wanted[:1] for at in group}

    @property
    def is_empty(self) -> bool:
        return not (self._wanted or self.aftermath.corrections or self._is_settled())

    def least(self, label: str = "") -> int:
        """The room that it needs to say how it ended. With less, it is not told at all."""
        first = sum(_size(self._all[at]) for group in self._wanted[:1] for at in set(group))
        return strings.units(self._frame(label).text()) + first

    def within(self, room: int, label: str = "") -> Conclusion:
        told = self._frame(label)
        room -= strings.units(told.text())
        chosen: dict[int, set[str]] = {}
        for group in self._wanted:
            new = [at for at in dict.fromkeys(group) if at not in chosen]
            if (size := sum(_size(self._all[at]) for at in new)) <= room:
                words = {at: set(tokenizer.words(self._all[at].text)) for at in new}
                if not self._repeats(words, chosen):
                    chosen, room = chosen | words, room - size
        return told.replace(said=[self._all[at] for at in sorted(chosen)])

    def _repeats(self, new: dict[int, set[str]], chosen: dict[int, set[str]]) -> bool:
        """The agent's earlier words, where its later ones say the same. The reverse may be a correction."""
        return bool(new) and all(
            self._all[at].first.speaker != "user"
            and any(
                later > at and len(words & its) >= _REPEATED * len(words)
                for later, its in chosen.items()
            )
            for at, words in new.items()
        )

    def _is_settled(self) -> bool:
        """Whether its subject is all there is to tell: a rule or a request, to which the agent said "Done"."""
        turn = self.thread.turns[0]
        has_answer = any(self._all[at].first.is_answer for at in self._by_turn[turn.key])
        return (
            bool(self.subject) and has_answer and self._outcome is None and not self._asks(turn.key)
        )
