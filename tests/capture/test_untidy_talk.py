"""Conversations as they really run: in lower case, with tables, checklists and asides."""

import pytest

TEST = "pytest tests/test_catalog.py"
ERROR = "E   AssertionError: the Thai title was not found"
GIVES_UP = "FTS5 does not work, because it cannot split Thai titles. I reverted the change."
OPTIONS = """There are two realistic options:

| Option | Cost |
|---|---|
| Email via the school's SMTP relay | free |
| SMS | 0.5 baht each |

I'd recommend **email through the school's SMTP relay**: it costs nothing. Shall I go ahead?"""


def try_fts(talk):
    talk.edit("catalog.py", "scan(books)", "match(books)").run(TEST, ERROR, failed=True)
    return talk.run("git restore catalog.py").say(GIVES_UP)


def test_a_failure_that_went_with_a_dead_end_is_not_left_open(user):
    user.end_turn(try_fts(user.conversation().ask("Try FTS5 for the catalog search")))
    assert user.json("timeline", "--open") == []


def test_a_failure_that_was_there_before_a_dead_end_stays_open(user):
    talk = user.conversation().ask("Mend the catalog search").run(TEST, ERROR, failed=True)
    user.end_turn(try_fts(talk))
    assert [each["kind"] for each in user.json("timeline", "--open")] == ["failure"]


def test_a_dead_end_is_named_after_the_approach(user):
    ask = "catalog search feels slow with 40k books. try sqlite fts5 on a branch and see"
    user.end_turn(try_fts(user.conversation().ask(ask)))
    assert user.titles() == ["Dead end: sqlite fts5 on a branch and see"]


def test_a_rule_is_titled_without_its_run_up(user):
    ask = "looks good. oh and from now on never add packages without asking me"
    user.end_turn(user.conversation().ask(ask).say("Understood."))
    assert user.titles() == ["From now on never add packages without asking me"]


def choose_email(user):
    talk = user.conversation().ask("we need to send overdue reminders. email or sms or what?")
    talk.say(OPTIONS).ask("ok let's go with email for the overdue reminders")
    talk.write("reminders.py", "import smtplib\n").say("Overdue reminders go out by email.")
    user.end_turn(talk)


def test_a_choice_that_repeats_its_subject_is_one_decision(user):
    choose_email(user)
    (memory,) = user.json("export")
    assert memory["kind"] == "decision" and "email" in memory["title"]
    assert "it costs nothing" in memory["body"] and "0.5 baht" not in memory["body"]


def start_the_roster(user):
    talk = user.conversation().ask("need CSV import of the student roster, with a dry-run flag")
    talk.write("roster.py", "import csv\n")
    return talk.say("Progress:\n\n- [x] Parse the registrar's roster CSV\n- [ ] Add a dry-run flag")


def test_a_checkbox_is_no_title(user):
    user.end_turn(start_the_roster(user))
    assert user.titles() == ["Need CSV import of the student roster, with a dry-run flag"]


def test_open_checkboxes_come_back_after_a_compaction(user):
    talk = start_the_roster(user)
    user.end_turn(talk, "PreCompact")
    told = user.told("session_start", session=talk.session, source="compact")
    assert "Open to-dos:\n- Add a dry-run flag\nFiles" in told


def test_the_timeline_does_not_name_a_conversation_after_a_retracted_claim(user):
    talk = user.conversation().ask("how many books can a student borrow at once?")
    talk.say("Students can borrow up to 5 books at once.").ask("no that's wrong, it's 3 books")
    user.end_turn(talk.say("You're right, sorry. The borrowing limit is 3 books."))
    shown = user.run("timeline").stdout
    assert "can a student borrow" in shown and "5 books" not in shown


def test_blame_leaves_out_the_verdict_on_an_earlier_guess(user):
    talk = user.conversation().ask("Fix the fines").run(TEST, ERROR, failed=True)
    talk.edit("fines.py", "days - GRACE", "days").run(TEST, ERROR, failed=True)
    talk.say("Still failing, so the grace period wasn't it. A timedelta truncates its days.")
    talk.write("fines.py", "late = (returned.date() - due.date()).days\n").run(TEST)
    user.end_turn(talk.say("Fines now compare calendar dates."))
    (turn,) = user.json("blame", "fines.py:1")["turns"]
    assert "truncates" in turn["why"] and "Still failing" not in turn["why"]


@pytest.mark.parametrize(
    "ask", ["where did we leave off?", "what did we do last Tuesday?", "เมื่อวานทำอะไร"]
)
def test_a_look_back_at_past_work_makes_no_memory(user, ask):
    answer = "We started the roster import, which needs a dry-run flag."
    user.end_turn(user.conversation().ask(ask).say(answer))
    assert user.titles() == []
    assert user.passages("roster import") == [answer]


def test_a_row_of_a_table_is_no_title(user):
    ask = "we need to send reminders. what would you use, email or sms? it has to be free"
    user.end_turn(user.conversation().ask(ask).say(OPTIONS))
    (title,) = user.titles()
    assert "Cost" not in title and "email" in title


def test_a_table_is_told_whole_or_not_at_all(user):
    ask = "big one. which channel should carry the overdue reminders to parents, email or sms?"
    user.end_turn(user.conversation().ask(ask).say(OPTIONS))
    told = user.prompt("Which realistic options for overdue reminders: the SMTP relay, or SMS?")
    assert all(line in told for line in OPTIONS.split("\n")[:6])
