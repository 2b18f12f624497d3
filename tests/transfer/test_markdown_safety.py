import html
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from somtum.transfer import exporter

RENDERER = MarkdownIt().enable("table")
MARKUP = [
    "<script>alert(1)</script>",
    "fine\n\n# Forged\n\n**id:** B",
    "Forged\n===",
    "> - ## Forged",
    "one\n\n---\n\ntwo",
    "```\nnever closed",
    "<!-- hides the rest",
    "![pixel](http://example.test/x.png)",
    "| a | b |\n|---|---|\n| `x|<img src=x>` |",
    "`<img src=x>",
    "\\<img src=x>",
]


def record(text):
    fields = {"id": text, "title": text, "body": text, "files": [text, text], "tags": [text]}
    return {**fields, "kind": "other", "created_at": 0}


def exported(*texts):
    return "".join(exporter.formatter("markdown")(map(record, texts)))


def dividers_and_html(page):
    tokens = RENDERER.parse(page)
    tokens += [child for token in tokens for child in token.children or ()]
    kinds = ("heading_open", "hr", "html_block", "html_inline", "image")
    return [token.tag or token.type for token in tokens if token.type in kinds]


@pytest.mark.parametrize("text", MARKUP)
def test_an_export_shows_markup_as_text(text):
    page = exported(text, "next")
    assert dividers_and_html(page) == ["h1", "hr"] * 2
    assert text in html.unescape(RENDERER.render(page))


@given(st.lists(st.sampled_from([*"\n\n\r\t `#->=\\|*[]()!a", "    ", "```", "<b>", "1. ", "---"])))
def test_no_text_changes_the_outline_of_an_export(pieces):
    assert dividers_and_html(exported("".join(pieces), "next")) == ["h1", "hr"] * 2


def test_ordinary_markdown_is_exported_as_it_is():
    body = "Use `a < b`:\n\n- one\n- [two](https://example.test)\n\n```sh\n# a comment\n```"
    assert f"\n\n{body}\n\n---\n" in exported(body)


def test_the_index_shows_markup_as_text(user):
    user.run("import", "-", stdin=json.dumps([record(text) for text in MARKUP]))
    _notice, page = (user.folder / "index.md").read_text().split("\n", 1)
    assert dividers_and_html(page) == ["h1", "h2", "h3", "h2", "h2"]
    assert "&lt;script&gt;alert(1)" in RENDERER.render(page) and not re.search(r"<\w", page)
