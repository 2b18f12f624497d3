"""Looking back by date, and at what was left unfinished."""

from datetime import UTC, date, datetime, timedelta

import pytest
from support.agents import Rollout

from somtum.core.text import looking_back, periods

THURSDAY = date(2026, 3, 12)


def days_ago(days):
    return (datetime.now().astimezone() - timedelta(days=days)).replace(hour=12).astimezone(UTC)


@pytest.mark.parametrize(
    ("name", "moment", "day"),
    [("ICT-7", "2026-03-09T23:30Z", "2026-03-10"), ("PST8", "2026-03-10T02:00Z", "2026-03-09")],
)
def test_dates_are_the_users_own_days(user, zone, name, moment, day):
    zone(name)
    user.end_turn(user.conversation(start=datetime.fromisoformat(moment)).fix_vat())
    other = "2026-03-09" if day == "2026-03-10" else "2026-03-10"

    for command in (["list"], ["search", "vat"], ["search", "--journal", "vat"], ["timeline"]):
        assert user.json(*command, "--since", day, "--until", day)
        assert user.json(*command, "--since", other, "--until", other) == []
    assert day in user.run("list").stdout and user.json("timeline")[0]["date"] == day


def test_the_timeline_lists_conversations_by_day_with_how_each_ended(user):
    user.conversation("a", start=days_ago(3)).fix_vat()
    talk = user.conversation("b", branch="labels", start=days_ago(1)).ask(
        "Print the shipping labels"
    )
    talk.edit("labels.py").run("make labels", "KeyError: 'depot'", failed=True)
    user.run("backfill")

    latest, earlier = user.json("timeline")

    assert (latest["branch"], latest["files"], latest["ending"]) == (
        "labels",
        ["labels.py"],
        "failed",
    )
    assert (
        "depot" in latest["outcome"] and "VAT" in earlier["title"] and earlier["ending"] == "done"
    )
    assert user.json("timeline", "--branch", "main") == [earlier] and user.json(
        "timeline", "--since", "2d"
    ) == [latest]
    assert user.use("timeline", until="2d")["conversations"] == [earlier]
    period = user.use("recall", since="2d")
    assert [each["text"] for each in period["passages"]] == ["Print the shipping labels"] and len(
        period["results"]
    ) == 1


@pytest.mark.parametrize(
    ("prompt", "first", "last"),
    [
        ("what did we do last Tuesday?", 10, 10),
        ("What did I work on yesterday", 11, 11),
        ("remind me what we changed on Monday", 9, 9),
        ("Summarise last week's work", 2, 8),
        ("which files did we touch two days ago?", 10, 10),
        ("what have we done since Monday?", 9, 12),
        ("what was done on 3 March?", 3, 3),
        ("what did we decide on 2026-03-05", 5, 5),
        ("Give me a recap of this week", 9, 12),
        ("what did we do last Thursday", 5, 5),
        ("what happened yesterday?", 11, 11),
        ("Can you tell me what we did yesterday?", 11, 11),
        ("On Monday, what did we work on?", 9, 9),
        ("เมื่อวานทำอะไรค้างไว้", 11, 11),
        ("วันอังคารที่แล้วเราทำอะไรไปบ้าง", 10, 10),
        ("สรุปงานอาทิตย์ที่แล้วให้หน่อย", 2, 8),
        ("3 วันก่อนแก้อะไรไป", 9, 9),
    ],
)
def test_a_question_about_past_work_names_its_period(prompt, first, last):
    assert periods.asked_about(prompt, THURSDAY) == (date(2026, 3, first), date(2026, 3, last))


@pytest.mark.parametrize(
    "prompt",
    [
        "the job failed yesterday",
        "Why did the job fail yesterday?",
        "Add a filter for orders from last week",
        "What should we do today?",
        "What does the report show for last Tuesday?",
        "what happened to the deploy yesterday?",
        "It worked yesterday. What did you change?",
        "Fix the error which happened yesterday.",
        "Fix the test which fails since yesterday.",
        "Add a Monday report to the list",
        "Edit the timeline to start on Monday.",
        "What can I do today?",
        "สัปดาห์ที่ 3 ทำอะไร",
        "เมื่อวาน job ล่ม",
        "วันนี้ควรทำอะไรดี",
    ],
)
def test_a_prompt_that_only_mentions_a_time_names_no_period(prompt):
    assert periods.asked_about(prompt, THURSDAY) is None


@pytest.mark.parametrize("prompt", ["what did we do yesterday?", "เมื่อวานทำอะไรค้างไว้"])
def test_the_prompt_hook_gives_that_periods_conversations(user, prompt):
    user.conversation("a", start=days_ago(1)).fix_vat()
    user.conversation("b", start=days_ago(3)).ask("Where do invoices live?").say("In Glacier.")
    user.run("backfill")

    told = user.prompt(prompt)

    assert "VAT" in told and "shop/pricing.py" in told and "nvoices" not in told
    assert (
        user.prompt(prompt) == "" and user.prompt("the job failed yesterday", session="other") == ""
    )


LEFT_OPEN = {
    "to-do": lambda talk: talk.todos(
        **{"Add the model": "completed", "Write the refund migration": "pending"}
    ).say("Paused."),
    "checkbox": lambda talk: talk.edit("a.py").say(
        "- [x] Add the model\n- [ ] Write the refund migration"
    ),
    "plan": lambda talk: talk.tool(
        "ExitPlanMode", plan="# Write the refund migration\n\n1. Add a column"
    ),
    "failure": lambda talk: talk.edit("a.py").run(
        "make migrate", "KeyError: refund migration", failed=True
    ),
    "interruption": lambda talk: talk.read("a.py").interrupt(),
}


def leave_open(user, how, **options):
    talk = LEFT_OPEN[how](user.conversation(**options).ask("Start the refund migration"))
    user.end_turn(talk.ask("By the way, what port does Redis use?").say("Redis listens on 6379."))
    return talk


def open_work_at_start(user, session):
    return (
        user.told("session_start", session=session, source="startup")
        .partition("Left unfinished")[2]
        .partition("</")[0]
    )


@pytest.mark.parametrize("how", LEFT_OPEN)
def test_unfinished_work_is_told_until_a_later_turn_finishes_it(user, how):
    leave_open(user, how)

    assert (
        "refund migration" in (told := open_work_at_start(user, "a"))
        and "Add the model" not in told
    )
    later = (
        user.conversation("later")
        .ask("Start the refund migration again: write the refund migration")
        .edit("migrate.py")
        .todos(**{"Write the refund migration": "completed"})
        .run("make migrate")
    )
    user.end_turn(later.say("Started from the model and wrote the refund migration; it passes."))
    assert open_work_at_start(user, "b") == ""


@pytest.mark.parametrize(
    "prompt",
    [
        "where did we leave off?",
        "what's left to do?",
        "What do we still need to do?",
        "Let's pick up where we left off",
        "ทำถึงไหนแล้ว",
        "มีงานอะไรค้างอยู่บ้าง",
    ],
)
def test_asking_gives_the_open_work(user, prompt):
    leave_open(user, "to-do")

    assert "Write the refund migration" in user.prompt(prompt)


@pytest.mark.parametrize(
    "prompt",
    [
        "what's left in the cart after a refund is issued for one line?",
        "Move the logo to the left",
        "Open the list.",
        "what is open telemetry?",
    ],
)
def test_other_prompts_do_not_ask_for_open_work(prompt):
    assert not looking_back.asks_for_open_work(prompt)


def test_open_work_belongs_to_its_branch_and_fades(user):
    user.commit()
    leave_open(user, "to-do", start=days_ago(30))

    assert open_work_at_start(user, "a") == "" and "refund" in user.prompt(
        "where did we leave off?", session="b"
    )
    user.git("checkout", "-q", "-b", "other")
    assert "refund" not in user.prompt("where did we leave off?", session="c")


def test_a_question_about_open_work_does_not_close_it_and_a_newer_list_replaces_it(user):
    talk = leave_open(user, "to-do")
    user.end_turn(
        talk.ask("Is the refund migration written?")
        .run("ls")
        .say("No, the refund migration is not yet written.")
    )
    assert [each["text"] for each in user.json("timeline", "--open")] == [
        "Write the refund migration"
    ]

    user.end_turn(
        talk.ask("Rethink it")
        .todos(**{"Add the model": "completed", "Backfill by script": "pending"})
        .say("OK.")
    )
    assert [each["text"] for each in user.json("timeline", "--open")] == ["Backfill by script"]


def test_one_agent_is_told_what_another_left_open(user):
    talk = Rollout(user, start=days_ago(1)).ask("Start on refunds")
    talk.call(
        "update_plan", "ok", plan=[{"step": "Write the refund migration", "status": "pending"}]
    ).say("Paused.")
    user.run("backfill")

    assert "Write the refund migration" in open_work_at_start(user, "a")


@pytest.mark.parametrize(
    ("typed", "days"),
    [
        ("Tuesday", (10, 10)),
        ("last tuesday", (10, 10)),
        ("last week", (2, 8)),
        ("this month", (1, 12)),
        ("3 days ago", (9, 9)),
        ("next tuesday", None),
    ],
)
def test_a_day_or_a_week_may_be_typed_by_its_name(typed, days):
    assert periods.named(typed, THURSDAY) == (days and tuple(date(2026, 3, day) for day in days))


def test_since_and_until_take_a_weekday(user):
    for days in (2, 3, 4):
        talk = user.conversation(f"talk{days}", start=days_ago(days))
        user.end_turn(talk.ask(f"Rename the cart module, part {days}").say("Renamed it."))
    day = days_ago(3).astimezone()
    found = user.json("timeline", "--since", f"{day:%A}", "--until", f"{day:%A}")
    assert [each["date"] for each in found] == [str(day.date())]
