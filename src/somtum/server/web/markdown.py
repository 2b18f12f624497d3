"""Markdown as a tree of plain elements, which the page builds without ever parsing markup.

Memories are full of paths and commands that were never meant as Markdown. So only the syntax
that cannot be mistaken for them is read, and the rest is shown as it was typed.
"""

import re
from typing import Any

from markdown_it import MarkdownIt, rules_block
from markdown_it.parser_block import RuleFuncBlockType
from markdown_it.rules_block import StateBlock
from markdown_it.tree import SyntaxTreeNode

from somtum.core.text import strings
from somtum.recall.highlights import Highlighter

# The parts of a captured memory, each of which gets a paragraph. A fenced block is passed over.
_FENCE_OR_PART = re.compile(
    r"(?ms)^ *(?P<fence>```+|~~~+)[^`\n]*$.*?(?:^ *(?P=fence)|\Z)"
    r"|^(?P<part>(?:Asked|Then|Failed|Error|Cause|Outcome|Answer|Worked):) "
)
# Not "+", which starts a line of a diff, nor a line with more lone stars, as in a crontab.
_LIST_ITEM = re.compile(r"\d|-(?! +[-+*](?: |$))|\*(?!.*(?:\s\*(?:\s|/|$)))")
# One "#" is a comment or a shell's prompt.
_HEADING = re.compile(r"##(?!.*\s#+\s*$)")
_FENCE = re.compile(r"(?:```+|~~~+) *[\w+#-]*\s*$")
# Stars beside these belong to a glob or a formula.
_BEFORE_STARS = re.compile(r"[A-Za-z0-9/\\*._=-]\Z")
_AFTER_STARS = re.compile(r"[A-Za-z0-9/\\*_]|\.\w")


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:  # noqa: N802
        return url.startswith(("https://", "http://"))


def _only_where(pattern: re.Pattern[str], rule: RuleFuncBlockType) -> RuleFuncBlockType:
    def limited(state: StateBlock, start: int, end: int, silent: bool) -> bool:
        line = state.src[state.bMarks[start] + state.tShift[start] : state.eMarks[start]]
        return bool(pattern.match(line)) and rule(state, start, end, silent)

    return limited


def _parser() -> MarkdownIt:
    parser = _Parser("js-default").disable(
        "image escape entity strikethrough autolink reference blockquote hr lheading".split()
    )
    for name, pattern, rule in (
        ("list", _LIST_ITEM, rules_block.list_block),
        ("heading", _HEADING, rules_block.heading),
        ("fence", _FENCE, rules_block.fence),
    ):
        may_end = ["paragraph", "blockquote", *(["list"] if name == "fence" else [])]
        parser.block.ruler.at(name, _only_where(pattern, rule), {"alt": may_end})
    return parser


_PARSER = _parser()


def _text_of(node: SyntaxTreeNode | None) -> str:
    if node is not None and node.type in ("em", "strong"):
        return node.markup
    return node.content if node is not None and node.type == "text" else ""


def _is_bold(node: SyntaxTreeNode) -> bool:
    return node.markup == "**" and not (
        (node.parent and node.parent.type in ("em", "strong"))
        or _BEFORE_STARS.search(_text_of(node.previous_sibling)[-1:])
        or _AFTER_STARS.match(_text_of(node.next_sibling))
        or _text_of(node.children[0]).startswith(("/", "\\", ".", "*"))
        or _text_of(node.children[-1]).endswith(("/", "\\", "*"))
    )


def _is_plain_table(rows: list[str]) -> bool:
    """A pipe inside a cell would cut its row short."""
    return len({row.strip().strip("|").count("|") for row in rows}) == 1 and not any(
        "\\|" in row for row in rows
    )


def _element(node: SyntaxTreeNode, lines: list[str]) -> dict[str, Any]:
    if node.type in ("fence", "code_block"):
        return {"tag": "pre", "children": [node.content]}
    if node.type == "code_inline":
        return {"tag": "code", "children": [node.content]}
    if node.type == "table" and node.map and not _is_plain_table(rows := lines[slice(*node.map)]):
        return {"tag": "pre", "children": ["\n".join(rows)]}
    element: dict[str, Any] = {"tag": node.tag, "children": _nodes(node, lines)}
    if node.type == "link":
        element["href"] = node.attrs.get("href")
    elif node.type == "ordered_list":
        element["start"] = node.attrs.get("start", 1)
    elif node.type == "list_item" and node.info:
        element["value"] = int(node.info)
    return element


def _nodes(parent: SyntaxTreeNode, lines: list[str]) -> list[Any]:
    found: list[Any] = []
    for node in parent.children:
        if node.type == "text":
            found.append(node.content)
        elif node.type == "inline" or node.hidden:
            found += _nodes(node, lines)
        elif node.type in ("em", "strong") and not _is_bold(node):
            found += [node.markup, *_nodes(node, lines), node.markup]
        else:
            found.append(_element(node, lines))
    return found


def tree(source: str) -> list[Any]:
    source = _FENCE_OR_PART.sub(
        lambda found: f"\n**{found['part']}** " if found["part"] else found[0], source
    )
    return _nodes(SyntaxTreeNode(_PARSER.parse(source)), re.split(r"\r\n?|\n", source))


def inline(nodes: list[Any]) -> list[Any]:
    """A tree as one run of text, in which only bold and code stay."""
    found: list[Any] = []
    for node in nodes:
        if isinstance(node, str):
            found.append(re.sub(r"\s+", " ", node))
        elif node["tag"] in ("strong", "code", "pre"):
            tag = "strong" if node["tag"] == "strong" else "code"
            found.append({"tag": tag, "children": inline(node["children"])})
        else:
            gap = {"a": "", "li": " · ", "td": " · ", "th": " · "}.get(node["tag"], " ")
            found += [gap if found else gap and " ", *inline(node["children"])]
    return found


def _marked_text(text: str, highlighter: Highlighter) -> list[Any]:
    nodes: list[Any] = []
    done = 0
    for start, end in highlighter.spans(text):
        nodes += [text[done:start], {"tag": "mark", "children": [text[start:end]]}]
        done = end
    return [node for node in (*nodes, text[done:]) if node]


def marked(nodes: list[Any], highlighter: Highlighter) -> list[Any]:
    """A tree with the words of a search marked."""
    found: list[Any] = []
    for node in nodes:
        if isinstance(node, str):
            found += _marked_text(node, highlighter)
        else:
            found.append({**node, "children": marked(node["children"], highlighter)})
    return found


def _text(nodes: list[Any]) -> str:
    return "".join(each if isinstance(each, str) else _text(each["children"]) for each in nodes)


def plain(source: str) -> str:
    return strings.one_line(_text(inline(tree(source))))


def gist(body: str) -> str:
    """Of a captured memory, what came of it, since its title often gives the ask."""
    result = re.search(r"(?m)^(?:Outcome|Answer): ", body)
    return strings.shorten(plain(body[result.end() if result else 0 :][:600]), 150)
