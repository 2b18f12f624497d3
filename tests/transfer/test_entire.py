"""Importing the conversations that a team keeps in its repository."""

import json

import pytest
from support.conversation import Conversation


@pytest.fixture
def team(user, tmp_path):
    user.commit("Start")
    user.git("checkout", "-q", "--orphan", "entire/checkpoints/v1")
    talk = Conversation(tmp_path / "talk.jsonl", "/Users/ann/shop")
    steps = (
        talk.fix_vat,
        lambda: talk.ask("Never use floats for money.").todos(Ship="pending").say("Noted."),
    )
    for number, step in enumerate(steps):
        first, _, rest = step().path.read_text().partition("\n")
        user.write(f"ab/{number}/0/full.jsonl", first)
        user.write(f"ab/{number}/0/full.jsonl.001", rest)
        user.write(f"ab/{number}/0/metadata.json", json.dumps({"session_id": talk.session}))
    user.git("add", "-A")
    user.git("-c", "user.name=Ann", "commit", "-qm", "Checkpoint: ab")
    user.git("checkout", "-q", "main")


def test_a_newcomer_gets_the_teams_past_as_other_peoples(user, team):
    assert "somtum import --from entire" in user.run("init", "--yes").stdout
    assert user.json("import", "--from", "entire", "--dry-run")["imported"] == 0
    assert user.json("import", "--from", "entire")["conversations"] == 1
    assert user.json("import", "--from", "entire")["conversations"] == 0
    told = user.prompt("Is VAT rounded per line in the cart?")
    assert "by Ann" in told and "shop/pricing.py" in told and "User:" not in told
    assert [(each["author"], each["turns"]) for each in user.json("timeline")] == [("Ann", 2)]
    assert user.json("timeline", "--open") == user.json("review") == []
    assert [each["subject"] for each in user.json("timeline", "--commits")] == ["Start"]


def test_what_cannot_be_read_is_named(user, team):
    assert "not a branch" in user.run("import", "--from", "entire", "nope", status=1).stderr
    user.git("checkout", "-q", "entire/checkpoints/v1")
    user.commit("Checkpoint: cd", **{"cd/0/0/full.jsonl": '{"format": "of another agent"}\n'})
    done = user.json("import", "--from", "entire", status=1)
    assert done["conversations"] == 1 and "cd/0/0" in done["errors"][0]
