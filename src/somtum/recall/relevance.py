"""Telling the passages that say something from those that only keep a turn going."""

from somtum.capture import shell_commands
from somtum.core.journal import Passage
from somtum.core.text import prose, tokenizer


def has_content(passage: Passage) -> bool:
    """False for "Let me look at the tests", "ok" and `ls`."""
    if passage.kind == "command":
        return not shell_commands.is_routine(passage.text.partition("`")[2])
    if passage.kind == "prose" and len(passage.text) < 200 and "```" not in passage.text:
        return any(map(tokenizer.has_topic, prose.statements(passage.text)))
    return tokenizer.has_topic(passage.text)
