"""What the project's own instruction files already tell every conversation."""

import os
from itertools import dropwhile

from somtum.core import anchors
from somtum.core.text import tokenizer
from somtum.core.text.stemmer import topic_terms

_SHARED = "AGENTS.md"
_READ_BY = {
    "claude-code": ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"),
    "gemini": ("GEMINI.md",),
}
_SAID = 0.8
_NEGATIONS = frozenset(("not", "no", "never", "don", "dont", "avoid", "without"))


def lines_in(root: str, agent: str = "") -> list[str]:
    """Of the files that this agent reads, or else of all."""
    names = _READ_BY.get(agent, ()) if agent else sum(_READ_BY.values(), ())
    contents = [anchors.read_source(os.path.join(root, name)) or b"" for name in names]
    if agent not in _READ_BY or f"@{_SHARED}".encode() in b"".join(contents):
        contents.append(anchors.read_source(os.path.join(root, _SHARED)) or b"")
    lines = (
        line.strip()
        for each in contents
        for line in each.decode("utf-8-sig", "replace").splitlines()
    )
    return list(dict.fromkeys(line for line in lines if any(map(str.isalnum, line))))


def _ruled_out(text: str) -> set[str]:
    """The terms after its first negation."""
    words = dropwhile(
        lambda word: word not in _NEGATIONS, tokenizer.words(text, function_words=True)
    )
    return topic_terms(" ".join(words))


def _agree(line: str, text: str) -> bool:
    one, other = _ruled_out(line), _ruled_out(text)
    return not (one or other) or 2 * len(one & other) > len(one)


class Said:
    """Texts that a new line must not repeat."""

    def __init__(self, texts: list[str]) -> None:
        self._texts = [(topic_terms(text), text) for text in texts]

    def __contains__(self, line: str) -> bool:
        terms = topic_terms(line)
        return bool(terms) and any(
            len(terms & its) >= _SAID * len(terms) and _agree(line, text)
            for its, text in self._texts
        )
