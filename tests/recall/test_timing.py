"""Somtum speaks when a goal is set, and is otherwise silent."""

import shutil
import uuid
from datetime import UTC, datetime, timedelta

import pytest
from support.agents import Rollout
from support.decisions import ABOUT_REFUNDS, LOGGING, REFUNDS, THUMBNAILS, talk_through

OTHER_SUBJECT = (
    "Something else: the product thumbnails look blurry. Which filter does Pillow scale them with?"
)
READING = {"tool_name": "Read", "tool_input": {"file_path": "refunds.py"}}


@pytest.fixture
def past(user):
    talk_through(user, *THUMBNAILS, days_ago=20)
    return talk_through(user, *REFUNDS)


def test_follow_ups_get_nothing_and_a_new_subject_gets_its_conclusion(user, ask, past):
    talk = user.conversation("now")
    assert REFUNDS[5] in ask(ABOUT_REFUNDS, talk.session)
    talk.ask(ABOUT_REFUNDS).edit("refunds.py")
    user.end_turn(
        talk.say("refund_order now issues a new gift card when the old card has expired.")
    )
    for prompt in (
        "yes",
        "add a test for the expired gift card refund",
        "show the last answer again",
    ):
        assert ask(prompt, talk.session) == ""
    assert "nearest-neighbour" in ask(OTHER_SUBJECT, talk.session)


def test_why_explains_a_silence_beside_the_last_injection(user, past):
    talk = user.conversation("now")
    user.prompt(ABOUT_REFUNDS, session=talk.session)
    user.end_turn(talk.ask(ABOUT_REFUNDS).say("Done."))
    user.prompt("and a test for the expired gift card", session=talk.session)
    shown = " ".join(user.run("why").stdout.split())
    assert "got nothing: the prompt is a follow-up" in shown and "1 injected" in shown
    assert "follow-up" in user.use("why")["silence"]["method"]
    assert "names no topic" in user.run("why", "ok, go ahead").stdout


def test_an_automated_prompt_that_recurs_gets_nothing(user, past):
    template = "Check the gift card refund code of refund_order at commit {} and list the expired cards it loses."
    for number, commit in enumerate(("3f2a91c", "b7e0d44")):
        assert user.prompt(template.format(commit), session=None)
        talk_through(user, template.format(commit), "No findings.", days_ago=2 + number)
    assert user.prompt(template.format("0c11ffe")) == ""
    assert "automated" in user.run("why", template.format("0c11ffe")).stdout


def test_a_fork_is_told_nothing_that_it_copied(user, past):
    copy = past.path.with_name("fork.jsonl")
    shutil.copy(past.path, copy)
    user.hook("session_start", session="fork", source="fork", transcript_path=copy)
    assert user.prompt(ABOUT_REFUNDS, session="fork") == ""
    assert "nearest-neighbour" in user.prompt(OTHER_SUBJECT, session="fork")
    user.hook("session_start", session="fork", source="compact")
    assert REFUNDS[5] in user.prompt(ABOUT_REFUNDS, session="fork")


def test_a_fork_of_codex_is_known_by_its_header_before_its_copy_is_written(user):
    parent = Rollout(user)
    for ask, answer in zip(REFUNDS[::2], REFUNDS[1::2], strict=True):
        parent.task(ask, answer)
    user.run("capture", parent.path)
    for header, is_told in (({"forked_from_id": parent.session}, False), ({}, True)):
        talk = Rollout(user, **header)
        user.hook("session_start", session=talk.session, transcript_path=talk.path)
        assert bool(user.prompt(ABOUT_REFUNDS, session=talk.session)) == is_told


def test_a_fork_with_no_transcript_yet_is_known_by_the_time_of_its_last_answer(user, past):
    seconds = int((datetime.now(UTC) - past.clock).total_seconds())
    for name, since, is_told in (("fork", seconds, False), ("other", seconds - 3_600, True)):
        user.hook("session_start", session=name, source="fork", seconds_since_last_response=since)
        assert bool(user.prompt(ABOUT_REFUNDS, session=name)) == is_told


def started_unheard(user):
    """The start hook ran, and the prompt's hook did not."""
    talk = user.conversation("now")
    user.hook("session_start", session=talk.session, transcript_path=talk.path)
    return talk.ask(ABOUT_REFUNDS)


def test_a_first_prompt_that_no_hook_saw_is_answered_at_the_next_tool(user, past):
    talk = started_unheard(user)
    assert user.told("pre_read", session=talk.session, agent_id="helper", **READING) == ""
    assert REFUNDS[5] in user.told("pre_read", session=talk.session, **READING)
    assert user.told("pre_read", session=talk.session, **READING) == ""


def test_or_at_the_next_prompt(user, past):
    talk = started_unheard(user)
    user.end_turn(talk.say("I would pay it out to the bank."))
    assert REFUNDS[5] in user.prompt("ok, go ahead", session=talk.session)


def test_a_request_with_no_subject_gets_its_branchs_latest_work_and_nothing_on_main(
    user, ask, past
):
    user.commit()
    talk_through(user, "Please review the changes in this branch", "They look right.", days_ago=9)
    talk_through(user, *LOGGING, days_ago=3, branch="logs")
    assert ask("can you review the changes in this branch?") == ""
    user.git("switch", "-c", "logs")
    told = ask("can you review the changes in this branch?")
    assert "LOG_LEVEL" in told and "look right" not in told


def test_a_file_brings_a_few_lines_at_its_first_read_alone(user):
    for number in range(8):
        start = datetime.now(UTC) - timedelta(days=20 - number)
        talk = user.conversation(str(uuid.uuid4()), start=start).ask(
            f"How long is window {number}?"
        )
        talk.say(f"I recommend {number} weeks. " + "It suits the bank. " * 30).ask("go ahead")
        user.end_turn(
            talk.edit("refunds.py").say(f"Window {number} is set. " + "It is checked. " * 30)
        )
    told = user.told("pre_read", **READING)
    assert "I recommend 7 weeks" in told and len(told) <= 800 and told.count("\n") <= 8
    assert user.told("pre_read", **READING) == ""


def test_stale_work_is_slower_to_interrupt_than_to_open_a_conversation(user, past):
    def confidence(session):
        user.prompt("Are blurry thumbnails hurting the landing page?", session=session)
        return user.json("why")["candidates"][0]["confidence"]

    talk = user.conversation("now").ask("Rename the invoice ledger module").say("Renamed it.")
    user.prompt("Rename the invoice ledger module", session=talk.session)
    user.end_turn(talk)
    assert confidence(talk.session) < confidence("new")
