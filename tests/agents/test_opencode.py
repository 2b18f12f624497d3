"""What is particular to OpenCode. The contract's tests cover the rest."""

import json
import shutil

import pytest
from support.agents import ANSWER, ASK, ERROR, patch_of
from support.opencode import (
    SUMMARY,
    Talk,
    call,
    database_of,
    overflowing,
    run_opencode,
    serving,
    shell,
    text,
)
from support.user import SOMTUM

from somtum.agents import launcher, registry
from somtum.agents.opencode.paths import PROJECT_PLUGIN

RULE = "Never edit the migrations by hand."
QUESTION = "Is VAT rounded per line in the cart?"


def init(user, *flags, **options):
    return user.run("init", "-y", "--agent", "opencode", *flags, **options)


def hook(user, name, session="next", **payload):
    payload = json.dumps({"session_id": session, "cwd": user.project, **payload}, default=str)
    printed = user.run("hook", name, "--agent", "opencode", stdin=payload).stdout
    assert "ERROR" not in user.log()
    return json.loads(printed or "{}")


def end_turn(user, talk):
    hook(user, "post_session", talk.session, event="session.idle")


def turns(talk):
    return list(registry.open_transcript(talk.location).turns(0, {}))


def test_only_what_the_user_typed_opens_a_turn(user):
    talk = Talk(user).ask('"Fix the \\"VAT\\" test"', text("Always use tabs.", synthetic=True))
    talk.say(ANSWER).message("user", {"type": "compaction"}).say(SUMMARY, summary=True)
    talk.message("user", text("Continue if you have next steps.", synthetic=True))
    talk.message("user", text("The following tool was executed by the user", synthetic=True))
    talk.run("ls").ask("And the invoice?")
    talk.message("assistant", error={"name": "MessageAbortedError"})

    first, second = turns(talk)
    assert [ask.text for ask in first.asks] == ['Fix the "VAT" test']
    assert (first.answer, first.steps, first.interrupted) == (ANSWER, [], False)
    assert (second.asks[0].text, second.interrupted) == ("And the invoice?", True)


def test_steps_are_read_with_their_outcome_and_a_subagents_are_its_parents(user):
    talk = Talk(user).ask(ASK).run("pytest", ERROR, 1)
    talk.tool("bash", {"command": "rm -r build"}, error="The user rejected permission.")
    talk.tool("apply_patch", {"patchText": patch_of("shop/pricing.py")})
    child = Talk(user, parent=talk.session)
    child.clock = talk.clock + 100
    talk.tool("task", {"prompt": "Test it."}, sessionId=child.session).say(ANSWER)
    child.run("pytest -q")

    (turn,) = turns(talk)
    assert [(step.action, step.target, step.succeeded) for step in turn.steps] == [
        ("command", "pytest", False),
        ("command", "rm -r build", None),
        ("edit", "shop/pricing.py", True),
        ("delegate", "", True),
        ("command", "pytest -q", True),
    ]


def test_each_turn_is_captured_once_and_an_undone_one_is_taken_back(user):
    talk = Talk(user).ask("Which port does the shop use?").say("The shop listens on port 8123.")
    end_turn(user, talk)
    undone_from = talk.clock + 1000
    end_turn(user, talk.fix_vat())
    end_turn(user, talk)
    assert len(user.passages("8123")) == 1 and any("VAT" in each for each in user.titles())

    talk.sql("DELETE FROM message WHERE time_created >= ?", undone_from)
    end_turn(user, talk.ask("Leave that. Where are the logs?").say("They are in var/log."))
    assert user.passages("8123") and not any("VAT" in each for each in user.titles())


def test_backfill_leaves_the_store_as_it_was_and_skips_damaged_rows(user):
    talk = Talk(user).fix_vat()
    talk.insert("part", "z", talk.last, b"\xff{")
    talk.insert("message", "m", talk.session, talk.clock + 1, "[]")
    before = talk.file.read_bytes()
    assert user.json("backfill", "--agent", "opencode")["added"] == 1
    assert talk.file.read_bytes() == before


def test_a_store_is_found_in_a_folder_with_an_odd_name(user):
    talk, folder = Talk(user).fix_vat(), user.home / "ข้อมูล #1 ?50%"
    shutil.move(talk.file.parents[1], folder)
    env = {"XDG_DATA_HOME": str(folder)}
    assert user.json("backfill", "--agent", "opencode", env=env)["added"] == 1


def test_a_store_that_cannot_be_read_is_reported_and_stops_no_hook(user):
    Talk(user)
    database_of(user).write_bytes(b"not a database" * 100)
    assert "opencode.db" in user.run("backfill", "--agent", "opencode", status=None).stderr
    user.remember(RULE, "--pin")
    assert RULE in hook(user, "session_start")["context"]


def test_a_cached_answer_is_a_hint_since_a_plugin_cannot_answer(user):
    assert not registry.get("opencode").hook_format.parse("pre_prompt", {}).can_answer


@pytest.mark.parametrize("flags", [[], ["--global"]])
def test_uninstall_leaves_only_what_was_there(user, flags):
    folder = user.home / ".config/opencode" if flags else user.project / ".opencode"
    init(user, *flags)
    user.run("uninstall", *flags)
    assert not folder.exists()

    folder.mkdir()
    (folder / "opencode.jsonc").write_text("// mine\n{}")
    init(user, *flags)
    user.run("uninstall", *flags)
    assert {each.name: each.read_text() for each in folder.iterdir()} == {
        "opencode.jsonc": "// mine\n{}"
    }


def test_a_plugin_of_the_users_or_the_teams_is_neither_changed_nor_run(user):
    file = user.write(PROJECT_PLUGIN, "export const Mine = async () => ({})")
    assert "not Somtum's plugin" in init(user, status=1).stderr
    user.run("uninstall")
    assert "Mine" in file.read_text()

    file.unlink()
    init(user)
    user.git("add", "-f", PROJECT_PLUGIN)
    assert "is in git" in init(user, status=1).stderr
    assert "somtum.js" not in user.run("doctor", status=None).stdout
    user.run("uninstall")
    assert file.exists()


@pytest.mark.e2e
@pytest.mark.processes
def test_doctor_runs_the_hooks_and_notices_a_removed_program_or_disabled_plugins(user):
    init(user)
    assert "captured a test turn" in user.run("doctor").stdout

    plugin = user.project / PROJECT_PLUGIN
    plugin.write_text(plugin.read_text().replace(SOMTUM, "/gone/somtum"))
    said = user.run("doctor", status=1, env={"OPENCODE_PURE": "1"}).stdout
    assert "/gone/somtum" in said and "OPENCODE_PURE" in said


def test_the_real_client_carries_a_fix_to_a_prompt_a_file_and_an_error(user, opencode_program):
    file = str(user.write("shop/pricing.py", "total = per_line()\n"))
    user.write("check.sh", f"grep -q round_once shop/pricing.py || {{ echo '{ERROR}'; exit 1; }}")
    user.commit()
    init(user)
    edit = call("edit", filePath=file, oldString="per_line", newString="round_once")
    check, missing = shell("sh check.sh"), call("read", filePath=file + "c")
    run_opencode(opencode_program, user, ASK, check, missing, edit, check, ANSWER)
    (memory,) = user.json("export")
    assert (memory["kind"], memory["files"]) == ("bugfix", ["shop/pricing.py"])
    assert user.passages("VAT") and user.git("status", "--porcelain") == "M shop/pricing.py"

    run = run_opencode(opencode_program, user, QUESTION, call("somtum_recall", query="VAT"), "No.")
    assert "rounds once" in run.sent(0)
    assert "rounds once" in run.requests[1]["messages"][-1]["content"]
    for step in (call("read", filePath=file), shell(f"echo '{ERROR}'; false")):
        run = run_opencode(opencode_program, user, "hello", step, "Hello.")
        assert "rounds once" in run.requests[1]["messages"][-1]["content"]
    assert "ERROR" not in user.log()


def test_the_real_client_gets_rules_once_in_a_subagent_and_after_a_compaction(
    user, opencode_program
):
    init(user)
    init(user, "--global")
    user.remember(RULE, "--pin")
    task = call("task", description="Look", prompt="Look around.", subagent_type="general")
    replies = (
        task,
        shell("echo looked"),
        "Nothing.",
        overflowing(shell("true")),
        shell("true"),
        ANSWER,
    )
    run = run_opencode(opencode_program, user, ASK, *replies)
    assert [run.sent(request).count(RULE) for request in range(6)] == [1] * 6
    assert SUMMARY in run.sent(4) and ASK in run.requests[4]["messages"][0]["content"]
    assert user.sql("SELECT count(*) FROM turns") == [(1,)]

    after = run_opencode(opencode_program, user, "go on", "Yes.", resume=True).sent(0)
    assert SUMMARY in after and after.count(RULE) == 1 and "ERROR" not in user.log()


def test_the_real_client_loses_no_context_to_an_undo_a_failed_tool_or_a_manual_compaction(
    user, opencode_program
):
    file = str(user.write("shop/pricing.py", "total = round_once()\n"))
    init(user, "--no-mcp")
    user.remember(RULE, "--pin")
    user.remember("Prices are kept in satang.", "--kind", "decision", "--file", "shop/pricing.py")
    failing = call("edit", filePath=file, oldString="absent", newString="x")
    replies = "The shop listens on port 8123.", failing, shell("true"), "Hello.", "Yes."
    with serving(opencode_program, user, *replies) as (post, run):
        talk = "/session/" + post("/session")["id"]
        first = post(f"{talk}/message", parts=[text("Which port does the shop use?")])
        post(f"{talk}/revert", messageID=first["info"]["parentID"])
        post(f"{talk}/message", parts=[text("hello")])
        post(f"{talk}/summarize", providerID="local", modelID="scripted")
        post(f"{talk}/message", parts=[text("go on")])
        post("/instance/dispose")
    assert [run.sent(request).count(RULE) for request in range(5)] == [1] * 5
    assert "8123" not in run.sent(1) and SUMMARY in run.sent(4)
    assert "satang" in run.requests[3]["messages"][-1]["content"]
    assert "ERROR" not in user.log()


def test_the_real_clients_past_is_backfilled_and_its_first_read_is_gated(user, opencode_program):
    body = "    order.total += surcharge(order)\n" * 9
    file = user.write("big.py", "".join(f"def step_{n}(order):\n{body}" for n in range(12)))
    read = call("read", filePath=str(file))
    user.set("file_gating.enabled", "true")
    init(user, "--no-mcp")
    question = 'How is the "surcharge" applied?'
    run_opencode(opencode_program, user, question, read, "In twelve steps.")
    run = run_opencode(opencode_program, user, "hello", read, read, "Hello.")
    first, second = (request["messages"][-1]["content"] for request in run.requests[1:])
    assert "111: def step_11(order)" in first and "order.total" not in first
    assert "order.total" in second

    shutil.rmtree(user.data)
    user.run("backfill", "--agent", "opencode")
    assert question in user.passages("surcharge")


@pytest.mark.parametrize("script", [None, "echo '{\"half'", "exec sleep 600"])
def test_the_real_client_works_with_somtum_removed_broken_or_stuck(
    user, opencode_program, monkeypatch, script
):
    program = user.home / "bin/somtum"
    program.parent.mkdir()
    monkeypatch.setattr(launcher, "program", lambda: [str(program)])
    init(user)
    assert str(program) in (user.project / PROJECT_PLUGIN).read_text()
    if script:
        program.write_text(f"#!/bin/sh\n{script}\n")
        program.chmod(0o755)

    file = user.project / "new.py"
    write = call("write", filePath=str(file), content="x = 1\n")
    run = run_opencode(opencode_program, user, "Make a file.", write, shell("false"), "It is made.")
    assert file.read_text() == "x = 1\n" and "It is made." in run.printed
