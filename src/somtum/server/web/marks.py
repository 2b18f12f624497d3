"""Marking the words of a search, in the tree of elements that `markdown` makes."""

from typing import Any

from somtum.recall.highlights import Highlighter


def _in_text(text: str, highlighter: Highlighter) -> list[Any]:
    nodes: list[Any] = []
    done = 0
    for start, end in highlighter.spans(text):
        nodes += [text[done:start], {"tag": "mark", "children": [text[start:end]]}]
        done = end
    return [node for node in (*nodes, text[done:]) if node]


def marked(nodes: list[Any], highlighter: Highlighter) -> list[Any]:
    found: list[Any] = []
    for node in nodes:
        if isinstance(node, str):
            found += _in_text(node, highlighter)
        else:
            found.append({**node, "children": marked(node["children"], highlighter)})
    return found
