"""The phrases that a search puts in quotes, and whether a text holds one."""

import re
from functools import lru_cache

_QUOTED = re.compile(r'["“]([^"“”]*)["”]')
# Of the scripts that put spaces between words.
_LETTER = r"[0-9a-z\u00c0-\u052f]"
# Markdown's marks are not seen where a text is shown, so nobody types them.
_MARKS = "[*`]*"


def quoted_in(words: str) -> list[str]:
    return [each for each in _QUOTED.findall(words) if each.strip()]


def unquoted(words: str) -> str:
    return _QUOTED.sub(r"\1", words)


@lru_cache(maxsize=16)
def _pattern(phrase: str) -> re.Pattern[str]:
    phrase = " ".join(phrase.split())
    alike = {" ": r"\s+", "'": "['’]", "’": "['’]"}
    body = _MARKS.join(alike.get(each) or re.escape(each) for each in phrase)
    start = f"(?<!{_LETTER})" if re.match(_LETTER, phrase[0]) else ""
    end = f"(?!{_LETTER})" if re.match(_LETTER, phrase[-1]) else ""
    return re.compile(start + body + end)


def is_in(phrase: str, text: str) -> bool:
    """As whole words in that order, whatever their case, line breaks and apostrophes."""
    return bool(phrase.strip() and _pattern(phrase.casefold()).search(text.casefold()))
