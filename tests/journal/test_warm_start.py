import json

import pytest
from support.real_client import Message, tool
from support.secrets import TOKEN

from somtum.core import home
from somtum.core.project import locate
from somtum.core.state import warm_start_files
from somtum.core.text.strings import units

RULE = "Never touch the migrations folder; the DBA owns it."


@pytest.fixture
def talk(user):
    talk = (
        user.conversation()
        .ask("Show me the schema")
        .say("It has orders and carts.")
        .ask(RULE)
        .say("Understood.")
    )
    for number in range(200):
        talk.ask(f"Rename the helper number {number}").edit(f"shop/helper_{number}.py").say(
            "Renamed it."
        )
    talk.ask(f"Add partial refunds to checkout, with the key {TOKEN}")
    talk.tool("TaskCreate", "Task #1 created", subject="Write the model").tool(
        "TaskCreate", "Task #2 created", subject="HookSpec the API"
    )
    talk.tool("TaskUpdate", taskId="1", status="completed").edit("shop/refunds.py").run("make lint")
    return talk.run("pytest -q", "E   KeyError: 'refund_id'", failed=True)


def after_compaction(user, talk):
    return user.told("session_start", session=talk.session, source="compact")


def test_it_holds_the_rules_and_the_work_and_is_given_once_to_its_own_window(user, talk):
    for _ in range(2):
        assert user.end_turn(talk, "PreCompact") == {}
        assert user.holders_of(TOKEN) == []
        assert "before it was compacted" not in user.prompt("continue") + user.told(
            "session_start", source="compact"
        )

        context = after_compaction(user, talk)
        for part in (
            RULE,
            "Add partial refunds",
            "HookSpec the API",
            "shop/refunds.py",
            "`make lint`",
            "KeyError: 'refund_id'",
        ):
            assert part in context
        assert "Write the model" not in context
        assert user.prompt("continue", session=talk.session) == ""


def test_an_old_install_gets_it_with_the_next_prompt_even_with_injection_off(user, talk):
    user.set("injection.enabled", "false")
    user.end_turn(talk.edit("shop/refunds.py").run("pytest -q"), "PreCompact")
    context = user.prompt("continue", session=talk.session)
    assert RULE in context and "unresolved" not in context


def test_it_expires(user, talk):
    user.end_turn(talk, "PreCompact")
    (file,) = user.data.glob(f"warmstart/ws_{user.id}_*.json")
    file.write_text(
        json.dumps({**json.loads(file.read_text()), "created_at": home.now() - 31 * 60_000})
    )
    assert after_compaction(user, talk) == "" and not file.exists()


@pytest.mark.e2e
def test_with_hundreds_of_rules_and_pins_it_stays_under_the_cap_in_whole_items(user, library):
    talk = user.conversation()
    for number in range(300):
        talk.ask(f"Never ship gadget{number} on a Friday {'🚫' * 30}.").say("OK.")
    for number in range(30):
        library.remember(f"Rule {number} {'🚫 stop. ' * 300}", pinned=True)
    user.end_turn(talk, "PreCompact")

    context = after_compaction(user, talk)
    assert (
        8_000 < units(context) <= 10_000
        and "more did not fit" in context
        and "more are pinned" in context
    )
    assert all(line.endswith("🚫.") for line in context.splitlines() if line.startswith("- Never"))


def test_two_windows_in_one_millisecond_keep_both_files(user, monkeypatch):
    moment, project = home.now(), locate(".")
    monkeypatch.setattr(home, "now", lambda: moment)
    for window in "ab":
        warm_start_files.save(project.id, window, f"for {window}")
    assert [warm_start_files.take(project.id, window) for window in "aab"] == ["for a", "", "for b"]


def test_a_purged_rule_does_not_come_back(user):
    talk = user.conversation().ask(RULE).say("Understood.")
    user.end_turn(talk, "PreCompact")
    user.run("purge", user.json("list")[0]["id"])
    assert user.holders_of("the DBA owns") == []
    user.end_turn(talk, "PreCompact")
    assert user.holders_of("the DBA owns") == []


def test_a_large_transcript_is_left_to_the_worker(user):
    talk = user.conversation().ask(RULE).say("Understood.").ask("Read the logs")
    for _ in range(5):
        talk.tool("Read", "x" * 6_000_000)
    user.end_turn(talk, "PreCompact")
    assert "[warm_start] ok" in user.log() and RULE in after_compaction(user, talk)


def test_the_real_client_gets_an_early_rule_back_after_two_compactions(user, claude):
    user.run("init", "-y")
    session = claude("Show me the schema", "It has orders and carts.").session_id
    for prompt in (RULE, *(f"Describe the table number {number}" for number in range(4))):
        claude(prompt, resume=session)
    claude("/compact", "<summary>Tables were discussed.</summary>", resume=session)

    # The second compaction comes in the middle of a turn.
    full = Message(tool("Bash", command="echo working").blocks, input_tokens=990_000)
    run = claude("go ahead", full, "<summary>More tables.</summary>", "Done.", resume=session)
    assert run.transcript.read_text().count('"subtype":"compact_boundary"') == 2
    assert run.reached_model("More tables.", -1) and not run.reached_model(
        "Tables were discussed.", -1
    )
    assert run.reached_model(f"- {RULE}", -1)
    assert not claude("go ahead").reached_model("in their words")
