"""Grouping the turns that carry on one piece of work."""

from collections.abc import Iterable, Iterator

from somtum.core.text import intent, tokenizer
from somtum.core.turn import Turn


def _continues(group: list[Turn], turn: Turn) -> bool:
    ask, last = turn.asks[0].text, group[-1]
    if turn.follows_rewind:
        return False
    if intent.is_assent(ask):
        return True
    if last.interrupted and not last.answer:
        asked = " ".join(each.text for earlier in group for each in earlier.asks)
        related = not set(tokenizer.topic_words(asked)).isdisjoint(tokenizer.topic_words(ask))
        return related or intent.leans_on_conversation(ask) or bool(intent.directives(ask))
    return intent.agrees(ask) and "?" in last.answer[-300:]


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
