"""A distilled note and the plain memory of its turn."""

import json

import pytest
from capture.test_distillation import as_text, connect, talk_of
from support.real_client import MockApi


def note(title, body):
    return json.dumps(
        {"observations": [{"thread": 1, "kind": "decision", "title": title, "body": body}]}
    )


@pytest.fixture
def talk(user):
    talk = user.conversation().ask("hm, what should refund_order do with gift cards?")
    talk.say("I suggest that refund_order pays gift card refunds to a bank account.")
    talk.ask("Finance forbids that. A gift card refund goes back onto the same card.")
    return talk.edit("refunds.py").say("refund_order now credits the original gift card.")


def test_a_thread_gets_one_note_which_recall_prefers(user, talk):
    body = "Money for a gift card returns to that card, since Finance rules out bank payouts."
    with MockApi(
        [note("Gift card refunds", body), note("Gift cards", "New ones last a year.")]
    ) as api:
        connect(user, api)
        user.run("capture", talk.path)
        assert user.json("distill", "-y")["notes"] == len(api.requests) == 1
        told = user.prompt("How does refund_order refund a gift card?")
        assert f"] Gift card refunds\n  Summary: {body}\n  User: Finance forbids" in told
        assert told.count("returns to that card") == 1 and "I suggest" not in told
        assert user.json("timeline")[0]["title"] == "Gift card refunds"
        talk.ask("If the gift card has expired, refund_order issues a new card for a year")
        user.run(
            "capture", talk.edit("refunds.py").say("refund_order issues a new gift card.").path
        )
        user.run("distill", "-y")
    assert user.titles() == ["Gift cards"]
    user.run("purge", user.json("list")[0]["id"])
    assert user.holders_of("Finance") == []


@pytest.mark.parametrize(
    "body",
    [
        "Finance forbids that. A gift card refund goes back onto the same card.",
        "Use pay_to_bank for it.",
    ],
)
def test_a_note_that_copies_or_invents_replaces_nothing(user, talk, body):
    with MockApi([note("A note", body)]) as api:
        connect(user, api)
        user.run("capture", talk.path)
        before = user.titles()
        assert user.json("distill", "-y")["notes"] == user.json("distill", "-y")["turns"] == 0
    assert user.titles() == before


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
