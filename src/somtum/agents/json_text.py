"""Editing JSON as text, so that comments and layout stay. Adding and then removing restores it."""

import json
import re
from typing import Any, NamedTuple

_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\]|\\.)*"|//[^\r\n]*|/\*.*?\*/', re.DOTALL)
_SIGNIFICANT = re.compile(r"[^\s,:\ufeff]")
_DECODER = json.JSONDecoder()
_GONE = object()


def without_comments(text: str) -> str:
    """Comments become spaces, so every position stays."""
    return _STRING_OR_COMMENT.sub(
        lambda found: found[0] if found[0][0] == '"' else re.sub(r"\S", " ", found[0]), text
    )


def edited(text: str, values: dict[str, Any]) -> str:
    """`text`, which holds a JSON object, changed as little as it takes to hold `values`."""
    editor = _Editor(text)
    start = editor.next_token(0)
    old, end = _DECODER.raw_decode(editor.plain, start)
    return text[:start] + editor.value(start, end, old, values, "") + text[end:]


class _Member(NamedTuple):
    key: str
    value: Any
    start: int
    value_start: int
    end: int


def _outcome(members: list[_Member], new: Any) -> tuple[list[Any], list[tuple[str | None, Any]]]:
    """What each member becomes, and the keys and values that are added after them."""
    if isinstance(new, dict):
        known = {member.key for member in members}
        added: list[tuple[str | None, Any]] = [each for each in new.items() if each[0] not in known]
        return [new.get(member.key, _GONE) for member in members], added
    if len(members) == len(new):
        return new, []
    rest = list(new)
    becomes = [rest.pop(0) if rest[:1] == [member.value] else _GONE for member in members]
    return becomes, [(None, value) for value in rest]


class _Editor:
    def __init__(self, text: str) -> None:
        self.text, self.plain = text, without_comments(text)
        indent = re.search(r'\n([ \t]+)"', text)
        self.step = indent[1] if indent else "  "
        self.newline = "\r\n" if "\r\n" in text else "\n"

    def next_token(self, position: int) -> int:
        found = _SIGNIFICANT.search(self.plain, position)
        return found.start() if found else len(self.plain)

    def _members(self, start: int) -> list[_Member]:
        members, at = [], self.next_token(start + 1)
        while self.plain[at] not in "]}":
            key, value_start = "", at
            if self.plain[start] == "{":
                key, key_end = _DECODER.raw_decode(self.plain, at)
                value_start = self.next_token(key_end)
            value, end = _DECODER.raw_decode(self.plain, value_start)
            members.append(_Member(key, value, at, value_start, end))
            at = self.next_token(end)
        return members

    def _written(self, value: Any, indent: str) -> str:
        text = json.dumps(value, indent=self.step, ensure_ascii=False)
        # JavaScript can leave half of a surrogate pair in a string, which only an escape can hold.
        text = text.encode("utf-8", "backslashreplace").decode()
        return text.replace("\n", self.newline + indent)

    def value(self, start: int, end: int, old: Any, new: Any, indent: str) -> str:
        if old == new:
            return self.text[start:end]
        if type(old) is type(new) and isinstance(old, dict | list):
            return self.text[start] + self._inside(start, end, new, indent) + self.text[end - 1]
        return self._written(new, indent)

    def _inside(self, start: int, end: int, new: Any, indent: str) -> str:
        members, inner = self._members(start), indent + self.step
        becomes, added = _outcome(members, new)
        # `gap` is the space and comments since the last member that stays, without commas.
        kept: list[str] = []
        gap, at = "", start + 1
        for member, value in zip(members, becomes, strict=True):
            before, after = self._around_comma(at, member.start)
            at = member.end
            if value is _GONE:
                gap = _joined(gap, before + after).rstrip()
                continue
            key = self.text[member.start : member.value_start]
            text = key + self.value(member.value_start, member.end, member.value, value, inner)
            if kept:
                kept[-1] += before
            kept.append(_joined(gap, after if kept else before + after) + text)
            gap = ""
        tail = _joined(gap, self.text[at : end - 1])
        comments, space = tail.rstrip(), tail[len(tail.rstrip()) :]
        for name, value in added:
            key = "" if name is None else self._written(name, "") + ": "
            kept.append(comments + self.newline + inner + key + self._written(value, inner))
            comments = ""
        if not members:
            space += self.newline + indent
        elif not kept and not (comments and space.count("\n") < 2):
            space = re.sub(r"\r?\n[ \t]*\Z", "", space)
        return ",".join(kept) + comments + space

    def _around_comma(self, start: int, end: int) -> tuple[str, str]:
        comma = self.plain.find(",", start, end)
        if comma < 0:
            return "", self.text[start:end]
        return self.text[start:comma], self.text[comma + 1 : end]


def _joined(comments: str, following: str) -> str:
    """What follows a line comment must not become part of it."""
    swallows = "//" in comments.rpartition("\n")[2] and not re.match(r"[ \t]*[\r\n]", following)
    return comments + ("\n" if swallows else "") + following
