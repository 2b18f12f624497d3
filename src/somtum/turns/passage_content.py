"""Telling the passages that say something from those that only keep a turn going."""

from somtum.core.records.journal import Passage
from somtum.core.text import intent, prose, tokenizer
from somtum.turns import shell_commands


def has_content(passage: Passage) -> bool:
    """False for "Let me look at the tests", "ok" and `ls`."""
    if passage.kind == "command":
        return not shell_commands.is_routine(passage.text.partition("`")[2])
    if (
        passage.kind == "prose"
        and not passage.is_answer
        and len(passage.text) < 200
        and "```" not in passage.text
    ):
        return any(map(tokenizer.has_topic, prose.statements(passage.text)))
    return tokenizer.has_topic(passage.text)


def is_lasting(passage: Passage, message: str) -> bool:
    """Whether it may be injected unasked. `message` is the text that it was cut from."""
    sentences = prose.sentences(passage.text.split("\n"))
    if passage.kind in ("prompt", "error"):
        typed = message if passage.kind == "prompt" else ""
        if intent.has_pasted_rule(passage.text, typed):
            return False
    return has_content(passage) and not any(map(intent.is_transient, sentences))
