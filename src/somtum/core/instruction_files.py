"""What the project's own instruction files already tell every conversation."""

from __future__ import annotations

import os

from somtum.core import anchors
from somtum.core.text import tokenizer
from somtum.core.text.stemmer import topic_terms

_NAMES = ("CLAUDE.md", "AGENTS.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
_SAID = 0.8
_NEGATIONS = frozenset(("not", "no", "never", "don", "dont", "avoid", "without"))


def lines_in(root: str) -> list[str]:
    contents = (anchors.read_source(os.path.join(root, name)) or b"" for name in _NAMES)
    lines = (
        line.strip()
        for each in contents
        for line in each.decode("utf-8-sig", "replace").splitlines()
    )
    return list(dict.fromkeys(line for line in lines if any(map(str.isalnum, line))))


def _is_negated(text: str) -> bool:
    return not _NEGATIONS.isdisjoint(tokenizer.words(text, function_words=True))


class Said:
    """Texts that a new line must not repeat."""

    def __init__(self, texts: list[str]) -> None:
        self._texts = [(topic_terms(text), text) for text in texts]

    def __contains__(self, line: str) -> bool:
        terms = topic_terms(line)
        return bool(terms) and any(
            len(terms & its) >= _SAID * len(terms) and _is_negated(line) == _is_negated(text)
            for its, text in self._texts
        )
