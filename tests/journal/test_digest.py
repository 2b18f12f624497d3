"""The digest of a branch or a period."""

import json

import pytest


@pytest.fixture
def branch(user):
    user.commit("Start")
    user.end_turn(user.conversation("main").fix_vat())
    user.git("checkout", "-qb", "coupons")
    talk = user.conversation(branch="coupons")
    talk.ask("Add coupon codes to the checkout. Don't add any new dependency.")
    talk.say("I suggest keeping the coupon codes in Redis, which expires them by itself.")
    talk.ask("No Redis here, keep the coupon codes in the orders database instead")
    talk.write("coupons.py", "TABLE = 'coupons'\n").todos(
        **{"Translate the coupon errors": "pending"}
    )
    user.end_turn(talk.say("Coupon codes are now a table in the orders database."))
    user.commit("Add the coupons table")


def test_a_branchs_digest_has_all_that_a_review_needs(user, branch):
    found = user.json("digest")
    assert (
        "Add coupon codes" in found["goal"][0]
        and found["constraints"][0] == "Don't add any new dependency."
    )
    assert (
        "Redis, which expires" in found["turned_down"][0] and "No Redis" in found["turned_down"][0]
    )
    assert "now a table" in found["outcomes"][-1]
    assert len(found["commits"]) == 1 and "Add the coupons table" in found["commits"][0]
    assert found["open_work"] == ["todo: Translate the coupon errors"]
    assert "VAT" not in found["text"]
    user.git("checkout", "-q", "main")
    assert "Add the coupons table" in user.use("digest", branch="coupons")["digest"]
    assert "no branch cupons" in user.run("digest", "cupons", status=1).stderr


def test_a_periods_digest_has_what_others_changed(user, branch):
    user.git("-c", "user.name=Ann", "commit", "--allow-empty", "-m", "Move to the new bank")
    text = user.run("digest", "--since", "1d").stdout
    assert "(Ann) Move to the new bank" in text and "VAT" in text and "coupon" in text


def test_a_long_digest_fits_and_keeps_every_section(user, branch):
    for number in range(60):
        user.git("commit", "--allow-empty", "-m", f'Step "{number}" ' + "of the long work " * 12)
    reply = user.use("digest")
    assert 4_000 < len(json.dumps(reply, ensure_ascii=False)) <= 6_000
    assert all(each in reply["digest"] for each in ("new dependency", "Translate", "more)", '"59"'))


def test_a_start_on_the_branch_gets_a_few_lines(user, branch):
    told = user.told("session_start")
    assert "Add coupon codes" in told and "now a table" in told
    user.git("checkout", "-q", "main")
    assert "coupon" not in user.told("session_start", session="other")


def test_a_start_tells_what_was_last_done_and_not_the_words_that_lead_up_to_it(user, branch):
    talk = user.conversation("later", branch="coupons").ask("Limit each coupon").edit("coupons.py")
    talk.say("Perfect! Here's a summary of the changes:\n\nA coupon now works once for a customer.")
    user.end_turn(
        talk.ask("Tidy the coupon code").edit("coupons.py").say("Let me update the task:")
    )
    assert "last done] A coupon now works once for a customer." in user.told("session_start")


def test_the_default_branchs_digest_has_only_its_own_commits_and_no_answer_as_a_proposal(
    user, branch
):
    user.run("backfill")
    user.git("checkout", "-q", "main")
    talk = user.conversation("queue").ask("Which queue runs the invoice jobs?").read("jobs.py")
    talk.say("Invoice jobs run on the RQ queue.").ask("Always store money in satang.")
    user.end_turn(talk.say("Understood."))
    text = user.run("digest", "main").stdout
    assert "Start" in text and "coupons table" not in text
    assert "Turned down" not in text and not [line for line in text.split("\n") if line[-1:] == "]"]
