"""Wording alone labels nothing, and a memory gives the point of an answer."""

import pytest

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
