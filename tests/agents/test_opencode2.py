"""What differs in OpenCode 2."""

import json
import shutil

import pytest
from support import opencode
from support.agents import ANSWER, ASK, ERROR
from support.opencode import call, overflowing, text
from support.opencode2 import SUMMARY, Talk, once_offered, run_opencode2, shell

from somtum.agents import registry
from somtum.agents.opencode.paths import PROJECT_PLUGIN
from somtum.core.project import locate

RULE = "Never edit the migrations by hand."


def turns(talk):
    return list(registry.open_transcript(talk.location).turns(0, {}))


def results(run):
    """What each tool gave the model, in the last request."""
    return [str(each["content"]) for each in run.requests[-1]["messages"] if each["role"] == "tool"]


def test_a_prompt_joins_the_turn_until_the_client_goes_idle(user):
    talk = Talk(user).ask(ASK).run("pytest", ERROR, 1).message("synthetic", text="Go on.")
    talk.ask("Use decimals.")
    talk.tool("shell", {"command": "rm -r build"}, error={"type": "aborted", "message": "No."})
    talk.idle("interrupted").ask("And the invoice?")
    talk.message("assistant", error={"type": "aborted"})

    first, second = turns(talk)
    assert [ask.text for ask in first.asks] == [ASK, "Use decimals."]
    assert [step.succeeded for step in first.steps] == [False, None]
    assert (second.asks[0].text, second.interrupted) == ("And the invoice?", True)


def test_content_is_read_from_the_table_of_parts_where_it_has_been_moved(user):
    talk = Talk(user).ask(ASK).message("assistant", finish="stop")
    talk.sql("CREATE TABLE session_part (message_id, ordinal, data)")
    talk.insert("session_part", talk.last, 0, json.dumps(text(ANSWER)))
    talk.ask("And the invoice?").say("It is right.")
    assert [turn.answer for turn in turns(talk)] == [ANSWER, "It is right."]


@pytest.mark.parametrize("continued_in", [0, 1])
def test_a_conversation_in_both_versions_is_read_once_from_where_it_went_on(user, continued_in):
    old = opencode.Talk(user)
    copy = Talk(user, old.session)
    copy.clock = old.clock
    old.fix_vat(), copy.fix_vat()
    (old, copy)[continued_in].ask("Which port does the shop use?").say("It listens on port 8123.")
    opencode.Talk(user).ask("Where are the logs?").say("They are in var/log.")
    Talk(user).ask("Where is the cache?").say("It is in var/cache.")

    user.run("backfill", "--agent", "opencode")
    assert user.passages("8123") and user.sql("SELECT count(*) FROM turns") == [(4,)]


@pytest.mark.parametrize(
    "change", ["ALTER TABLE session_v2 RENAME TO chat", "CREATE TABLE session_v3 (id)"]
)
def test_backfill_names_a_store_with_unknown_tables(user, change):
    Talk(user).fix_vat().sql(change)
    assert "opencode.db" in user.run("backfill", "--agent", "opencode", status=None).stderr
    assert bool(user.titles()) == change.startswith("CREATE")


@pytest.mark.e2e
@pytest.mark.processes
def test_doctor_replaces_a_plugin_that_only_version_1_loads(user):
    user.run("init", "-y", "--agent", "opencode")
    plugin = user.project / PROJECT_PLUGIN
    current = plugin.read_text()
    plugin.write_text(current.replace("export default", "export const Somtum ="))
    assert "OpenCode 2 cannot load" in user.run("doctor", status=1).stdout
    user.run("doctor", "--fix")
    assert plugin.read_text() == current


def test_the_real_client_carries_a_fix_to_a_prompt_a_file_an_error_and_a_tool(
    user, opencode2_program
):
    file = "shop/pricing.py"
    user.write(file, "total = per_line()\n")
    user.write("check.sh", f"grep -q round_once {file} || {{ echo '{ERROR}'; exit 1; }}")
    body = "    order.total += surcharge(order)\n" * 9
    user.write("big.py", "".join(f"def step_{n}(order):\n{body}" for n in range(12)))
    user.set("file_gating.enabled", "true")
    user.commit()
    user.run("init", "-y", "--agent", "opencode")
    edit = call("edit", path=file, oldString="per_line", newString="round_once")
    check, read = shell("sh check.sh"), call("read", path="big.py")
    run_opencode2(opencode2_program, user, ASK, read, check, edit, check, ANSWER)
    (memory,) = user.json("export")
    assert (memory["kind"], memory["files"]) == ("bugfix", [file])

    # A conversation is told each memory once, so the prompt and the file have their own.
    user.remember("Invoices are numbered by fiscal year.", "--kind", "decision")
    user.remember("Checks must stay POSIX.", "--kind", "decision", "--file", "check.sh")
    steps = (
        shell(f"echo '{ERROR}'; false"),
        call("read", path="check.sh"),
        read,
        once_offered(call("somtum_recall", query="VAT")),
    )
    question = "Are invoices numbered by fiscal year?"
    run = run_opencode2(opencode2_program, user, question, *steps, "Yes.")
    at_error, at_file, gated, *_, recalled = results(run)
    assert "Invoices are numbered" in run.sent(0) and "Invoices are numbered" not in run.printed
    assert "rounds once" in at_error and "POSIX" in at_file and "rounds once" in recalled
    assert "111: def step_11(order)" in gated and "order.total" not in gated
    assert "ERROR" not in user.log()

    shutil.rmtree(user.data)
    user.run("backfill", "--agent", "opencode")
    assert question in user.passages("fiscal") and any("VAT" in each for each in user.titles())


def test_the_real_client_gets_rules_once_in_a_subagent_and_after_a_compaction(
    user, opencode2_program
):
    user.run("init", "-y", "--agent", "opencode")
    user.run("init", "-y", "--agent", "opencode", "--global")
    user.remember(RULE, "--pin")
    task = call("subagent", agent="general", description="Look", prompt="Look around.")
    replies = task, shell("echo looked"), "Nothing.", overflowing(shell("true")), SUMMARY, ANSWER
    run = run_opencode2(opencode2_program, user, ASK, *replies)
    assert [run.sent(request).count(RULE) for request in range(6)] == [1] * 6
    assert SUMMARY in run.sent(5) and ASK in str(run.requests[5]["messages"][0]["content"])
    assert user.sql("SELECT count(*) FROM turns") == [(1,)] and "ERROR" not in user.log()

    (location,) = registry.get("opencode").transcripts.of_project(locate(str(user.project)))
    (turn,) = registry.open_transcript(location).turns(0, {})
    assert [step.target for step in turn.steps] == ["", "echo looked", "true"]
