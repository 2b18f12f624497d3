"""Cutting what was said into passages of a few hundred characters, at natural breaks."""

import re
from collections.abc import Iterator
from itertools import groupby

from somtum.core.records.journal import LONGEST_PASSAGE as LONGEST
from somtum.core.records.redacted_turn import RedactedMessage, RedactedTurn
from somtum.core.text import error_lines, pastes, strings

# A passage shorter than this is not ended by a heading.
_SHORTEST = 120
_CODE_LINES, _CODE_CHARACTERS = 8, 320
_PASTE_LINES = 8
_PROMPT_HEAD, _PROMPT_TAIL = 4_500, 1_500
_FENCE = re.compile(r"\s*(```+|~~~+)[^`]*$")
_HEADING = re.compile(r"#{1,6} |\*\*[^*]{1,80}\*\*:?$")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])")
_DRAWING = re.compile(r"[\u2500-\u259f]")


def _shortened_code(lines: list[str]) -> str:
    """A code block may be a whole file, so only its start is kept."""
    content = [line.rstrip() for line in lines if line.strip()]
    if sum(bool(_DRAWING.search(line)) for line in content) > len(content) / 2:
        content = [
            words for line in content if (words := " ".join(_DRAWING.sub(" ", line).split()))
        ]
    kept = "\n".join(content[:_CODE_LINES])
    if len(kept) > _CODE_CHARACTERS:
        kept = kept[:_CODE_CHARACTERS].rpartition("\n")[0] or strings.shorten(
            kept, _CODE_CHARACTERS
        )
    more = "\n…" if kept.count("\n") + 1 < len(content) else ""
    return f"```\n{kept}{more}\n```" if kept else ""


def _blocks(text: str) -> Iterator[str]:
    """Paragraphs, lists and shortened code blocks."""
    lines: list[str] = []
    fence = ""
    for line in text.split("\n"):
        marker = _FENCE.match(line) if "```" in line or "~~~" in line else None
        if fence:
            if marker and marker[1].startswith(fence):
                yield _shortened_code(lines)
                lines, fence = [], ""
            else:
                lines.append(line)
        elif marker or not line.strip("-*_ \t"):
            yield "\n".join(lines)
            lines, fence = [], marker[1] if marker else ""
        else:
            if line.startswith("#"):
                yield "\n".join(lines)
                lines = []
            lines.append(line.rstrip())
    yield _shortened_code(lines) if fence else "\n".join(lines)


def _pieces(block: str) -> Iterator[tuple[str, str]]:
    """Parts that each fit in a passage, with what separates each from the one before."""
    if len(block) <= LONGEST:
        yield "\n\n", block
        return
    separator = "\n\n"
    for line in block.split("\n"):
        for sentence in filter(None, _SENTENCE_END.split(line)) if len(line) > LONGEST else [line]:
            while len(sentence) > LONGEST:
                end = sentence.rfind(" ", LONGEST // 2, LONGEST) + 1 or LONGEST
                yield separator, sentence[:end].rstrip()
                separator, sentence = " ", sentence[end:]
            yield separator, sentence
            separator = " "
        separator = "\n"


def _only_introduces(passage: str) -> bool:
    last_line = passage.rpartition("\n")[2]
    return len(passage) < _SHORTEST and (last_line.endswith(":") or bool(_HEADING.match(last_line)))


def split(text: str) -> list[str]:
    text = strings.printable(text).strip()
    if len(text) <= LONGEST and "```" not in text:
        return [text] if text else []
    passages = [""]
    for block in filter(None, _blocks(text)):
        for separator, piece in _pieces(block):
            current = passages[-1]
            starts_section = len(current) >= _SHORTEST and piece.startswith("#")
            fits = len(current) + len(separator) + len(piece) <= LONGEST and not starts_section
            if not current or fits or _only_introduces(current):
                passages[-1] = current + separator + piece if current else piece
                continue
            # A heading or a list's introduction belongs with what follows it.
            head, _, last = current.rpartition("\n\n")
            if head and _only_introduces(last):
                passages[-1:] = [head, last + separator + piece]
            else:
                passages.append(piece)
    return [passage for passage in passages if passage.strip()]


def without_pastes(prompt: str) -> str:
    """Of a pasted log, its first lines, its errors and its last line. A very long prompt loses its middle."""
    lines = list(filter(str.strip, prompt.split("\n")))
    if len(lines) > _PASTE_LINES and "```" not in prompt:
        kept: list[str] = []
        for typed, run in groupby(lines, key=pastes.is_typed):
            part = list(run)
            if not typed and len(part) > _PASTE_LINES:
                errors = error_lines.error_lines("\n".join(part[2:-1]))
                part = [
                    strings.shorten(" ".join(line.split()), 200)
                    for line in (*part[:2], "…", *errors, part[-1])
                ]
            kept += part
        prompt = "\n".join(kept) if len(kept) < len(lines) else prompt
    if len(prompt) > _PROMPT_HEAD + _PROMPT_TAIL:
        return f"{strings.shorten(prompt, _PROMPT_HEAD)}\n…\n{prompt[-_PROMPT_TAIL:].partition(' ')[2]}"
    return prompt


def pieces(turn: RedactedTurn) -> Iterator[tuple[RedactedMessage, str]]:
    """The text of each of a turn's passages, with the message that it was cut from."""
    seen = set()
    for message in turn.messages:
        text = without_pastes(message.text) if message.kind == "prompt" else message.text
        for piece in split(text):
            # A command that is run ten times, or a plan that is shown twice, is kept once.
            if (message.kind, piece) not in seen and any(map(str.isalnum, piece)):
                seen.add((message.kind, piece))
                yield message, piece
