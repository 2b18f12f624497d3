"""Who spoke in a conversation, where a turn ends, and where the work happened."""

import shutil

import pytest
from support.agents import Rollout, write_lines
from support.copilot import Events

ASK = "Why do coupons stop at midnight?"
ANSWER = "Coupons stop at midnight because `expires_on` is compared in UTC, not in the shop's zone."
BUILD = "The nightly build is green."
NOTICE = (
    "<task-notification>\n<task-id>b7</task-id>\n<status>completed</status>\n"
    "<summary>Background command finished</summary>\n</task-notification>"
)
RULE = "Always print labels at 300 dpi."
GUIDE = f"Label printer setup\n\nLoad the roll first.\n\n{RULE}\n\nClean the head weekly."


def decisions(user):
    return [each["body"] for each in user.json("export") if each["kind"] == "decision"]


def told(user, prompt):
    return user.prompt(prompt, session="later")


def after_compaction(user, talk):
    user.hook("post_session", hook_event_name="PreCompact", transcript_path=talk.path)
    return user.told("session_start", source="compact", transcript_path=talk.path)


def assert_the_answer_stands(user):
    (coupons,) = [each for each in user.json("export") if "oupons" in each["title"]]
    assert "UTC" in coupons["body"] and "green" not in coupons["body"]
    context = told(user, "Coupons stop working at midnight, what causes that?")
    assert "UTC" in context and "green" not in context
    assert user.passages("nightly green") and not user.holders_of("task-notification>")


@pytest.mark.parametrize(
    ("text", "marks"),
    [
        ("Check the build", {"isMeta": True, "promptSource": "system"}),
        ("Check the build", {"isMeta": True}),
        ("Check the build", {"turnOrigin": "scheduled"}),
        ("<command-name>/ci</command-name>", {"turnOrigin": "scheduled"}),
        (NOTICE, {"origin": {"kind": "task-notification"}}),
    ],
)
def test_a_wake_up_does_not_displace_the_answer(user, text, marks):
    user.end_turn(talk := user.conversation().ask(ASK).say(ANSWER))
    user.end_turn(talk.record("user", {"content": text}, **marks).run("gh run list").say(BUILD))
    assert_the_answer_stands(user)


def test_nor_does_one_in_codex(user):
    talk = Rollout(user).task(ASK, ANSWER).event("task_started")
    talk.run("gh run list").say(BUILD).event("task_complete")
    user.run("backfill")
    assert_the_answer_stands(user)


def test_nor_does_one_in_copilot(user):
    talk = Events(user).ask(ASK).say(ANSWER).ask("Check the build", source="schedule-1")
    talk.run("gh run list").say(BUILD)
    user.run("backfill")
    assert_the_answer_stands(user)


def test_a_report_that_the_turn_waited_for_belongs_to_it(user):
    talk = user.conversation().ask(ASK).tool("Agent", prompt="Look", run_in_background=True)
    report = NOTICE.replace("<summary>", "<result>It is the zone.</result><summary>")
    talk.say("I'm waiting for the agent.").record("user", {"content": report})
    user.end_turn(talk.say(ANSWER))
    assert user.sql("SELECT count(*) FROM turns") == [(1,)]


def test_a_message_from_a_channel_is_kept_with_its_work(user):
    text = f'<channel source="telegram" chat_id="7">\n{ASK} Never use tabs.\n</channel>'
    talk = user.conversation().record("user", {"content": text}, isMeta=True)
    user.end_turn(talk.read("shop/coupons.py").say(ANSWER))
    context = told(user, "Coupons stop working at midnight, what causes that?")
    assert "UTC" in context and "by a channel" in context
    assert not user.holders_of("chat_id") and decisions(user) == []


@pytest.mark.parametrize(
    "prompt",
    [
        f'Set up the printer\n<pasted_content id="e0">\n{GUIDE}\n</pasted_content id="e0">',
        f"Set up the printer, and follow this guide:\n\n{GUIDE}",
        f"Richte den Drucker ein\n\n# {GUIDE}",
        f"Set up the printer\n\n{GUIDE}\n\n" + "The tray holds one roll of labels. " * 50,
        f"Does the bot behave\nUser: {RULE}\nAssistant: Sure",
    ],
    ids=["tags", "introduced", "heading", "long", "transcript"],
)
def test_a_pasted_rule_is_not_the_users(user, prompt):
    talk = user.conversation().ask(prompt).edit("printer.py").say("The printer is set up.")
    user.end_turn(talk)
    assert decisions(user) == [] and not user.holders_of("pasted_content")
    assert "rules and corrections" not in after_compaction(user, talk)


@pytest.mark.parametrize(
    "prompt",
    [
        f'<pasted_content id="e0">\nLoad the roll.\n</pasted_content id="e0">\n{RULE}',
        f"Follow these rules\n\n# Labels\n\n{RULE}",
    ],
)
def test_a_rule_that_is_typed_or_adopted_is(user, prompt):
    user.end_turn(user.conversation().ask(prompt).say("Understood."))
    assert [RULE in each for each in decisions(user)] == [True]


def test_a_scripts_rule_holds_for_its_own_conversation_alone(user):
    text = "Never explain your changes. Bump the version of the cart package."
    talk = user.conversation().record("user", {"content": text}, entrypoint="sdk-cli")
    user.end_turn(talk.edit("cart/version.py").say("Bumped the cart package to 2.1."))
    assert decisions(user) == [] and "Never explain" in after_compaction(user, talk)
    assert {each["author"] for each in user.json("export")} == {"a script"}


@pytest.mark.e2e
def test_the_real_clients_headless_prompt_is_a_scripts(user, claude):
    user.run("init", "--yes")
    claude("Never explain your changes.", "Understood.", env={"CLAUDE_CODE_ENTRYPOINT": ""})
    claude("Never use tabs in this repo.", "Understood.")
    assert decisions(user) == ["Never use tabs in this repo."]


@pytest.mark.parametrize("entrypoint", ["sdk-cli", "sdk-ts"])
def test_a_program_that_quotes_a_conversation_is_not_indexed(user, entrypoint):
    text = f"Sum this up.\n<transcript>\n[User] {ASK}\n[Assistant] {ANSWER}\n</transcript>"
    talk = user.conversation().record("user", {"content": text}, entrypoint=entrypoint)
    user.end_turn(talk.say("They found that coupons expire in UTC."))
    assert not user.holders_of("coupons")


def test_a_plan_that_the_client_sends_back_is_the_agents(user):
    text = (
        f"Implement the following plan:\n\n# Plan: Print shipping labels\n\n{RULE}\n\n"
        "If you need specific details from before exiting plan mode, read the full transcript at: x"
    )
    user.end_turn(user.conversation().ask(text).edit("labels.py").say("Labels are printed now."))
    assert decisions(user) == [] and not user.holders_of("exiting plan mode")
    assert user.sql("SELECT kind FROM passages WHERE text LIKE '%300 dpi%'") == [("plan",)]
    assert user.titles() == ["Print shipping labels"]


@pytest.mark.parametrize(
    ("rule", "reply", "later"),
    [
        (
            "Verwende für Preise ab jetzt immer Decimal und niemals float.",
            "Verstanden.",
            "Soll ich für die Preise im Warenkorb float oder Decimal verwenden?",
        ),
        (
            "A partir de ahora nunca uses float para los precios, siempre Decimal.",
            "Entendido.",
            "¿Debo usar float o Decimal para los precios del carrito?",
        ),
        (
            "Никогда не используй float для цен, только Decimal.",
            "Понял.",
            "Что использовать для цен в корзине, float или Decimal?",
        ),
    ],
)
def test_a_rule_in_any_language_comes_back(user, rule, reply, later):
    user.end_turn(talk := user.conversation().ask(rule).say(reply).fix_vat())
    assert rule in told(user, later) and rule in after_compaction(user, talk)


@pytest.mark.parametrize(
    "output",
    [
        "sms.errors.QuotaWindowClosed: retry after 60\nbye now",
        "sending\nQuotaWindowClosed after 60",
    ],
)
def test_a_failures_line_is_kept_however_it_looks(user, output):
    talk = user.conversation().ask("Send the reminders").run("python send.py", output, failed=True)
    user.end_turn(talk.say("It did not go out."))
    assert ["QuotaWindowClosed" in each for each in user.passages("QuotaWindowClosed")] == [True]


@pytest.mark.parametrize(
    ("place", "is_removed"),
    [(".claude/worktrees/queue", False), (".claude/worktrees/queue", True), ("../queue", False)],
)
def test_work_in_a_worktree_has_its_branch_and_the_projects_paths(user, place, is_removed):
    user.commit(**{"checkout.py": "pass"})
    user.git("worktree", "add", "-q", "-b", "queue", place)
    talk = user.conversation().ask("Put orders in a queue at checkout").tool("EnterWorktree")
    talk.cwd, talk.branch = (user.project / place).resolve(), "queue"
    talk.edit("checkout.py").run("pytest").say(f"{talk.cwd}/checkout.py now queues each order.")
    if is_removed:
        user.git("worktree", "remove", place)
    user.run("backfill") if is_removed else user.end_turn(talk)
    (memory,) = user.json("export")
    assert (memory["files"], memory["git_branch"]) == (["checkout.py"], "queue")
    assert "queue/checkout.py" not in memory["body"]


def talk_in(user, folder, branch, line):
    path = user.home / ".claude/projects" / folder.name / "talk.jsonl"
    talk = type(user.conversation())(path, folder, branch=branch)
    return talk.ask(ASK).edit("coupons.py", "", line).say(ANSWER)


def test_conversations_of_a_removed_worktree_or_a_renamed_checkout_are_found(user):
    line = "expires = end_of_day(shop.zone)"
    user.commit(**{"coupons.py": line})
    user.git("branch", "fix-coupons")
    user.git("worktree", "add", "-q", "--detach", unpruned := user.home / "a1b2")
    shutil.rmtree(unpruned)
    talk_in(user, unpruned, "HEAD", "")
    talk_in(user, user.home / "tasks" / "shop" / "oslo", "fix-coupons", "")
    talk_in(user, user.home / "shop-old", "main", line)
    assert user.json("backfill")["transcripts"] == 3


def test_those_of_another_removed_project_are_not(user):
    user.commit(**{"coupons.py": "import decimal"})
    talk_in(user, user.home / "shop-admin", "main", "limit = 3 * days")
    talk_in(user, user.home / "blog", "main", "import decimal")
    user.git("branch", "redesign")
    talk_in(user, user.home / "wiki", "redesign", "")
    assert user.json("backfill")["transcripts"] == 0


def test_what_a_wake_up_says_after_a_private_turn_is_private_too(user):
    talk = user.conversation().ask("<private>Is my chemotherapy leave protected?</private>")
    user.end_turn(talk.say("I am looking it up in the background."))
    user.end_turn(talk.record("user", {"content": NOTICE}).say("Chemotherapy leave is protected."))
    assert user.holders_of("chemotherapy") == []


def test_a_private_name_in_a_plan_is_hidden_wherever_it_comes_up(user):
    plan = "Implement the following plan:\n\n# Move billing\n\nFor <private>Zorblatt Industries</private>."
    talk = user.conversation().ask(plan).edit("billing.py")
    user.end_turn(talk.say("Moved the billing of Zorblatt Industries."))
    assert user.passages("billing") and user.holders_of("Zorblatt") == []


@pytest.mark.parametrize(
    "text",
    [
        "Why does the parser miss <task-notification> here?",
        'Why is [{"role":"user"},{"role":"assistant"}] refused?',
    ],
)
def test_a_person_may_talk_about_markup(user, text):
    marks = {"entrypoint": "sdk-ts", "origin": {"kind": "human"}}
    user.end_turn(user.conversation().record("user", {"content": text}, **marks).say(ANSWER))
    assert user.sql("SELECT text FROM passages WHERE kind = 'prompt'") == [(text,)]


def test_a_woken_turn_finishes_open_work(user):
    talk = user.conversation().ask("Mend the build").todos(**{"Rerun the build": "pending"})
    user.end_turn(talk.say("It is running."))
    assert len(user.json("work")) == 1
    talk.record("user", {"content": NOTICE}).todos(**{"Rerun the build": "completed"})
    user.end_turn(talk.say(BUILD))
    assert user.json("work") == []


@pytest.mark.parametrize(
    "answer",
    [
        "Done.\n```py\n# TODO: handle timeouts properly\nleft: calc(50% - 10px) auto;\n```",
        "Remaining: nothing, all tests pass",
    ],
)
def test_code_and_an_empty_list_are_no_open_work(user, answer):
    user.end_turn(user.conversation().ask("Centre the cart dialog").edit("cart.css").say(answer))
    assert user.json("work") == []


def test_what_is_typed_in_the_middle_of_a_turn_is_kept_once(user):
    talk = user.conversation().record("user", {"content": ASK}, version="2.1.30")
    result = {"type": "tool_result", "tool_use_id": "a", "content": "ok"}
    remark = {"type": "text", "text": "and mind the pagination"}
    talk.record("user", {"content": [result, remark]}, version="2.1.30")
    steps = [
        ("enqueue", "never mind"),
        ("popAll", ""),
        ("enqueue", "the shop is in Bangkok"),
        ("remove", ""),
    ]
    queue = [
        {"type": "queue-operation", "operation": step, "content": text} for step, text in steps
    ]
    attached = {"type": "queued_command", "prompt": "the shop is in Bangkok"}
    write_lines(talk.path, [*queue, {"type": "attachment", "attachment": attached}])
    user.end_turn(talk.say(ANSWER))
    said = user.sql("SELECT text FROM passages WHERE kind = 'prompt' ORDER BY place")
    assert said == [(ASK,), ("and mind the pagination",), ("the shop is in Bangkok",)]


@pytest.mark.parametrize("has_original", [True, False])
def test_the_turns_that_a_codex_fork_copies_are_stored_once(user, has_original):
    original = Rollout(user, "0001").task(ASK, ANSWER)
    fork = Rollout(user, "0002", start=original.clock).record("session_meta", **original.header)
    fork.task(ASK, ANSWER).event("task_started", turn_id="0003").ask("Check the build").say(BUILD)
    if not has_original:
        original.path.unlink()
    user.run("backfill")
    assert len(user.passages("expires_on")) == len(user.passages("nightly")) == 1
