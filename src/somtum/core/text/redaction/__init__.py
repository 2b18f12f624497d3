"""Taking secrets and `<private>` passages out of text before it is stored or sent.

Each rule finds spans in the same text, and their union is replaced, so no rule can hide a secret's
context from another. Every pattern looks a bounded way ahead or never gives back what it took, so
the time is linear. A pattern is compiled when a text first holds its cue, since a hook redacts too.
"""

import re
from collections.abc import Iterable, Sequence

from somtum.core.text.redaction import mentions, names, places, shapes
from somtum.core.text.redaction.private import private_parts, without_private
from somtum.core.text.redaction.values import MARK, Span
from somtum.core.text.strings import well_formed

__all__ = [
    "MARK",
    "Redactor",
    "compile_pattern",
    "passwords_in",
    "private_parts",
    "without_password",
    "without_private",
]

_MOST_PASSES = 3
_CUES = frozenset([*names.CUES, *places.CUED, *mentions.CUES])
_URL_PASSWORD = r"://[^:/@]*:(.+)@|password=([^&]+)"


def passwords_in(url: str) -> list[str]:
    return [each for found in re.findall(_URL_PASSWORD, url) for each in found if each]


def without_password(url: str) -> str:
    # Git hosts take a token in the user's place.
    url = re.sub(r"(https?://)[^:/@]+@", r"\1***@", url)
    return re.sub(
        _URL_PASSWORD,
        lambda found: found[0].replace(f":{found[1]}@", ":***@") if found[1] else "password=***",
        url,
    )


def compile_pattern(pattern: str) -> re.Pattern[str]:
    """A user's own pattern. The original Somtum took JavaScript's spelling of named groups."""
    return re.compile(re.sub(r"\(\?<(?=[A-Za-z_])", "(?P<", pattern), re.IGNORECASE)


def _hidden(text: str, spans: Iterable[Span]) -> str:
    parts: list[str] = []
    done = 0
    for start, end in sorted(spans):
        if start > done or not parts:
            parts += text[done:start], MARK
        done = max(done, end)
    return "".join(parts) + text[done:]


def _own_mark(found: re.Match[str]) -> str:
    """A user's pattern may match nothing at all, or a part of the mark."""
    around = found.string[max(found.end() - len(MARK), 0) : found.start() + len(MARK)]
    return found[0] if not found[0] or MARK in around else MARK


class Redactor:
    """The built-in rules, which no setting turns off, and then the user's own patterns."""

    def __init__(self, patterns: Sequence[str] = ()) -> None:
        self.own = [compile_pattern(pattern) for pattern in patterns]

    def __call__(self, text: str) -> str:
        text = well_formed(text)
        # Taking something out can bring a name and a value together. Text that is stored must be
        # what a later pass would leave alone.
        for _ in range(_MOST_PASSES):
            before, text = text, self._once(text)
            if text == before:
                break
        return text

    def _once(self, text: str) -> str:
        text = without_private(text)
        # The one letter that grows when lowered would shift every position after it.
        lower = text.replace("İ", "I").lower()
        spans = list(shapes.find(text))
        if cues := set(filter(lower.__contains__, _CUES)):
            spans += [
                *names.find(text, lower, cues),
                *places.find(text, cues),
                *mentions.find(text, lower, cues),
            ]
        if spans:
            text = _hidden(text, spans)
        for pattern in self.own:
            text = pattern.sub(_own_mark, text)
        return text
