"""A memory loses what a later turn overtook, and talk that settles nothing makes none."""

import pytest

from somtum.capture import answers, causes
from somtum.core import memory_parts


def captured(user, library, talk):
    library.capture(talk.path)
    return [{**each, **memory_parts.parse(each["body"])} for each in user.json("export")[::-1]]


@pytest.mark.parametrize(
    ("later", "is_turned_down"),
    [
        ("I'd rather keep them in Postgres than Memcached", True),
        ("Use Postgres instead of Memcached.", True),
        ("We don't want Memcached after all", True),
        ("ไม่เอา Memcached", True),
        ("Could we use Postgres instead of Memcached?", False),
        ("Use Memcached instead of Postgres.", False),
    ],
)
def test_a_proposal_goes_when_it_is_turned_down_later(user, library, later, is_turned_down):
    talk = user.conversation().ask("Where could the baskets live?")
    talk.say("Baskets expire after a week. I suggest Memcached for them.")
    library.capture(talk.ask("Which port does the API use?").say("It listens on 8443.").path)
    first = captured(user, library, talk.ask(later).say("I see."))[0]
    assert ("suggest" not in first["body"]) == ("Later" in first) == is_turned_down
    assert "after a week" in first["Answer"] and not first["superseded_by"]
    assert captured(user, library, talk)[0] == first


@pytest.mark.parametrize(
    ("left", "report", "is_done"),
    [
        ("The spell check job is allowed to fail.", "Made the spell check job required.", True),
        ("Spell checking is not yet wired in.", "Wired in spell checking.", True),
        ("Next steps:\n- Add a spell check\n- Cache wheels", "Added the spell check.", True),
        ("Spell checking is not yet wired in.", "Pinned the runner's image.", False),
        ("Spell checking is not yet wired in.", "Tidied up. Spell checking still fails.", False),
    ],
)
def test_open_work_goes_when_it_is_done_later(user, library, left, report, is_done):
    talk = user.conversation().ask("Set up the nightly pipeline").edit("ci.yml")
    talk.say(f"Added a nightly pipeline.\n\n{left}")
    library.capture(talk.ask("Which port does the API use?").say("It listens on 8443.").path)
    talk.ask("Improve the runner configuration").edit("runner.yml").say(report)
    first = captured(user, library, talk)[0]
    assert ("spell" not in first["body"].lower()) == is_done
    assert "nightly" in first["Outcome"] and not first["superseded_by"]
    assert ("Next steps: Cache wheels" in first["body"]) == ("wheels" in left)


@pytest.mark.parametrize(
    ("objection", "stands"),
    [("No, refunds are settled weekly by the bank", True), ("that's wrong", False)],
)
def test_an_objection_to_a_part_leaves_a_long_answer_current(user, library, objection, stands):
    detail = " ".join(f"Ledger column {number} is audited." for number in range(80))
    talk = user.conversation().ask("How does billing work?")
    talk.say(f"Billing runs on Mondays. Refunds are settled daily. {detail}")
    talk.ask(objection).say("You're right, the bank pays refunds out weekly.")
    first = captured(user, library, talk)[0]
    assert (not first["superseded_by"]) == ("daily" not in first["body"]) == stands
    assert "Mondays" in first["Answer"]


@pytest.mark.parametrize(
    ("ask", "command", "answer", "is_kept"),
    [
        ("List the coupon files, this is just a demo.", "ls", "There are three modules.", False),
        ("Find coupon code, just to see if you can", "ls", "It is in `coupons.py`.", False),
        ("I'm testing this feature and it hangs. Why?", "ls", "A lock is taken twice.", True),
        ("Commit my staged work", 'git commit -m "Tidy the cart"', "Committed two files.", False),
        ("Do the tests pass?", "pytest", "Yes, all 31 tests pass.", False),
        ("Do the tests pass?", "pytest", "30 pass, but one needs a Redis server.", True),
        ("Start the mail worker", "make worker", "The worker runs as process id 4410.", False),
        ("What are the pros and cons of monorepos?", "", "Sharing is easy, builds slow.", False),
        ("Pros and cons of Huey?", "", "I recommend Huey, as it needs no broker.", True),
        ("Recap our morning", "", "We looked at carts, coupons, refunds and invoices.", False),
    ],
)
def test_only_a_turn_that_settles_something_is_kept(user, library, ask, command, answer, is_kept):
    talk = user.conversation().ask(ask)
    (talk.run(command) if command else talk).say(answer)
    assert len(captured(user, library, talk)) == is_kept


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
