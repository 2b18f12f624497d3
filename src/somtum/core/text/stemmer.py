"""Stems: for English from the Porter stemmer that SQLite ships, and by light rules for other scripts."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from somtum.core.text import tokenizer
from somtum.core.text.stopwords import is_common

if TYPE_CHECKING:
    import sqlite3
else:
    # The `sqlite3` package adds only date adapters, for which it imports `datetime`.
    import _sqlite3 as sqlite3

_MOST_KEPT = 30_000
_known: dict[str, str] = {}
# Making a stemmer costs more than using it. A thread takes one from here while it works.
_idle: list[sqlite3.Connection] = []


def _new_stemmer() -> sqlite3.Connection:
    db = sqlite3.connect(":memory:", check_same_thread=False)
    db.execute(
        "CREATE VIRTUAL TABLE words USING fts5"
        " (text, tokenize = 'porter ascii', content = '', columnsize = 0)"
    )
    db.execute("CREATE VIRTUAL TABLE stems USING fts5vocab (words, instance)")
    return db


def _porter_stems(words: list[str]) -> dict[str, str]:
    try:
        db = _idle.pop()
    except IndexError:
        db = _new_stemmer()
    db.execute("INSERT INTO words (rowid, text) VALUES (1, ?)", (" ".join(words),))
    found = {words[at]: stem for at, stem in db.execute("SELECT offset, term FROM stems")}
    db.rollback()
    _idle.append(db)
    return found


def shared_start(stem: str) -> str:
    """What every word with this stem begins with. Stemming rewrites at most its last two letters."""
    return stem[: max(len(stem) - 2, 2)] if stem.isascii() else stem[:2]


def stems(words: Iterable[str]) -> dict[str, str]:
    """Each word's stem. A word that no rule fits is its own."""
    found = {word: _known.get(word, word) for word in words}
    if others := [word for word in found if not word.isascii()]:
        from somtum.core.text.affixes import without_ending

        found.update((word, without_ending(word)) for word in others)
    new = [word for word in found if word not in _known and word.isascii() and word.isalpha()]
    if new:
        learnt = _porter_stems(new)
        if len(_known) > _MOST_KEPT:
            _known.clear()
        _known.update(learnt)
        found.update(learnt)
    return found


def topic_terms(text: str) -> set[str]:
    """The stems of the words that say what a text is about."""
    return set(stems(tokenizer.topic_words(text)).values())


def rare_terms(text: str) -> set[str]:
    """Those of them that are not frequent in any prose about software."""
    return set(stems(word for word in tokenizer.topic_words(text) if not is_common(word)).values())
