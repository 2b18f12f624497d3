"""Wording alone labels nothing, and a memory gives the point of an answer."""

import pytest

from somtum.capture import answers, causes
from somtum.core.records import memory_parts


def captured(user, library, talk):
    library.capture(talk.path)
    return [{**each, **memory_parts.parse(each["body"])} for each in user.json("export")[::-1]]


@pytest.mark.parametrize(
    "reply",
    [
        "No, that's perfect, now add a test.",
        "No, keep going with the fee's tests",
        "That's wrong",
        "Use Postgres instead of Memcached.",
        "ไม่ใช่ เพิ่มเทสด้วย",
    ],
)
def test_a_reply_changes_nothing_in_the_memory_before_it(user, library, reply):
    talk = user.conversation().fix_vat()
    (fix,) = captured(user, library, talk)
    talk.ask(reply).edit("tests/test_fees.py").say("Added a test of the rounding.")
    before, *later = captured(user, library, talk)
    assert before == fix and "decision" not in [each["kind"] for each in later]


@pytest.mark.parametrize(
    ("ask", "is_rule"),
    [
        ("Never seen this error before.", False),
        ("Never had that timeout with the old driver.", False),
        ("Always fails on the second upload.", False),
        ("We never noticed this in staging.", False),
        ("Never embed tokens in links.", True),
        ("Always pass the tenant to the driver.", True),
    ],
)
def test_only_an_order_is_a_rule_and_the_answer_is_kept_either_way(user, library, ask, is_rule):
    answer = "The driver drops idle sockets after ninety seconds, and the pool hands them out."
    (memory,) = captured(user, library, user.conversation().ask(ask).read("db.py").say(answer))
    assert (memory["kind"] == "decision") == is_rule and "ninety seconds" in memory["body"]


@pytest.mark.parametrize(
    ("ask", "answer", "opening"),
    [
        ("Is the cart cached?", "Yes! Redis holds it.", "Yes! Redis"),
        ("Is the cart cached?", "Exactly. Redis holds it.", "Yes. Redis"),
        ("Where is the cart cached?", "Right. Redis holds it.", "Redis"),
        (
            "So we need one shared queue?",
            "You're right.\n## If each has its own\nJobs starve.\n## If it is shared\nAll run.",
            "Yes, that is right. If it is shared: All run.",
        ),
        (
            "How do we sync?",
            "## Option 1\nPoll.\n## Option 2\nPush.\n## Recommendation\nPush changes.",
            "Recommendation: Push changes.",
        ),
        (
            "How should it read?",
            "Before:\n- Pay now\n\nAfter:\n- Pay later",
            "Change to: Pay later",
        ),
    ],
)
def test_an_answer_opens_with_its_point(ask, answer, opening):
    assert answers.gist(ask, answer, 600).startswith(opening)


def test_a_vague_follow_up_names_the_file_that_it_is_about(user, library):
    talk = user.conversation().ask("Why are the logs so noisy?").say("Debug output is on.")
    talk.ask("What is the best way to change the settings?")
    talk.say("I'd edit logging.toml.").say("Set the level to warning.")
    assert "logging.toml" in captured(user, library, talk)[1]["title"]


@pytest.mark.parametrize(
    "praise", [", which is much safer.", ". This should fix the hang.", " so it works everywhere."]
)
def test_a_failed_fix_is_not_praised(praise):
    assert causes.as_a_guess(f"Raised the pool size{praise}") == "Raised the pool size."
