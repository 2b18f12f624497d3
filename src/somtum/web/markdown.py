"""Markdown as a tree of plain elements, which the page builds without ever parsing markup."""

from typing import Any

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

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
    return _nodes(SyntaxTreeNode(_PARSER.parse(source)))
