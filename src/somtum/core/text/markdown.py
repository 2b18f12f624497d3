"""Putting stored text into a Markdown page, where it must not become HTML, an image or a heading.

Text with no such markup is left as it is. Renderers disagree about where a code span ends, so a tag
is not trusted even inside one.
"""

import re

from somtum.core.text import strings

# A tag, an image, a link that is not to the web, or the definition of a link.
_ACTIVE = re.compile(r"<[A-Za-z/!?]|!\[|\]\((?!https?://)|\]:")
# How the export starts each fact about a memory.
_FACT = re.compile(r"(?m)^\W*\*\*(?:id|kind|created|files|tags):\*\*")


def escaped(text: str) -> str:
    """One line, shown letter for letter."""
    line = re.sub(r"[\\`*_\[\]#]", r"\\\g<0>", strings.one_line(text))
    return line.replace("&", "&amp;").replace("<", "&lt;")


def inline(text: str) -> str:
    """For use after the start of a line."""
    line = strings.one_line(text)
    return escaped(line) if _ACTIVE.search(line) else line


def code_span(text: str) -> str:
    line = strings.one_line(text)
    return escaped(line) if "`" in line or _ACTIVE.search(line) else f"`{line}`"


def code_block(text: str) -> str:
    """Indented, so that no line of it can be taken for markup."""
    return "\n".join(f"    {line}" for line in strings.printable(text).splitlines())


def block(text: str) -> str:
    """Paragraphs, lists and code stay Markdown. With anything more, all of it is shown as code."""
    from markdown_it import MarkdownIt

    text = strings.printable(text)
    if _ACTIVE.search(text) or _FACT.search(text):
        return code_block(text)
    # The rule that is added here goes missing if the text leaves a fence open.
    tokens = MarkdownIt().disable("inline").parse(f"{text}\n\n---")
    dividers = [token for token in tokens if token.type in ("heading_open", "hr")]
    is_nested_too_deep = any(token.level > 10 for token in tokens)
    return text if dividers == tokens[-1:] and not is_nested_too_deep else code_block(text)
