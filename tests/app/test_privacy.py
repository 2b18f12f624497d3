import json
import sqlite3
from contextlib import closing

import pytest
from support.real_client import MockApi, strings
from support.secrets import TOKEN


def everything_on(user, api):
    user.env |= {"ANTHROPIC_BASE_URL": api.url, "ANTHROPIC_API_KEY": "dummy"}
    user.run("config", "set", "extraction.min_new_tokens", "0")
    for key, value in {
        "extraction.backend": "anthropic",
        "file_gating.enabled": "true",
        "sync.enabled": "true",
        "sync.remote": user.home / "remote",
    }.items():
        user.set(key, value)


def test_a_secret_from_any_way_in_is_nowhere_afterwards(user):
    user.write("big.py", f"def login(token='{TOKEN}'):\n" + "    pass\n" * 400)
    talk = (
        user.conversation()
        .ask("Where is the deploy key read?")
        .read("big.py")
        .say(f"In big.py, as {TOKEN}.")
    )
    with MockApi() as api:
        everything_on(user, api)
        user.end_turn(talk, last_assistant_message=f"In big.py, as {TOKEN}.")
        talk.ask(f"Never print {TOKEN} again. Deploy with it.").tool(
            "TodoWrite", todos=[{"content": TOKEN, "status": "pending"}]
        )
        talk.run(
            f"export KEY={TOKEN} && ./deploy https://me:{TOKEN}@host/x",
            f"fatal: {TOKEN} was refused",
            failed=True,
        )
        talk.say(f"It failed because {TOKEN} expired.").edit(f"{TOKEN}.env").run(
            f"./deploy --token {TOKEN}"
        ).say(f"Deployed with {TOKEN}.")
        user.prompt(f"Where is the deploy key {TOKEN} read?")
        user.hook("post_tool", error=f"fatal: {TOKEN} was refused")
        user.remember(TOKEN, "--title", TOKEN, "--tag", TOKEN, "--file", TOKEN)
        user.run(
            "import",
            "-",
            stdin=json.dumps(
                dict.fromkeys(("id", "title", "body", "session_id", "git_branch"), TOKEN)
                | {"kind": "other"}
            ),
        )
        with user.mcp() as server:
            server.use(
                "update",
                id=server.use("remember", title="A key", body=TOKEN)["id"],
                body=f"Now {TOKEN}",
            )
            server.use("recall", query=TOKEN)
            server.use("cache_lookup", prompt=TOKEN)
        user.end_turn(talk, "PreCompact")

    assert api.requests and not any(TOKEN in text for text in strings(api.requests))
    assert user.json("cache", "list") and user.holders_of("[REDACTED]", user.data / "warmstart")
    assert user.holders_of("[REDACTED]", user.home / "remote") and user.sql(
        "SELECT 1 FROM file_fingerprints"
    )
    assert user.holders_of(TOKEN[4:]) == user.holders_of(TOKEN[4:], user.home / "remote") == []


def test_a_purged_memory_is_nowhere_afterwards_backups_included(user, model):
    talk = (
        user.conversation()
        .ask("Why is the zanzibar flag needed?")
        .say("The zanzibar flag hides quokka refunds.")
    )
    with MockApi() as api, user.mcp() as server:
        everything_on(user, api)
        user.end_turn(talk)
        assert server.told("pre_prompt", prompt="Does the zanzibar flag hide quokka refunds?")
        memory_id = user.json("list")[0]["id"]
        user.run("edit", memory_id, env={"EDITOR": "sed -i.bak s/hides/gates/"})
        user.hook("session_start")
        user.end_turn(talk, "PreCompact")
        assert user.holders_of("quokka", user.folder / "backups") and user.holders_of(
            "quokka", user.home / "remote"
        )

        user.run("purge", memory_id)
        user.run("sync")
        user.run("capture", talk.path)
        for word in ("zanzibar", "quokka"):
            assert user.holders_of(word) == user.holders_of(word, user.home / "remote") == []


def test_an_excluded_project_is_never_captured(user):
    user.run("config", "set", "capture.exclude", json.dumps([str(user.project)]), "--global")
    talk = user.conversation().fix_vat().ask("Where is VAT rounded?").say("In add_vat.")
    for event in ("Stop", "PreCompact"):
        user.end_turn(talk, event, last_assistant_message="In add_vat.")
    assert user.holders_of("add_vat") == []


def test_restrictions_hold_when_a_project_gains_a_remote(new_user):
    user = new_user(remote=None)
    user.remember("Kept")
    user.set("privacy.redact_patterns", '["add_vat"]')
    user.git("remote", "add", "origin", "git@github.com:example/shop")
    user.end_turn(user.conversation().fix_vat())
    assert len(user.titles()) == 2 and user.holders_of("add_vat") == [
        str(user.folder / "config.json")
    ]


def test_capture_waits_while_its_restrictions_cannot_be_read(user):
    user.set("privacy.redact_patterns", '["add_vat"]')
    whole = (user.folder / "config.json").read_text()
    (user.folder / "config.json").write_text(whole + ",")
    user.end_turn(user.conversation().fix_vat())
    assert user.titles() == [] and "capture waits" in user.hook("session_start")["systemMessage"]
    user.settle()
    (user.folder / "config.json").write_text(whole)
    assert "[REDACTED]" in user.titles()[0]


def test_a_later_pattern_keeps_a_secret_in_the_history_off_the_remote(user):
    memory_id = user.remember("The door code is zanzibar")
    user.set("privacy.redact_patterns", '["zanzibar"]')
    user.run("edit", memory_id, env={"EDITOR": "sed -i.bak s/zanzibar/elsewhere/"})
    user.run("sync", "--remote", user.home / "remote")
    assert user.holders_of("zanzibar", user.home / "remote") == []


@pytest.mark.e2e
def test_a_purge_says_when_a_reader_delays_it_and_survives_a_damaged_backup(user):
    memory_id = user.remember("The zanzibar flag")
    (user.folder / "backups").mkdir()
    (user.folder / "backups/1-weekly.sqlite").write_text("zanzibar" * 999)
    with closing(sqlite3.connect(user.folder / "db.sqlite")) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM observations").fetchall()
        assert "Another program is reading" in user.run("purge", memory_id).stderr
    assert user.titles() == user.holders_of("zanzibar") == []
