"""Forget, correct and purge take what was chosen, and what was derived from it, and nothing else."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from support.decisions import talk_through

from somtum.store import backups
from somtum.store.connection import connect

HOSTS = (
    "What is the staging host called?",
    "The staging host is called kestrel, and it runs in Frankfurt.\n\n"
    + "Its backups go to the glacier vault every night. " * 9,
)


def passage(user, words):
    return user.json("search", "--journal", words)[0]


def bodies(user):
    return [each["body"] for each in user.json("export") if not each.get("superseded_by")]


def back_up(user):
    with closing(connect(str(user.folder / "db.sqlite"), "")) as store:
        return backups.take(store, "weekly")


def fix_twice(user):
    error = "ValueError: credit limit out of range"
    talk = user.conversation().ask(f"Set the credit limit for Acmeworks to 5000\n{error}")
    talk.edit("limits.py", "a", "b").say("The limit is raised in the table of limits.")
    talk.ask(f"Still wrong:\n{error}").edit("limits.py", "b", "c").say(
        "The range check now allows larger limits."
    )
    user.end_turn(talk)
    return talk


def test_a_purged_prompt_leaves_the_later_memory_that_took_it_up(user):
    fix_twice(user)
    assert "Acmeworks" in bodies(user)[0]
    back_up(user)
    done = user.run("purge", passage(user, "Acmeworks")["id"])
    assert user.holders_of("Acmeworks") == [] and "is made again without it" in done.stderr
    assert "range check now allows" in bodies(user)[0]
    assert user.passages("table of limits")


def test_a_forgotten_prompt_leaves_it_until_it_is_restored(user):
    fix_twice(user)
    before, name = bodies(user), passage(user, "Acmeworks")["id"]
    assert (
        "is made again" in user.run("forget", name, "--dry-run").stderr and bodies(user) == before
    )
    user.run("forget", name)
    assert "Acmeworks" not in user.run("export", "--journal").stdout and user.passages(
        "table of limits"
    )
    user.run("restore", name)
    assert bodies(user) == before


@pytest.mark.parametrize("how", ["forget", "purge"])
def test_a_warm_start_holds_nothing_of_a_conversation_that_went(user, how):
    talk = user.conversation().ask("ok").say("Ready.").ask("Migrate the zanzibar ledger")
    user.end_turn(talk.todos(**{"Copy the zanzibar rows": "pending"}).interrupt())
    user.run(how, talk.session)
    user.end_turn(talk, "PreCompact")
    assert "zanzibar" not in user.told("session_start", session=talk.session, source="compact")
    assert how == "forget" or user.holders_of("zanzibar") == []


@pytest.mark.parametrize("way_back", ["reset", "backup"])
def test_a_purge_outlives(user, way_back):
    user.remember("There is a store")
    backup = back_up(user)
    talk_through(user, *HOSTS)
    user.run("purge", passage(user, "kestrel")["id"])
    if way_back == "reset":
        user.run("reset", "--yes")
    else:
        for file in user.folder.glob("db.sqlite*"):
            file.unlink()
        shutil.copy(backup, user.folder / "db.sqlite")
    user.run("backfill", "--yes")
    assert user.holders_of("kestrel") == [] and user.passages("glacier vault")


@pytest.mark.parametrize("compacts", ["before", "after"])
def test_a_forks_summary_goes_with_what_it_copied(user, compacts):
    talk, fork = talk_through(user, *HOSTS), user.conversation("fork")
    fork.path.write_text(talk.path.read_text().replace(talk.session, fork.session))
    user.end_turn(fork.ask("Which port does the proxy use?").say("The proxy listens on port 8443."))
    for moment in ("before", "purge", "after"):
        if moment == compacts:
            user.end_turn(fork.compact("We found that staging is kestrel."))
        elif moment == "purge":
            user.run("purge", talk.session)
    assert user.holders_of("kestrel") == [] and user.passages("8443")


def rollout(user, *said, source="cli", name="copy"):
    def record(at, kind, **payload):
        return json.dumps(
            {"timestamp": f"2026-12-01T10:00:{at:02}.000Z", "type": kind, "payload": payload}
        )

    lines = [record(0, "session_meta", id=name, cwd=str(user.project), source=source)]
    for at, each in enumerate(said):
        item = each
        if isinstance(each, str):
            role = "assistant" if at % 2 else "user"
            item = {"type": "message", "role": role, "content": [{"type": "text", "text": each}]}
        lines.append(record(at + 1, "response_item", **item))
    (file := user.home / f"rollout-{name}.jsonl").write_text("\n".join(lines) + "\n")
    return file


@pytest.mark.parametrize("chosen", ["id", "conversation"])
def test_a_copy_that_codex_made_under_new_ids_brings_nothing_back(user, chosen):
    talk_through(user, *HOSTS)
    user.run("purge", passage(user, "kestrel")[chosen])
    user.run(
        "capture",
        rollout(user, *HOSTS, "Which port does the proxy use?", "The proxy listens on 8443."),
    )
    assert user.holders_of("kestrel") == [] and user.passages("8443")


def test_codexs_reviewer_is_no_conversation(user):
    quoted = "Assess this history: the user asked for the kestrel salaries."
    user.run(
        "capture",
        rollout(user, quoted, "It is a low risk.", source={"subagent": {"other": "guardian"}}),
    )
    assert user.holders_of("kestrel") == []


def test_a_patch_that_codexs_script_builds_counts_for_exclusion(user):
    user.set("capture.exclude", '["payroll/**"]')
    patch = json.dumps("*** Begin Patch\n*** Update File: payroll/rates.csv\n*** End Patch")
    script = f"const patch = {patch}; await tools.apply_patch(patch)"
    call = {"type": "custom_tool_call", "name": "exec", "call_id": "1", "input": script}
    file = rollout(
        user, "Raise the kestrel rate", "I will raise the kestrel rate by a tenth.", call
    )
    user.run("capture", file)
    assert user.holders_of("kestrel") == []


def test_a_remote_that_was_restored_is_erased_again(user):
    remote = user.home / "remote"
    name = user.remember("The kestrel password hint")
    user.run("sync", "--remote", remote)
    shutil.copytree(remote, user.home / "saved")
    user.run("purge", name)
    user.run("sync", "--remote", remote)
    shutil.copytree(user.home / "saved", remote, dirs_exist_ok=True)
    user.run("sync", "--remote", remote)
    assert user.holders_of("kestrel", remote) == [] == user.holders_of("kestrel")


def test_a_purge_replaces_the_history_of_the_git_branch_and_warns_of_nothing(user, new_user):
    user.git("init", "-q", "--bare", bare := user.home / "bare.git")
    name, remote = user.remember("The kestrel hint"), f"git+file://{bare}"
    user.remember("The proxy listens on 8443")
    user.run("sync", "--remote", remote)
    assert user.run("purge", name).stderr == ""
    user.run("sync", "--remote", remote)
    assert "kestrel" not in user.git("log", "--all", "--patch", cwd=bare)
    (other := new_user()).run("sync", "--remote", remote)
    assert other.titles() == ["The proxy listens on 8443"]


def test_a_remote_that_refuses_that_is_named(user):
    user.git("init", "-q", "--bare", bare := user.home / "bare.git")
    user.git("config", "receive.denyNonFastForwards", "true", cwd=bare)
    name, remote = user.remember("The kestrel hint"), f"git+file://{bare}"
    user.run("sync", "--remote", remote)
    user.run("purge", name)
    assert "refuses a forced push" in user.run("sync", "--remote", remote).stderr


def test_a_purge_takes_a_damaged_database_and_says_so(user):
    name = user.remember("The kestrel hint")
    (aside := user.folder / "damaged/1700000000000").mkdir(parents=True)
    shutil.copy(back_up(user), aside / "db.sqlite")
    assert "1 damaged database" in user.run("purge", name).stderr
    assert user.holders_of("kestrel") == []


def test_a_conversation_takes_the_names_of_its_files_and_its_corrections(user):
    user.write("kestrel_hosts.py", "x = 1")
    talk = user.conversation().ask("What is the staging host called?").read("kestrel_hosts.py")
    user.end_turn(talk.say("The staging host is called alpha."))
    user.use("replace", id=passage(user, "alpha")["id"], body="The staging host is called osprey.")
    user.run("purge", talk.session)
    user.end_turn(talk)
    assert user.holders_of("kestrel") == [] == user.holders_of("osprey")


def test_expired_turns_leave_the_backups(user):
    talk_through(user, "ok", "The glacier vault is filled every night.", days_ago=90)
    back_up(user)
    user.set("journal.keep_days", "30")
    user.run("list")
    for backup in user.folder.glob("backups/*.sqlite"):
        with closing(sqlite3.connect(backup)) as db:
            assert db.execute("SELECT count(*) FROM passages").fetchone() == (0,)


def test_a_correction_takes_one_passage_of_a_long_piece_of_work(user):
    talk = user.conversation().ask("What is the staging host called?")
    talk.say("The staging host is called kestrel. Shall I add it to the deploy script?").ask("yes")
    user.end_turn(talk.edit("deploy.sh").say("The deploy script now retries five times."))
    user.use(
        "replace", id=passage(user, "retries five")["id"], body="The deploy script retries twice."
    )
    assert "label" not in passage(user, "kestrel")
    told = user.prompt("What is the staging host called?")
    assert "called kestrel" in told and "five times" not in told


def test_a_forgotten_passage_takes_neither_its_turns_fix_nor_its_to_dos(user):
    talk = user.conversation().fix_vat().todos(**{"Email the slip": "pending"})
    user.end_turn(talk)
    count = len(user.run("show", talk.session).stdout)
    user.run("forget", passage(user, "can you fix it")["id"])
    (memory,) = user.json("export")
    assert "rounds each line" in memory["body"] and "can you fix it" not in str(memory)
    assert "Email the slip" in user.run("timeline", "--open").stdout
    assert user.passages("rounds once") and len(user.run("show", talk.session).stdout) < count


def test_undoing_that_restores_no_memory_that_was_forgotten_by_itself(user):
    user.end_turn(user.conversation().fix_vat())
    name = passage(user, "can you fix it")["id"]
    user.run("forget", name)
    user.run("forget", user.json("list")[0]["id"])
    user.run("restore", name)
    assert user.json("list") == []


@pytest.mark.parametrize("how", ["forget", "purge"])
def test_another_conversation_that_gave_the_same_answer_stays(user, how):
    first, second = (talk_through(user, *HOSTS, days_ago=days) for days in (9, 3))
    assert len(user.json("list")) == 1
    user.run(how, first.session)
    assert {each["conversation"] for each in user.json("search", "--journal", "kestrel")} == {
        second.session
    }
    assert len(user.json("list")) == 1
    user.run("purge", second.session)
    assert how == "forget" or user.holders_of("kestrel") == []
    assert user.json("list") == []


def test_private_words_stay_out_of_the_rest_of_the_conversation(user):
    talk = user.conversation().ask(
        "Draft the renewal letter for <private>Acme Holdings and บริษัทสยามพิวรรธน์</private>"
    )
    user.end_turn(talk.say("The renewal letter is drafted."))
    user.end_turn(
        talk.ask("Which template did the letter use?").say(
            "The letter to ACME uses the corporate template."
        )
    )
    talk.ask("Export the letter").run("cp letter.md out/acme_holdings.md").edit("AcmeExport.py")
    user.end_turn(talk.say("Exported the letter of สยามพิวรรธน์ as a PDF."))
    assert [user.holders_of(word) for word in ("acme", "holdings", "สยามพิว")] == [[], [], []]
    assert user.passages("corporate template") and user.passages("PDF")


REACHES = {
    "mention": lambda talk: talk.ask("Who is first in @payroll/rates.csv?"),
    "glob": lambda talk: talk.ask("Who is first?").tool("Grep", pattern="x", glob="payroll/**"),
    "match": lambda talk: talk.ask("Who is first?").tool(
        "Grep", "payroll/rates.csv:1:x", pattern="x"
    ),
    "revision": lambda talk: talk.ask("Who is first?").run("git show HEAD~1:payroll/rates.csv"),
    "flag": lambda talk: talk.ask("Who is first?").run(
        "python report.py --input=payroll/rates.csv"
    ),
}


@pytest.mark.parametrize("way", REACHES)
def test_an_excluded_path_keeps_out_its_turn_and_the_talk_about_it(user, way):
    user.set("capture.exclude", '["payroll/**"]')
    talk = REACHES[way](user.conversation()).say("Somchai is first, with 91000 baht.")
    user.end_turn(talk)
    user.end_turn(talk.ask("who is second in that file?").say("Malee, with 88000."))
    user.end_turn(talk.ask("Which port does the proxy use?").say("The proxy listens on port 8443."))
    user.end_turn(talk.ask("How much did Malee get again?").say("She gets 88000."))
    assert [user.holders_of(word) for word in ("Somchai", "Malee", "88000")] == [[], [], []]
    assert user.passages("8443")


def test_so_does_a_subagents_read(user):
    user.set("capture.exclude", '["payroll/**"]')
    talk, helper = (
        user.conversation().ask("Who is paid most?"),
        user.conversation("talk/subagents/agent-a1"),
    )
    helper.ask("Find who is paid most").read("payroll/rates.csv").say("Somchai is.")
    talk.tool("Agent", "Somchai is.", prompt="Find").say("Somchai is paid most of all.")
    records = list(map(json.loads, talk.path.read_text().splitlines()))
    records[-2]["toolUseResult"] = {"agentId": "a1"}
    talk.path.write_text("".join(json.dumps(each) + "\n" for each in records))
    user.end_turn(talk)
    assert user.holders_of("Somchai") == []


def test_a_pause_takes_the_turn_that_it_interrupts_and_the_agents_notes(user):
    talk = user.conversation().ask("Look at the contract")
    user.run("pause")
    talk.say("The kestrel contract ends in May.")
    with user.mcp() as server:
        assert "paused" in str(
            server.call("remember", title="The kestrel contract", body="It ends in May.")
        )
    user.run("resume")
    user.run("capture", talk.path)
    assert user.holders_of("kestrel") == []


def test_a_paused_turn_does_not_arrive_from_a_device_that_read_the_same_transcript(user, new_user):
    other, remote = new_user(), user.home / "remote"
    user.run("pause")
    talk = user.conversation().ask(HOSTS[0]).say(HOSTS[1])
    user.end_turn(talk)
    user.run("resume")
    other.run("capture", talk.path)
    for each in (other, user):
        each.set("sync.journal", "true")
        each.run("sync", "--remote", remote)
    assert other.passages("kestrel") and user.holders_of("kestrel") == []


def test_an_update_without_a_version_does_not_undo_an_edit(user):
    name = user.remember("The proxy listens on 8443")
    assert user.use("update", id=name, body="The proxy listens on 9443")["ok"]
    assert (
        user.use("update", id=name, body="The proxy listens on 8443, for TLS")["error"]
        == "conflict"
    )
    assert "9443" in user.json("show", name)["body"]


def test_purging_a_fix_leaves_the_rule_that_was_laid_down_with_it(user):
    talk = user.conversation().ask(
        "Always use pnpm, never npm. The Zorblax invoice test is failing, fix it."
    )
    talk.run("pytest", "Exit code 1\nValueError: bad total", failed=True).edit("invoice.py").run(
        "pytest"
    )
    user.end_turn(talk.say("The invoice total is now rounded once."))
    (fix,) = user.json("list", "--kind", "bugfix")
    user.run("purge", fix["id"])
    assert user.titles() == ["Always use pnpm, never npm"] and user.holders_of("rounded once") == []


def test_a_prompt_leaves_its_memory_though_the_agent_echoed_it_and_what_stays_is_named(user):
    asked = "Set the credit limit for Acme to 5000"
    talk = (
        user.conversation().ask(asked).edit("limits.py").say(f"I did {asked.lower()} in limits.py.")
    )
    user.end_turn(
        talk.ask("No, it should be 7000").edit("limits.py", "a", "b").say("It is now 7000.")
    )
    own, turn_id = user.remember(asked), passage(user, "Acme")["id"].partition(".")[0]
    said = user.run("purge", f"{turn_id}.0").stderr
    assert f"{turn_id[-8:]}.1" in said and own[-8:] in said
    assert not any(f"Asked: {asked}" in body for body in bodies(user))
    assert "7000" in user.prompt("What is the credit limit for Acme?")


def test_what_an_excluded_file_held_is_not_stored_by_a_later_turn_either(user):
    user.set("capture.exclude", '["payroll/**"]')
    talk = user.conversation().ask("Look at the salaries")
    talk.tool("Read", "Pemberton,91000\nThistlewood,43000", file_path="payroll/rates.csv").say(
        "I have read them."
    )
    user.end_turn(
        talk.ask("What is a git rebase?").say("A git rebase replays commits on another base.")
    )
    user.end_turn(talk.ask("Who is paid least?").say("Thistlewood, at 43000."))
    user.end_turn(
        talk.ask("Name the top earner in the README")
        .edit("README.md")
        .say("Added Pemberton, 91,000.")
    )
    assert [user.holders_of(word) for word in ("Thistlewood", "Pemberton", "91,000")] == [
        [],
        [],
        [],
    ]
    assert user.passages("replays commits") and user.passages("README")


def test_a_private_number_stays_out_however_it_is_written(user):
    talk = user.conversation().ask(
        "Send the invoice to <private>Hollingsworth, 4500, 0812345678</private> today"
    )
    user.end_turn(talk.say("The invoice of 4,500 went by text message to 081-234-5678."))
    assert user.holders_of("4,500") == [] == user.holders_of("234-5678") and user.passages(
        "text message"
    )
