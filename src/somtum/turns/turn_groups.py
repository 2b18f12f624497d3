"""Grouping the turns that carry on one piece of work."""

import os
import re
from collections.abc import Iterable, Iterator

from somtum.core.records.turn import AUTOMATIC, Turn
from somtum.core.text import intent, tokenizer
from somtum.core.text.stemmer import topic_terms
from somtum.turns import proposals, shell_commands

_ACCEPTS = re.compile(
    r"(?i)(?:(?:ok|okay|yes|fine|good|great|agreed|then|right)\W+)*(?:let['’]s |we['’]ll )?"
    r"(?:go (?:with|for)|use|take|pick|do) |(?:โอเค|ตกลง|ได้|ok|งั้น|\s)*(?:เอา|ใช้)|.{1,30} it is\W*$"
)
_SHORT_REPLY = 60
_FEW_WORDS, _FEW_CHARACTERS = 4, 28


def _edited(turn: Turn) -> set[str]:
    return {step.target for step in turn.steps if step.action == "edit" and step.succeeded}


def _picks_an_option(ask: str, last: Turn) -> bool:
    """The reply may repeat the question's subject, as in "use email for the reminders"."""
    named = topic_terms(ask) - topic_terms("go use pick take")
    offered = topic_terms(last.answer)
    is_offered = named <= offered or (
        bool(named & offered)
        and bool(proposals.recommendation(last.answer))
        and named <= offered | topic_terms(last.asks[0].text)
    )
    return len(ask) < _SHORT_REPLY and bool(_ACCEPTS.match(ask)) and is_offered


def _is_go_ahead(last: Turn, turn: Turn) -> bool:
    """In any language: a few words that name nothing, after which the agent does what it described."""
    ask = turn.asks[0].text
    if len(ask) > _FEW_CHARACTERS or len(ask.split()) > _FEW_WORDS or not _edited(turn):
        return False
    described, done = topic_terms(last.answer), topic_terms(turn.answer)
    paths = " ".join(os.path.basename(path) for path in _edited(turn))
    if (topic_terms(ask) - described) & (done | topic_terms(paths)):
        return False
    looked_at = {step.target for step in last.steps}
    return len(described & done) > 1 or any(
        path in looked_at or os.path.basename(path) in last.answer for path in _edited(turn)
    )


def _only_commits(turn: Turn) -> bool:
    return (
        len(turn.asks[0].text) < _SHORT_REPLY
        and not _edited(turn)
        and any(shell_commands.written_message(step.target) for step in turn.steps)
    )


def _tries_again(last: Turn, turn: Turn) -> bool:
    """The last turn ended on a failing command, and this one runs it after another edit."""
    ask = turn.asks[0].text
    ran_before, ran_now = (
        [step for step in each.steps if step.action == "command"] for each in (last, turn)
    )
    return (
        len(ask) < _SHORT_REPLY
        and bool(ran_before and _edited(last) & _edited(turn))
        and ran_before[-1].succeeded is False
        and any(step.target == ran_before[-1].target for step in ran_now)
    )


def _continues(group: list[Turn], turn: Turn) -> bool:
    ask, last = turn.asks[0].text, group[-1]
    if turn.follows_rewind or turn.author == AUTOMATIC:
        return False
    if intent.is_assent(ask):
        return True
    if last.interrupted and not last.answer:
        asked = " ".join(each.text for earlier in group for each in earlier.asks)
        related = not set(tokenizer.topic_words(asked)).isdisjoint(tokenizer.topic_words(ask))
        return related or intent.leans_on_conversation(ask) or bool(intent.directives(ask))
    if intent.agrees(ask) and "?" in last.answer[-300:]:
        return True
    if _edited(last):
        return _only_commits(turn) or _tries_again(last, turn)
    if not last.answer or intent.is_question(ask):
        return False
    return _picks_an_option(ask, last) or _is_go_ahead(last, turn)


def grouped(turns: Iterable[Turn]) -> Iterator[list[Turn]]:
    group: list[Turn] = []
    unanswered: list[Turn] = []
    for turn in turns:
        # A command of the client's own, such as /model, gets no reply and breaks no thread.
        is_silent = not turn.steps and all(message.kind == "prompt" for message in turn.messages)
        unanswered = [turn] if turn.secondhand and is_silent else []
        if unanswered:
            continue
        if group and not _continues(group, turn):
            yield group
            group = []
        group.append(turn)
    # The last command may still get its reply, so reading must not resume past it.
    if last := group or unanswered:
        yield last
