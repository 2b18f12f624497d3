"""A thread as requests and answers, and which of those are on a prompt's subject."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise

from somtum.core.records.journal import JournalTurn, Passage, Thread
from somtum.core.text import strings, tokenizer
from somtum.core.text.stopwords import is_common
from somtum.recall import paragraphs
from somtum.recall.aftermath import Aftermath
from somtum.recall.paragraphs import Paragraph
from somtum.recall.query import Query
from somtum.store.database import Store
from somtum.store.journal import passages, turns

_REMARK, _SENTENCES, _LONGEST_REPLY = 100, 200, 700
_WORDS_SHARE = 0.6
# A turn is on the prompt's subject if it matches this well, beside the thread's best turn. It
# also takes a share of that from the turn before it: all of it if it only talks or carries on.
_ON_SUBJECT, _CARRIED = 0.6, 0.5
_THANKS = ("thank", "thx", "ขอบคุณ", "谢谢", "ありがとう", "감사")


def _length(said: Iterable[Paragraph]) -> int:
    return sum(len(each.text) for each in said)


def subject_of(said: Iterable[Passage]) -> str:
    """The first request that says something, or failing that the first thing said."""
    fallback = ""
    for each in said:
        if not each.is_muted:
            if each.kind == "prompt":
                return strings.one_line(each.text)
            text = each.text.partition("\n")[0] if each.kind == "git" else each.text
            fallback = fallback or strings.one_line(text)
    return fallback


class Exchange:
    """One turn. `following` is the next in its thread."""

    def __init__(self, turn: JournalTurn, said: list[Paragraph]) -> None:
        self.turn, self.said, self.relevance = turn, said, 1.0
        self.prompt = [each for each in said if each.first.kind == "prompt"]
        self.following: Exchange | None = None

    @cached_property
    def answer(self) -> list[Paragraph]:
        """What the agent said at the turn's end. A turn may also end in a plan or a commit."""
        said = [each for each in self.said if not each.is_muted]
        return (
            [each for each in said if each.first.is_answer]
            or [each for each in said if each.first.kind == "plan"]
            or [each for each in said if each.first.kind in ("commit", "git")]
        )

    @cached_property
    def last_remark(self) -> Paragraph | None:
        """Where a turn ends in a few words, what it found was said before its last steps."""
        remarks = [each for each in self.said if each.first.kind == "prose" and not each.is_muted]
        earlier = [each for each in remarks if not each.first.is_answer]
        return earlier[-1] if earlier and _length(self.answer) < _SENTENCES else None

    @cached_property
    def reply(self) -> list[Paragraph]:
        """The user's own words. Of a long prompt, those before and after what was pasted."""
        ends = self.prompt
        if _length(ends) > _LONGEST_REPLY:
            ends = [
                each
                for each in dict.fromkeys((ends[0], ends[-1]))
                if len(each.text) <= _LONGEST_REPLY
            ]
        # A short paste is all that some replies are: the error that came back.
        pasted = [each for each in ends[:1] if len(each.text) < _SENTENCES and each.text[0] != "/"]
        typed = [each for each in ends if each.is_prose] or pasted
        # "That's wrong" and "go ahead" have no topic, and must be heard all the same.
        return [each for each in typed if not each.is_muted or len(each.text) < _REMARK]

    @property
    def only_asks(self) -> bool:
        """A long prompt that ends in a question often rules on something first."""
        return (
            bool(self.prompt) and self.prompt[-1].is_question and _length(self.prompt) < _SENTENCES
        )

    @property
    def only_thanks(self) -> bool:
        words = " ".join(each.text for each in self.prompt).lower()
        is_bare = (
            len(words) < _REMARK and "?" not in words and len(tokenizer.topic_words(words)) < 2
        )
        return is_bare and not self.turn.facts.steps and any(map(words.__contains__, _THANKS))

    @property
    def has_request(self) -> bool:
        return bool(self.prompt) and not (self.prompt[0].is_muted or self.turn.continues)


def _afterword(store: Store, last: Exchange) -> list[Paragraph]:
    """The prompt that opens the next thread, if it takes up an answer that no work bore out."""
    answered = set(tokenizer.topic_words(" ".join(each.text for each in last.answer)))
    return [
        each
        for turn in ([] if last.turn.files else turns.after(store, last.turn, 1))
        for each in Exchange(turn, paragraphs.of(passages.prompt_of(store, turn))).reply[:1]
        if each.is_prose
        and not (each.is_question or each.first.superseded_by)
        and not all(map(is_common, answered.intersection(tokenizer.topic_words(each.text))))
    ]


def _unquoted(said: Iterable[Paragraph], query: Query) -> Iterator[Paragraph]:
    """A prompt may bring a plan or a review with it, which then needs no telling.

    After an earlier answer, a quoted one keeps its start, or the earlier would pass for the outcome.
    """
    answered = None
    for each in said:
        first = each.first
        overtakes = first.is_answer and answered not in (None, first.turn.key)
        if first.speaker == "user" or overtakes or not query.quotes(each.text):
            answered = first.turn.key if first.is_answer else answered
            yield each


def _measure(said: Sequence[Paragraph], query: Query, nearness: Mapping[int, float]) -> None:
    words = list(map(query.weight_of, query.terms_in([each.text for each in said])))
    meaning = [max(0, *(nearness.get(one.doc, 0) for one in each.passages)) for each in said]
    # The request is the likeliest to resemble the prompt, so the answers set the scale.
    answers = [at for at, each in enumerate(said) if each.first.speaker != "user"]
    top_words, top_meaning = (
        max((values[at] for at in answers), default=0) for values in (words, meaning)
    )
    share = 1 if not top_meaning else _WORDS_SHARE if top_words else 0
    for each, by_words, by_meaning in zip(said, words, meaning, strict=True):
        each.match = share * min(by_words / (top_words or 1), 1)
        each.match += (1 - share) * min(by_meaning / (top_meaning or 1), 1)


class Outline:
    """Without a query, all of the thread is on the subject."""

    def __init__(
        self, store: Store, thread: Thread, query: Query | None, nearness: Mapping[int, float]
    ) -> None:
        self.aftermath = Aftermath(store, thread)
        stored = [each for each in passages.of_turns(store, thread.turns) if each.kind != "summary"]
        self.aftermath.note_superseded(stored)
        by_turn: dict[int, list[Paragraph]] = {turn.key: [] for turn in thread.turns}
        said = paragraphs.of(filter(self.aftermath.stands, stored))
        for each in _unquoted(said, query) if query else said:
            by_turn[each.first.turn.key].append(each)
        exchanges = [Exchange(turn, by_turn[turn.key]) for turn in thread.turns]
        # A bare thank-you and its answer would pass for the outcome.
        self.exchanges = [each for each in exchanges if not each.only_thanks] or exchanges
        for exchange, following in pairwise(self.exchanges):
            exchange.following = following
        self.said = [each for exchange in self.exchanges for each in exchange.said]
        self.afterword = _afterword(store, self.exchanges[-1])
        for order, each in enumerate([*self.said, *self.afterword]):
            each.order = order
        if query:
            _measure(self.said, query, nearness)
            self._weigh_turns()
        self.on_subject = [each for each in self.exchanges if each.relevance >= _ON_SUBJECT]
        self.outcome = next((each for each in reversed(self.on_subject) if each.answer), None)
        # A thread drifts, so it is told from the request with which the prompt's subject came up.
        start = self.exchanges.index(self.on_subject[0])
        while start and not self.exchanges[start].has_request:
            start -= 1
        self.opening = self.exchanges[start]
        self.subject = subject_of(
            each.first for exchange in self.exchanges[start:] for each in exchange.said
        )

    def _weigh_turns(self) -> None:
        best, before = max((each.match for each in self.said), default=0), 0.0
        for exchange in self.exchanges if best else ():
            own = max((each.match for each in exchange.said), default=0) / best
            carries_on = exchange.turn.continues or not (
                exchange.turn.facts.steps or exchange.only_asks
            )
            before = exchange.relevance = max(own, before * (1 if carries_on else _CARRIED))
