"""Edits that cross, derived titles and the history, at each interface but the page."""

import shlex
import sys

import pytest
from support.user import SOMTUM

import somtum


def sed(old, new):
    return {"EDITOR": f"sed -i.bak {shlex.quote(f's/{old}/{new}/')}"}


def editor_during(user, memory_id, mine, theirs):
    """An editor that makes `mine`, while a whole other `somtum edit` makes `theirs`."""
    script = user.home / "editor.py"
    script.write_text(
        "import os, pathlib, subprocess, sys\n"
        "file = pathlib.Path(sys.argv[1])\n"
        "text = file.read_text()\n"
        f"subprocess.run([{str(SOMTUM)!r}, 'edit', {memory_id!r}], env=os.environ | {sed(*theirs)!r}, check=True)\n"
        f"file.write_text(text.replace(*{mine!r}))\n"
    )
    return {"EDITOR": f"{sys.executable} {script}"}


def test_edits_to_different_fields_merge(library):
    read = library.remember("Carts live in Redis", tags=["old", "kept"])
    library.edit(read, text="Carts live in Valkey", tags=["kept", "theirs"])
    merged = library.edit(read, text=read.body, kind="decision", tags=[*read.tags, "mine"])
    assert (merged.title, merged.body) == ("Carts live in Valkey",) * 2
    assert (merged.kind, merged.tags) == ("decision", ["kept", "theirs", "mine"])
    assert library.edit(read, title="Cart storage").body == "Carts live in Valkey"


def test_edits_to_one_field_conflict_unless_they_agree(user, library):
    read = library.remember("Carts live in Redis")
    library.edit(read, text="Carts live in Valkey")
    with pytest.raises(somtum.SomtumError, match="the text of"):
        library.edit(read, text="Carts live in Postgres", tags=["lost"])
    assert library.edit(read, text="Carts live in Valkey").tags == []


@pytest.mark.e2e
@pytest.mark.processes
def test_an_open_editor_keeps_what_was_saved_meanwhile(user):
    memory_id = user.remember("Carts live in Redis")
    both = editor_during(user, memory_id, ("tags:", "tags: cart"), ("Redis", "Valkey"))
    user.run("edit", memory_id, env=both)
    shown = user.json("show", memory_id)
    assert (shown["body"], shown["tags"]) == ("Carts live in Valkey", ["cart"])
    assert list((user.folder / "drafts").iterdir()) == []


@pytest.mark.e2e
@pytest.mark.processes
def test_an_open_editor_shows_both_sides_of_a_conflict(user):
    memory_id = user.remember("Carts live in Redis", "--title", "Carts")
    both = editor_during(user, memory_id, ("Redis", "Postgres"), ("Redis", "Valkey"))
    assert "Not saved" in user.run("edit", memory_id, env=both, status=1).stderr
    (draft,) = user.folder.glob("drafts/*/memory.md")
    assert "Postgres\n=======\nCarts live in Valkey" in draft.read_text()
    assert "Choose" in user.run("edit", memory_id, env={"EDITOR": "true"}, status=1).stderr
    assert user.json("show", memory_id)["body"] == "Carts live in Valkey"
    user.run("edit", memory_id, env={"EDITOR": "sed -i.bak -e /^<<<</d -e /^====/,$d"})
    assert user.json("show", memory_id)["body"] == "Carts live in Postgres"


def test_a_kept_draft_does_not_undo_a_later_edit(user, library):
    memory = library.remember("Carts live in Redis")
    user.run("edit", memory.id, env=sed("kind: other", "kind: musing"), status=1)
    library.edit(memory, text="Carts live in Valkey")
    user.run("edit", memory.id, env=sed("musing", "decision"))
    shown = user.json("show", memory.id)
    assert (shown["title"], shown["kind"]) == ("Carts live in Valkey", "decision")


def test_the_update_tool_merges_from_the_version_that_was_read(user, library):
    memory = library.remember("Carts live in Redis")
    (read,) = user.use("get", ids=[memory.id])["observations"]
    library.edit(memory, text="Carts live in Valkey")
    stale = {"id": memory.id, "version": read["version"]}
    refused = user.use("update", **stale, body="Carts live in Postgres")
    assert (refused["ok"], refused["fields"]) == (False, ["body"])
    assert user.use("update", **stale, body=memory.body, tags=["cart"])["ok"]
    assert user.titles("list", "--tag", "cart") == ["Carts live in Valkey"]
    assert user.use("update", id=memory.id, body="In Postgres")["error"] == "conflict"


@pytest.mark.parametrize(
    ("title", "body", "expected"),
    [
        (None, "Port 80", "Port 443"),
        (None, "Port 80\nAs agreed.", "Port 443"),
        ("Port 80", "Port 80.", "Port 443."),
        ("Ports", "Port 80", "Ports"),
        ("Port", "Port 80", "Port"),
    ],
)
def test_only_a_derived_title_follows_the_text(user, library, title, body, expected):
    memory = library.remember(body, title=title)
    user.run("edit", memory.id, env=sed("^Port 80", "Port 443"))
    assert user.titles() == [expected]


def test_a_long_title_is_kept_in_the_text_and_each_interface_says_so(user, library):
    title = " ".join(["word"] * 20) + " end"
    assert "shortened" in user.run("remember", "Text", "--title", title).stderr
    memory = library.remember("Other", title="Short")
    assert "shortened" in user.run("edit", memory.id, env=sed("Short", title)).stderr
    assert "shortened" in user.use("remember", title=title, body="Third")["note"]
    with pytest.warns(UserWarning, match="shortened"):
        library.remember("Fourth", title=title)
    bodies = [user.json("show", each["id"])["body"] for each in user.json("list")]
    assert [body.startswith(title) for body in bodies] == [True] * 4


def test_history_has_each_step_in_order_with_its_tags_and_files(user, library):
    memory = library.remember("A")
    for text in "BAC":
        memory = library.edit(memory, text=text)
    library.edit(memory, tags=["cart"], files=["cart.py"])
    versions = user.json("history", memory.id)
    assert [each["body"] for each in versions] == list("ABAC")
    assert "files added: cart.py; tags added: cart" in user.run("history", memory.id).stdout
    user.run("history", memory.id, "--restore", 2)
    assert [each["body"] for each in user.json("history", memory.id)] == list("ABACC")
    assert user.titles() == ["B"]
