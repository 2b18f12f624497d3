"""Markdown as a tree of plain elements, which the page builds without ever parsing markup."""

import re
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from somtum.core.text import strings

# The parts of a captured memory, each of which gets a paragraph.
_PART = re.compile(r"(?m)^((?:Asked|Then|Failed|Error|Cause|Outcome|Answer|Worked):) ")
_PARSER = MarkdownIt("js-default").disable("image")


def _nodes(parent: SyntaxTreeNode) -> list[Any]:
    found: list[Any] = []
    for node in parent.children:
        if node.type == "text":
            found.append(node.content)
        elif node.type == "inline" or node.hidden:
            found += _nodes(node)
        else:
            is_block_of_code = node.type in ("fence", "code_block")
            element = {"tag": "pre" if is_block_of_code else node.tag}
            address = str(node.attrs.get("href", ""))
            link = {"href": address} if address.startswith(("https://", "http://")) else {}
            found.append(
                {
                    **element,
                    **link,
                    "children": [node.content] if node.tag == "code" else _nodes(node),
                }
            )
    return found


def tree(source: str) -> list[Any]:
    return _nodes(SyntaxTreeNode(_PARSER.parse(_PART.sub(r"\n**\1** ", source))))


def gist(body: str) -> str:
    """Of a captured memory, what came of it, since its title often gives the ask."""
    result = re.search(r"(?m)^(?:Outcome|Answer): ", body)
    return strings.shorten(
        strings.one_line(body[result.end() if result else 0 :][:600].replace("`", "")), 150
    )
