"""Paths and commands come through the dashboard's Markdown whole."""

import pytest

from somtum.server.web import markdown


def text_of(nodes):
    return "".join(
        node
        if isinstance(node, str)
        else "\n"
        if node["tag"] == "br"
        else text_of(node["children"])
        for node in nodes
    )


@pytest.mark.parametrize(
    "typed",
    [
        "shop/__init__.py and __main__ and _private_",
        "rm build/*.o dist/*.whl",
        "grep *foo* and src/**/*.py or tests/**/*.py",
        "ls **/a/** and 2**3**4 and ***x***",
        r"C:\Users\me\.config\_x and \\server\share and find . -exec rm {} \;",
        "make \\\nall",
        "cp ~~a~~ ~/b &amp; curl 'x?a=1&copy;=2' <me@example.com>",
        "app/[slug](group)/page.tsx and handlers[0](event)",
        "[core]: src/core",
        "# apt install jq",
        "> out.log",
        "+ added",
        "* * * * * backup.sh",
        "* 5 * * 1 backup.sh",
        "name\n---",
        "```rm -rf build",
        "| a | b |\n|---|---|\n| ls | wc | lost |",
    ],
)
def test_every_character_is_shown(typed):
    assert text_of(markdown.tree(typed)) == typed
    assert markdown.gist(typed) == " ".join(typed.split())


def test_a_fenced_block_is_left_alone():
    code = "Error: no such file\n* x\n"
    assert markdown.tree(f"```sh\n{code}```") == [{"tag": "pre", "children": [code]}]


def test_steps_keep_their_numbers():
    (steps,) = markdown.tree("3. build\n4. test\n7. ship")
    assert [item["value"] for item in steps["children"]] == [3, 4, 7]


def test_plain_markdown_is_still_formatted():
    source = "## Plan\n\n- **Use `uv`**, see [docs](https://example.com)\n\n| a |\n|---|\n| b |"
    heading, items, table = markdown.tree(source)
    inline = [node["tag"] for node in items["children"][0]["children"] if isinstance(node, dict)]
    assert (heading["tag"], inline, table["tag"]) == ("h2", ["strong", "a"], "table")
