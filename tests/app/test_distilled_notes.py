"""A distilled note and the plain memory of its turn."""

import json

import pytest
from capture.test_distillation import as_text, connect, notes_for, talk_of
from support.real_client import MockApi


@pytest.mark.parametrize("superseded", [False, True])
@pytest.mark.parametrize("which", ["First", "Second"])
def test_any_note_of_a_turn_takes_the_plain_memory_along(user, which, superseded):
    def two_notes(body):
        (note,) = notes_for(body)
        return json.dumps(
            {"observations": [note | {"title": name} for name in ("First", "Second")]}
        )

    with MockApi([two_notes]) as api:
        connect(user, api)
        user.end_turn(talk_of(user, 1), "SessionEnd")
    note = next(each["id"] for each in user.json("list") if each["title"] == which)
    if superseded:
        user.run("supersede", note, user.remember("A later word"))
    user.run("purge", note)
    assert user.holders_of("flagtalk0") == []
    assert len(user.titles()) == 1 + superseded


def test_a_note_keeps_its_plain_memorys_tags_and_is_no_correction(user):
    with MockApi([as_text]) as api:
        connect(user, api)
        user.run("capture", talk_of(user, 1).path)
        user.sql("""UPDATE observations SET tags = '["dead-end"]'""")
        user.run("distill", "-y")
    (note,) = user.json("list")
    assert note["title"].startswith("Sharp") and note["tags"] == ["dead-end"]
    assert "label" not in user.json("search", "--journal", "feature0")[0]
    user.run("supersede", note["id"], new := user.remember("A later word"))
    assert user.json("search", "--journal", "feature0")[0]["label"] == f"superseded by {new}"
