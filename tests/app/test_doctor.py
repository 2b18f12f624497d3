import json
import subprocess

import pytest
from support.user import SOMTUM

from somtum.store import backups
from somtum.store.connection import connect


def failures(user, *flags):
    done = user.run("doctor", "--json", *flags, status=None)
    report = json.loads(done.stdout)
    failed = {check["name"]: check for check in report["checks"] if not check["ok"]}
    assert done.returncode == bool(failed) != report["ok"] and all(
        check["fix"] for check in failed.values()
    )
    return failed


@pytest.mark.e2e
@pytest.mark.parametrize("remote", [None, "git@github.com:example/shop"])
def test_it_proves_the_chain_and_changes_no_memory(new_user, remote):
    user = new_user(remote=remote)
    user.remember("Kept")
    assert list(failures(user)) == ["hooks_installed"]
    assert failures(user, "--fix") == {}
    user.settle()
    assert user.titles() == ["Kept"] and [each["id"] for each in user.json("projects")] == [user.id]
    assert user.holders_of("heliotrope") == []


@pytest.mark.e2e
@pytest.mark.parametrize("file", ["shop/.claude/settings.local.json", "home/.claude.json"])
def test_a_moved_environment_is_found_and_rewired(user, file):
    user.run("init", "-y")
    path = user.home.parent / file
    path.write_text(path.read_text().replace(SOMTUM, "/moved/bin/somtum"))
    assert "/moved/bin/somtum" in failures(user)["chain"]["detail"]
    assert failures(user, "--fix") == {}


@pytest.mark.e2e
def test_each_kind_of_trouble_is_named(user, model):
    user.run("init", "-y", "--no-mcp")
    user.remember("Carts live in Redis")
    user.settle()
    user.sql("DELETE FROM keywords")
    next(user.folder.glob("memories/*/*.md")).unlink()
    next(user.data.glob("models/*/onnx/*")).write_bytes(b"broken")
    user.write(".somtum/config.json", '{"injection": {"k": 0}}')
    user.set("sync.remote", "/no/such/share/here")
    (user.home / "somtum").write_text("#!/bin/sh\n")
    (user.home / "somtum").chmod(0o755)
    user.env["PATH"] = f"{user.home}:{user.env['PATH']}"

    assert set(failures(user)) == {"fts5", "memories", "embeddings", "config", "sync", "path"}
    assert set(failures(user, "--fix")) == {"embeddings", "config", "sync", "path"}
    assert user.titles("search", "redis") == ["Carts live in Redis"]


@pytest.mark.e2e
def test_uncaptured_conversations_are_reported_at_the_next_start_and_read(user):
    user.run("init", "-y")
    user.conversation("busy").ask("Run the slow suite").tool("Bash", command="make slow")
    assert "systemMessage" not in user.hook("session_start", session="first")
    user.settle()
    user.conversation().fix_vat()
    assert "capture" in failures(user)
    assert "1 recent conversation went uncaptured" in user.hook("session_start")["systemMessage"]
    user.settle()
    assert len(user.titles()) == 1 and failures(user) == {}


def test_a_transcript_in_an_unknown_format_is_reported(user):
    talk = user.conversation()
    talk.path.write_text((json.dumps({"type": "novel", "words": "x" * 1000}) + "\n") * 200)
    user.end_turn(talk)
    assert "format may be new" in user.hook("session_start")["systemMessage"]


DAMAGE = {
    "header": lambda whole: b"garbage!" * 20 + whole[160:],
    "cut short": lambda whole: whole[: len(whole) // 2],
    "holes": lambda whole: whole[:40_000] + b"\xff" * 60_000 + whole[100_000:],
    "empty": lambda whole: b"",
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_database_is_set_aside_and_recovered(user, library, damage):
    user.run("init", "-y", "--no-mcp")
    edited, forgotten = library.remember("Old wording"), library.remember("Forgotten since")
    library.capture(user.conversation("purged").ask("Never feed the zanzibar.").say("OK.").path)
    backups.take(store := connect(str(user.folder / "db.sqlite"), user.id), "weekly")
    store.close()
    user.run("edit", edited.id, env={"EDITOR": "sed -i.bak s/Old/New/"})
    user.run("forget", forgotten.id)
    user.run("purge", user.json("search", "zanzibar")[0]["id"])
    library.remember("Only in a copy\n\n---\nwith more", pinned=True, tags=["ร้าน"])
    user.conversation().fix_vat()
    file = user.folder / "db.sqlite"
    file.write_bytes(broken := DAMAGE[damage](file.read_bytes()))

    assert list(failures(user)) == ["db_open"] and file.read_bytes() == broken
    assert failures(user, "--fix") == {}
    assert [each.read_bytes() for each in user.folder.glob("damaged/*/db.sqlite")] == [broken]
    assert [title[:9] for title in user.titles()] == ["Fixed VAT", "Only in a", "New wordi"]
    assert user.json("export")[1]["body"].endswith("---\nwith more") and user.titles(
        "list", "--pinned"
    )
    assert user.titles("list", "--forgotten") == ["Forgotten since"]


def test_log_shows_errors_and_follows(user):
    user.prompt("hello")
    user.run("hook", "pre_prompt", stdin="oops")
    assert (
        len(user.run("log").stdout.splitlines()) == 2
        and len(user.run("log", "--errors").stdout.splitlines()) == 1
    )
    with user.start("log", "-f", "-n", 1, stdout=subprocess.PIPE) as process:
        try:
            assert b"ERROR" in process.stdout.readline()
            user.hook("pre_read")
            assert b"[pre_read]" in process.stdout.readline()
        finally:
            process.terminate()


def test_the_commits_are_read_again_after_a_recovery(user):
    user.commit("Lower the timeout\n\nThe balancer cuts at sixty seconds.")
    user.run("remember", "Carts live in Redis")
    assert user.passages("balancer")
    (user.folder / "db.sqlite").write_text("junk")
    user.run("doctor", "--fix", status=None)
    assert user.passages("balancer")
