"""Joining the turns that carry on one piece of work, such as a proposal and "yes, do it"."""

from collections.abc import Iterable, Iterator

from somtum.core.text import intent, tokenizer
from somtum.core.turn import Turn


def _carries_on(earlier: Turn, turn: Turn) -> bool:
    ask = turn.asks[0].text
    if intent.is_assent(ask):
        return True
    if earlier.interrupted and not earlier.answer:
        topic = set(tokenizer.topic_words(" ".join(each.text for each in earlier.asks)))
        related = not topic.isdisjoint(tokenizer.topic_words(ask))
        return related or intent.leans_on_conversation(ask) or bool(intent.directives(ask))
    return intent.agrees(ask) and "?" in earlier.answer[-300:]


def _join(earlier: Turn, turn: Turn) -> None:
    earlier.asks += turn.asks
    # "Commit that" after the work, or "ok" after an answer, must not displace what was found.
    if turn.done("edit") or not earlier.answer or (turn.steps and not earlier.done("edit")):
        if turn.steps:
            turn.steps[0].remark = f"{earlier.answer}\n{turn.steps[0].remark}"[:2000]
        earlier.answer = turn.answer
    earlier.steps += turn.steps
    earlier.usage |= turn.usage
    earlier.ended_at, earlier.interrupted = turn.ended_at, turn.interrupted
    earlier.branch = turn.branch
    earlier.todos = earlier.todos if turn.todos is None else turn.todos


def joined(turns: Iterable[Turn]) -> Iterator[Turn]:
    current = waiting = None
    for turn in turns:
        # A command of the client's own, such as /model, gets no reply and breaks no thread.
        waiting = turn if turn.secondhand and not turn.steps and not turn.answer else None
        if waiting:
            continue
        ask = turn.asks[0]
        ask.is_rule = not turn.steps and intent.was_taken_as_a_rule(ask.text, turn.answer)
        if current and _carries_on(current, turn):
            _join(current, turn)
            continue
        if current:
            yield current
        current = turn
    # The last command may still get its reply, so reading must not resume past it.
    if last := current or waiting:
        yield last
