"""A pattern that is newer than the text stands for any rule that is."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from support.secrets import TOKEN

from somtum.app.doctor import runner
from somtum.store import old_secrets
from somtum.store.tables import TABLES

SECRET = "zanzibar77"


@pytest.fixture(autouse=True)
def only_this_check(monkeypatch):
    """The others take seconds, and their repairs might do this one's work."""
    monkeypatch.setattr(runner, "_OTHERS", {"old_secrets": runner._OTHERS["old_secrets"]})


def check(user, *flags):
    report = json.loads(user.run("doctor", "--json", *flags, status=None).stdout)
    user.settle()
    return next(each for each in report["checks"] if each["name"] == "old_secrets")


def add_pattern(user, *flags):
    user.run("config", "set", "privacy.redact_patterns", r'["zanz\\w+"]', *flags)


def test_it_is_found_and_scrubbed_from_every_file_of_the_home(user, model):
    user.set("sync.journal", "true")
    user.run("sync", "--remote", user.folder)  # The project's own mailbox.
    talk = user.conversation().ask(f"Why does the door take {SECRET}?")
    user.end_turn(talk.say(f"The door takes {SECRET} because the quokka lock was never reset."))
    edited = user.remember(f"The gate code is {SECRET}", "--tag", SECRET)
    user.run("edit", edited, env={"EDITOR": f"sed -i.bak s/gate/{SECRET}x/"})
    user.run("forget", user.remember(f"Forgotten {SECRET}"))
    user.remember(f"Everywhere {SECRET}", "--global")
    user.hook("session_start")
    user.settle()
    user.end_turn(talk, "PreCompact")
    user.prompt(f"Does the quokka lock on the door take {SECRET}?", session="other")
    (user.folder / "drafts/a").mkdir(parents=True)
    (user.folder / "drafts/a/memory.md").write_text(f"unsaved {SECRET}")
    assert check(user)["ok"]
    for place in ("backups", "memories", "sync", "../../warmstart"):
        assert user.holders_of(SECRET, user.folder / place)

    add_pattern(user, "--global")
    found = check(user)
    assert not found["ok"] and edited in found["detail"] and SECRET not in found["detail"]
    assert user.holders_of(SECRET)

    assert check(user, "--fix")["ok"]
    assert user.holders_of("zanzibar") == []
    assert any("[REDACTED]" in each for each in user.passages("quokka lock"))
    assert user.sql("SELECT count(*) FROM passage_vectors") == user.sql(
        "SELECT count(*) FROM passages"
    )
    assert (user.folder / "drafts/a/memory.md").read_text() == "unsaved [REDACTED]"
    user.run("capture", talk.path)
    assert user.holders_of("zanzibar") == []


def test_a_secret_that_only_a_backup_holds_is_found(user):
    user.remember("Kept")
    user.hook("session_start")
    user.settle()
    (backup,) = (user.folder / "backups").glob("*.sqlite")
    with closing(sqlite3.connect(backup)) as db, db:
        db.execute("UPDATE observations SET body = ?", [f"use {TOKEN}"])
    assert "1 backup" in check(user)["detail"]
    assert check(user, "--fix")["ok"] and user.holders_of(TOKEN[4:]) == [] and backup.exists()


def test_each_project_is_held_to_its_own_patterns(user):
    others = [user.home / name for name in ("strict", "lax")]
    for folder in others:
        folder.mkdir()
        user.remember(f"In {folder.name} {SECRET}", cwd=folder)
    user.run("config", "set", "privacy.redact_patterns", r'["zanz\\w+"]', cwd=others[0])
    assert check(user, "--fix")["ok"]
    assert [user.titles(cwd=folder) for folder in others] == [
        ["In strict [REDACTED]"],
        [f"In lax {SECRET}"],
    ]


def test_sync_neither_undoes_a_scrub_nor_loses_an_edit_to_it(new_user, tmp_path):
    one, two, remote = new_user(), new_user(), tmp_path / "remote"

    def sync(*devices):
        for device in devices:
            device.run("sync", "--remote", remote)

    for device in (one, two):
        device.set("sync.journal", "true")
    one.end_turn(one.conversation().ask("What opens it?").say(f"The lock opens with {SECRET}."))
    edited, pinned = (one.remember(f"The {name} code is {SECRET}") for name in ("door", "safe"))
    sync(one, two)
    add_pattern(one)
    assert check(one, "--fix")["ok"]
    sync(one)
    assert one.holders_of(SECRET, remote) == []

    two.run("edit", edited, env={"EDITOR": "sed -i.bak s/door/gate/"})
    two.run("pin", pinned)
    sync(two, one, two, one)
    shutil.rmtree(remote)  # Then each device sends everything again.
    sync(two, one)
    assert one.holders_of("zanzibar") == []
    assert {"The gate code is [REDACTED]", "The safe code is [REDACTED]"} <= set(one.titles())


def test_a_pattern_that_matches_the_mark_does_not_fail_for_ever(user):
    user.remember("The code is QWERTYUI")
    user.set("privacy.redact_patterns", '["[A-Z]{8}"]')
    assert check(user, "--fix")["ok"] and user.titles() == ["The code is [REDACTED]"]


def test_every_table_with_text_to_purge_is_scanned():
    purged = {table.name for table in TABLES if isinstance(table.purge, str)}
    emptied_or_without_text = {"injections", "passage_vectors", "turn_memories"}
    assert purged - emptied_or_without_text <= {source.table for source in old_secrets.SOURCES}
