"""Measuring, shortening and disarming text."""

import re
from collections.abc import Iterable

# Control characters drive terminals, and bidirectional overrides disguise text.
_UNPRINTABLE = dict.fromkeys(
    [*range(9), *range(11, 32), *range(127, 160), *range(0x202A, 0x202F), *range(0x2066, 0x206A)]
)


def units(text: str) -> int:
    """Length in UTF-16 code units, which is how the client and the original Somtum count."""
    if text.isascii() or max(text) <= "\uffff":
        return len(text)
    return len(text.encode("utf-16-le", "replace")) // 2


def well_formed(text: str) -> str:
    """Without lone surrogates, which JSON, arguments and file names can hold but SQLite cannot."""
    if text.isascii():
        return text
    try:
        # In a locale that is not UTF-8, this is how an argument's UTF-8 bytes arrive.
        return text.encode("utf-8", "surrogateescape").decode()
    except UnicodeError:
        return text.encode("utf-8", "replace").decode()


def printable(text: str) -> str:
    if text.isprintable() or text.replace("\n", "").replace("\t", "").isprintable():
        return text
    if "\x1b" in text:
        text = re.sub(r"\x1b\[[0-?]{0,40}[ -/]{0,4}[@-~]", "", text)
    return well_formed(text.translate(_UNPRINTABLE))


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def shorten(text: str, limit: int) -> str:
    """At most `limit` units, ending after a sentence if one ends late enough, else a word."""
    if units(text) <= limit:
        return text
    head = text[: max(limit - 1, 0)]
    while head and (excess := units(head) - limit + 1) > 0:
        head = head[: -(excess + 1) // 2]
    end = max(head.rfind(mark) for mark in (". ", "? ", "! ", "\n", "。", "？"))
    if end >= len(head) * 0.55:
        return head[: end + 1].rstrip()
    space = head.rfind(" ")
    return (head[:space] if space >= len(head) * 0.6 else head).rstrip(" ,;:-—(") + "…"


def estimate_tokens(text: str) -> int:
    """About four ASCII characters to a token, and one for each other character."""
    plain = len(text.encode("ascii", "ignore"))
    return (plain + 3) // 4 + len(text) - plain


def ago(milliseconds: int) -> str:
    minutes = milliseconds / 60_000
    if minutes < 60:
        return f"{max(round(minutes), 1)} min ago"
    if minutes < 48 * 60:
        return f"{round(minutes / 60)} h ago"
    return f"{round(minutes / 1440)} days ago"


def count(number: int, one: str = "memory", many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one.replace('ory', 'orie') + 's'}"


def distinct(items: Iterable[str]) -> list[str]:
    return [item for item in dict.fromkeys(items) if item]


def as_json(value: object, indent: int | None = None) -> str:
    """Readable in any script, with nothing raw that drives a terminal or ends a line."""
    import json

    separators = (",", ": " if indent else ":")
    dumped = json.dumps(value, ensure_ascii=False, indent=indent, separators=separators)
    return re.sub(
        "[\x7f-\x9f\u2028\u2029\ud800-\udfff]", lambda found: f"\\u{ord(found[0]):04x}", dumped
    )
