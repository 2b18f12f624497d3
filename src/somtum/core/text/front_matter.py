"""Reading a Markdown file's front matter leniently: real notes are often not valid YAML."""

import json
import re
from typing import Any

_BLOCK = re.compile(r"\s*---[ \t]*\n(.*?\n)?---[ \t]*(?:\n|$)", re.DOTALL)
_FIELD = re.compile(r"\s*([A-Za-z_]\w*):(?!//)(.*)")


def _value(typed: str) -> Any:
    typed = typed.strip()
    if typed[:1] in ('"', "[") or typed == "true":
        try:
            return json.loads(typed)
        except (ValueError, RecursionError):
            return typed.strip('"')
    return (
        typed[1:-1].replace("''", "'") if len(typed) > 1 and typed[0] == typed[-1] == "'" else typed
    )


def split_as_typed(content: str) -> tuple[dict[str, str], str] | None:
    """Each field's text, nested ones flattened, and what follows. None if there is no front matter."""
    if not (block := _BLOCK.match(content)):
        return None
    typed: dict[str, str] = {}
    name = ""
    for line in (block[1] or "").split("\n"):
        if found := _FIELD.fullmatch(line):
            name, value = found[1], found[2] or ""
            typed[name] = "" if value.strip() in (">", ">-", "|", "|-") else value
        elif name:
            typed[name] += " " + line.strip()
    return typed, content[block.end() :]


def split(content: str) -> tuple[dict[str, Any], str]:
    """The fields' values, and the body."""
    typed, body = split_as_typed(content) or ({}, content)
    return {name: _value(value) for name, value in typed.items()}, body.strip()
