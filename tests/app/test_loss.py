"""A database that is deleted, emptied or replaced, and what recovery must and must not bring back."""

import os
import shutil
from contextlib import closing

import pytest

from somtum.app.doctor import recovery
from somtum.app.doctor.runner import examine
from somtum.app.runtime.lifecycle import project_at
from somtum.core import home
from somtum.store import backups
from somtum.store.connection import connect
from somtum.store.schema.migrations import open_store


def back_up(file):
    with closing(connect(str(file), "")) as store:
        return backups.take(store, "weekly")


def another(file, _backup):
    (other := file.parent / "other").mkdir()
    open_store(str(other / "db"), "other", str).close()
    os.replace(other / "db", file)


LOSSES = {
    "deleted": lambda file, _backup: file.unlink(),
    "emptied": lambda file, _backup: file.write_bytes(b""),
    "older": lambda file, backup: os.replace(shutil.copy(backup, file.parent / "new"), file),
    "another": another,
}


def fix(user):
    """The checks of `doctor --fix` up to the search index. The later ones start processes."""
    for name, result in examine(project_at(user.project), fix=True):
        assert result.ok, result.detail
        if name == "fts5":
            break
    user.settle()


def lose(user):
    user.settle()
    (user.folder / "db.sqlite").unlink()


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("scope", ["project", "global"])
def test_a_lost_database_is_reported_and_nothing_else_is_lost(user, library, loss, scope):
    file = user.data / "global.db" if scope == "global" else user.folder / "db.sqlite"
    library.remember("Zanzibar is in the backup", scope=scope)
    forgotten = library.remember("Zanzibar was forgotten", scope=scope)
    backup = back_up(file)
    library.remember("Zanzibar came later", scope=scope)
    user.run("forget", forgotten.id)
    LOSSES[loss](file, backup)
    kept = {each: each.read_bytes() for each in [backup, *file.parent.glob("memories/*/*")]}

    for command in (["rebuild"], ["list"], ["export", "--all"], ["remember", "More"]):
        assert f"{file} is damaged" in user.run(*command, status=1).stderr
    assert "doctor --fix" in user.run("status", status=None).stdout
    assert "doctor --fix" in user.hook("session_start")["systemMessage"]
    assert len(kept) == 3 and kept == {each: each.read_bytes() for each in kept}
    fix(user)
    assert sorted(user.titles("search", "zanzibar")) == [
        "Zanzibar came later",
        "Zanzibar is in the backup",
    ]


@pytest.mark.parametrize("left", ["memories", "backups"])
def test_a_home_from_before_the_stamp_is_guarded_too(user, left):
    user.remember("Kept")
    back_up(user.folder / "db.sqlite")
    lose(user)
    (user.folder / "db.sqlite.stamp").unlink()
    shutil.rmtree(user.folder / ({"memories", "backups"} - {left}).pop())
    assert "doctor --fix" in user.run("rebuild", status=1).stderr
    assert user.json("projects")[0]["memories"] is None
    fix(user)
    assert user.titles() == ["Kept"]


def test_neither_rebuild_nor_rotation_removes_a_last_copy(user):
    """An earlier version has already put a new database in the place of the lost one."""
    file = user.folder / "db.sqlite"
    user.remember("Kept")
    old = back_up(file)
    another(file, None)
    (user.folder / "db.sqlite.stamp").unlink()
    (note := next(user.folder.glob("memories/*")) / "mine.md").write_text("My own quokka")
    assert "2 Markdown files" in user.run("rebuild").stderr and note.exists()
    with closing(connect(str(file), user.id)) as store:
        for _ in range(4):
            os.utime(backups.of(store)[-1], (0, 0))
            backups.take_due(store)
        assert len(backups.of(store)) == 3 and old.exists()
    fix(user)
    assert user.titles() == ["Kept"] and user.holders_of("quokka")


def talk_of(user, animal):
    talk = user.conversation(animal).ask(f"What does the {animal} service do?")
    talk.say(f"First I look at where {animal} keeps its ledger.").run("ls")
    user.end_turn(talk.say("It settles invoices every night, and retries them twice."))
    return talk


def test_the_journal_returns_from_the_backup_and_the_transcripts(user):
    talk_of(user, "quokka").path.unlink()
    back_up(user.folder / "db.sqlite")
    talk_of(user, "wombat")
    before = user.passages("quokka wombat")
    lose(user)
    user.run("pause")
    fix(user)
    assert len(before) == 4 and sorted(user.passages("quokka wombat")) == sorted(before)


def test_the_journal_returns_from_the_readable_part_of_a_damaged_file(user):
    talk_of(user, "quokka").path.unlink()
    page = user.sql("SELECT rootpage FROM sqlite_master WHERE name = 'term_counts'")[0][0]
    with (user.folder / "db.sqlite").open("r+b") as stream:
        stream.seek((page - 1) * 2048)
        stream.write(b"\xff" * 2048)
    fix(user)
    assert list(user.folder.glob("damaged/*/db.sqlite")) and len(user.passages("quokka")) == 2


@pytest.mark.parametrize(
    "source",
    [
        "backup",
        *(pytest.param(each, marks=pytest.mark.e2e) for each in ("transcripts", "later backfill")),
    ],
)
def test_recovery_honours_every_pause_forget_and_purge(user, source):
    talks = {name: talk_of(user, name) for name in ("ibis", "lynx", "newt", "orca", "puma", "tern")}

    def passage(name):
        found = user.json("search", "--journal", f"{name} ledger")
        return next(each["id"] for each in found if f"{name} keeps" in each["text"])

    user.run("forget", restored := passage("tern"))
    if source == "backup":
        back_up(user.folder / "db.sqlite")
    user.run("restore", restored)
    user.run("forget", passage("ibis"))
    user.run("purge", passage("lynx"))
    user.run("forget", talks["newt"].session)
    user.run("purge", talks["orca"].session)
    user.run("pause")
    talk_of(user, "yak")
    user.run("resume")
    user.set("capture.enabled", "false")
    talk_of(user, "zebu")
    user.set("capture.enabled", "true")
    words = "ibis lynx newt orca puma tern yak zebu"
    before, titles = set(user.passages(words, "-k", 50)), user.titles()
    assert len(before) == 6

    for _ in range(2 if source == "transcripts" else 1):
        lose(user)
        if source == "later backfill":
            user.set("capture.enabled", "false")
        fix(user)
        user.set("capture.enabled", "true")
        user.run("backfill")
        after = set(user.passages(words, "-k", 50))
        # A turn that could not be read again, and of which something was hidden, stays out whole.
        assert after == before or (
            source == "later backfill" and len(after & before) == len(after) == 4
        )
        assert user.titles() == titles
        for text in ("lynx keeps", "orca", "yak service", "zebu service"):
            assert not user.holders_of(text if " " in text else f"{text} service")


def test_a_purged_rule_does_not_return_through_its_repetition(user):
    for name in ("one", "two"):
        user.end_turn(user.conversation(name).ask("Never feed the zanzibar.").say("OK."))
    [rule] = user.json("list")
    user.run("purge", rule["id"])
    lose(user)
    fix(user)
    assert not user.holders_of("zanzibar")


def test_an_interrupted_recovery_still_counts_as_damage(user, monkeypatch):
    talk_of(user, "quokka")
    lose(user)
    with monkeypatch.context() as patch:
        patch.setattr(recovery, "_reread_transcripts", lambda _: home.write("/dev/null/x", ""))
        user.run("doctor", "--fix", status=1)
    user.run("list", status=1)
    fix(user)
    assert len(user.passages("quokka")) == 2


@pytest.mark.e2e
@pytest.mark.processes
@pytest.mark.parametrize(
    "loss",
    [
        "deleted",
        pytest.param("emptied", marks=pytest.mark.e2e),
        pytest.param("another", marks=pytest.mark.e2e),
    ],
)
def test_a_running_server_notices_the_loss_and_the_recovery(user, library, loss):
    library.remember("The zanzibar flag gates refunds")
    with user.mcp() as server:
        assert "zanzibar" in server.told("pre_prompt", prompt="zanzibar refunds")
        library.remember("Carts live in Redis")
        LOSSES[loss](user.folder / "db.sqlite", None)
        assert "doctor --fix" in server.hook("session_start", session="next")["systemMessage"]
        refusal = server.call("remember", title="More", body="More", kind="other")
        assert refusal["isError"] and "doctor --fix" in refusal["content"][0]["text"]
        recovery.recover(project_at(user.project), user.id)
        assert "zanzibar" in server.told("pre_prompt", session="later", prompt="zanzibar refunds")
    assert len(user.titles()) == 2
