"""The user decides what the journal keeps, and what they removed stays gone."""

import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
from support import ROOT
from support.agents import Rollout

from somtum.store.database import FORMAT

ASIDE = "The zebrafish vault is mounted twice."


def two_turns(talk):
    talk.ask("Why is the backup slow?").say(ASIDE).run("make backup")
    talk.say("The backup is slow because it compresses on one core.")
    return talk.ask("Where do the invoices live?").say("The invoices live in Glacier.")


def claude_code(user):
    return two_turns(user.conversation())


def codex(user):
    return two_turns(Rollout(user))


def read_again(user, talk):
    """From a copy under another name and conversation id, and with no record of the first read."""
    copy = user.home / "copy.jsonl"
    copy.write_text(
        talk.path.read_text().replace(talk.session, "0198c0de-0000-7000-8000-00000000beef")
    )
    user.sql("DELETE FROM transcripts")
    user.run("backfill")
    user.run("capture", copy)


def id_of(user, what, talk):
    if what == "conversation":
        return talk.session
    return user.json("search", *(["--journal", "zebrafish"] if what == "passage" else ["backup"]))[
        0
    ]["id"]


@pytest.mark.parametrize("agent", [claude_code, codex])
@pytest.mark.parametrize("what", ["passage", "memory", "conversation"])
def test_forgetting_hides_until_it_is_restored(user, agent, what):
    talk = agent(user)
    user.run("backfill")
    wanted = id_of(user, what, talk)

    user.run("forget", wanted)
    read_again(user, talk)

    assert (
        user.passages("zebrafish") == []
        and "zebrafish" not in user.run("show", talk.session).stdout
    )
    assert "zebrafish" not in user.run("export", "--journal").stdout
    assert (
        bool(user.passages("compresses"))
        == bool(user.titles("search", "backup"))
        == (what == "passage")
    )
    assert bool(user.passages("Glacier")) == bool(user.json("timeline")) == (what != "conversation")
    user.run("restore", wanted)
    assert user.passages("zebrafish") == [ASIDE] and len(user.titles()) == 2


@pytest.mark.parametrize("what", ["passage", "memory", "thread", "conversation"])
def test_restoring_what_is_not_hidden_says_that_there_is_nothing_to_restore(user, what):
    talk = claude_code(user)
    user.run("backfill")
    wanted = id_of(user, what, talk) + (".t" if what == "thread" else "")

    assert "left as it is" in user.run("restore", wanted).stdout
    user.run("forget", wanted)
    assert "Restored" in user.run("restore", wanted).stdout
    assert user.json("restore", wanted)["restored"] is False


@pytest.mark.parametrize("agent", [claude_code, codex])
@pytest.mark.parametrize("what", ["passage", "memory", "conversation"])
def test_a_purge_leaves_its_words_in_no_file(user, agent, what):
    talk = agent(user)
    user.run("backfill")
    user.hook("session_start")
    user.prompt("is the zebrafish vault mounted twice?")
    user.settle()
    assert list(user.folder.glob("backups/*")) and user.holders_of("zebrafish")

    user.run("purge", id_of(user, what, talk))
    read_again(user, talk)

    assert user.holders_of("zebrafish") == []
    assert bool(user.holders_of("compresses")) == (what == "passage")
    assert bool(user.passages("Glacier")) == (what != "conversation")
    assert user.json("doctor", status=None)["checks"] and user.run("rebuild")


def test_a_passage_takes_the_memory_that_quotes_it_along(user):
    claude_code(user)
    user.run("backfill")
    answer = user.json("search", "--journal", "compresses")[0]["id"]

    assert (
        "Why is the backup slow?" in user.run("forget", answer).stderr
        and user.titles("search", "backup") == []
    )
    user.run("restore", answer)
    assert user.titles("search", "backup")
    user.run("purge", answer)
    assert user.holders_of("compresses") == []


def test_a_summary_goes_when_anything_that_it_may_repeat_goes(user):
    talk = claude_code(user).compact(f"Summary so far: {ASIDE}").ask("thanks").say("Welcome.")
    user.end_turn(talk)

    user.run("forget", memory := id_of(user, "memory", talk))
    assert user.passages("zebrafish") == []
    user.run("purge", memory)
    user.end_turn(talk.compact(f"Summary again: {ASIDE}").ask("bye").say("Bye."))
    assert user.holders_of("zebrafish") == []


def test_forgetting_everything_hides_turns_that_made_no_memory_and_purge_follows(user):
    user.end_turn(user.conversation().ask("thanks").say("The zebrafish says hello."))
    assert user.titles() == [] and user.passages("zebrafish")

    user.run("forget", "--all", "--yes")
    assert user.passages("zebrafish") == []
    user.run("purge", "--older-than", "0m")
    assert user.holders_of("zebrafish") == []


def test_what_was_paused_excluded_or_private_is_never_written(user):
    talk = user.conversation()
    user.run("pause")
    user.end_turn(talk.ask("What is the pausedword?").say("The pausedword is blue."))
    user.run("resume")
    user.set("capture.exclude", '["payroll/**"]')
    talk.ask("Check the salaries").say("Opening the excludedword sheet.").read("payroll/a.csv").say(
        "Fine."
    )
    talk.ask("Rotate the login <private>privateword</private> now").say("I rotated privateword.")
    user.end_turn(
        talk.compact("Summary: pausedword, excludedword")
        .ask("Where do invoices live?")
        .say("In Glacier.")
    )
    user.set("capture.exclude", "[]")
    read_again(user, talk)

    assert user.passages("Glacier")
    assert [
        word for word in ("pausedword", "excludedword", "privateword") if user.holders_of(word)
    ] == []


def test_with_the_journal_off_memories_go_on_and_a_later_backfill_fills_it(user):
    user.set("journal.enabled", "false")
    user.end_turn(claude_code(user))
    assert user.holders_of("zebrafish") == [] and len(user.titles()) == 2 and user.json("timeline")

    user.set("journal.enabled", "true")
    assert user.json("backfill")["added"] == 0 and user.passages("zebrafish")


def test_keep_days_removes_old_turns_and_leaves_their_memories(user):
    old = two_turns(user.conversation("old", start=datetime.now(UTC) - timedelta(days=40)))
    user.conversation("new").fix_vat()
    user.run("backfill")

    user.set("journal.keep_days", "30")
    assert user.passages("zebrafish") == []
    read_again(user, old)

    assert (
        user.holders_of("zebrafish") == [] and user.passages("add_vat") and len(user.titles()) == 3
    )


def test_reset_removes_the_journal(user):
    user.end_turn(claude_code(user))
    user.run("reset", "--yes")

    assert user.holders_of("zebrafish") == []


@pytest.mark.parametrize("format_name", ["json", "jsonl"])
def test_export_and_import_carry_the_journal(user, new_user, format_name):
    talk = (
        claude_code(user)
        .ask("Add a fee")
        .write("fee.py", "FEE_IN_SATANG = 250\n")
        .todos(**{"Test the fee": "pending"})
    )
    user.end_turn(talk)
    exported = user.run("export", "--journal", "--format", format_name).stdout
    other = new_user()
    other.write("fee.py", "FEE_IN_SATANG = 250\n")

    assert other.json("import", "-", "--dry-run", stdin=exported)["passages"] == 7
    assert other.json("import", "-", stdin=exported)["passages"] == 7
    for command in (
        ["show", talk.session],
        ["timeline"],
        ["timeline", "--open"],
        ["blame", "fee.py:1"],
    ):
        assert other.json(*command) == user.json(*command)
    other.run("purge", id_of(other, "passage", talk))
    assert (
        other.json("import", "-", stdin=exported)["passages"] == 0
        and other.holders_of("zebrafish") == []
    )
    assert "zebrafish" not in user.run("export").stdout


def test_merging_projects_merges_their_journals(user):
    user.end_turn(claude_code(user))
    former = user.id
    user.git("remote", "set-url", "origin", "https://github.com/example/other.git")
    user.end_turn(user.conversation("second").fix_vat())

    user.run("projects", "merge", former)

    assert user.passages("zebrafish") == [ASIDE] and len(user.json("timeline")) == 2


def as_format_1(user):
    """Put the store's rows into a database that the released version made."""
    current = user.folder / "db.sqlite"
    old = shutil.copyfile(ROOT / "tests/fixtures/format-1/home/global.db", user.home / "old.sqlite")
    with closing(sqlite3.connect(old)) as db, db:
        db.execute("DELETE FROM observations")
        db.execute("ATTACH ? AS new", [str(current)])
        for table in ("observations", "purged", "transcripts"):
            columns = ", ".join(row[1] for row in db.execute(f"PRAGMA main.table_info({table})"))
            db.execute(f"INSERT INTO main.{table} SELECT {columns} FROM new.{table}")
    shutil.move(old, current)
    (user.folder / "db.sqlite.stamp").unlink()


def test_an_upgrade_tells_the_user_once_and_backfill_honours_earlier_choices(user):
    user.set("journal.enabled", "false")
    talk = claude_code(user)
    for word in ("forgottenword", "purgedword"):
        talk.ask(f"Where does the {word} ledger live?").say("Let me see.").read("a.py").say(
            "It lives in Postgres."
        )
    user.end_turn(talk)
    user.run("pause")
    user.end_turn(talk.ask("What is the pausedword?").say("The pausedword is blue."))
    user.run("resume")
    user.run("forget", forgotten := user.json("search", "forgottenword")[0]["id"])
    user.run("purge", user.json("search", "purgedword")[0]["id"])
    user.set("journal.enabled", "true")
    as_format_1(user)

    assert "journal.enabled false" in user.hook("session_start", session="a")["systemMessage"]
    assert "journal" not in user.hook("session_start", session="b").get("systemMessage", "")
    assert user.json("backfill")["added"] == 0

    assert user.sql("PRAGMA user_version") == [(FORMAT,)] and user.passages("zebrafish") == [ASIDE]
    assert (
        user.holders_of("pausedword")
        == user.holders_of("purgedword")
        == user.passages("forgottenword")
        == []
    )
    user.run("restore", forgotten)
    assert user.passages("forgottenword")


def test_a_new_user_gets_no_word_of_an_upgrade(user):
    user.end_turn(claude_code(user))

    assert "systemMessage" not in user.hook("session_start")


def test_a_memory_that_outlives_its_turn_is_embedded_with_its_body(user, model):
    two_turns(user.conversation("old", start=datetime.now(UTC) - timedelta(days=40)))
    user.run("backfill")
    user.run("reindex")
    before = user.sql("SELECT doc, vector FROM vectors")

    user.set("journal.keep_days", "30")
    user.run("reindex")

    after = user.sql("SELECT doc, vector FROM vectors")
    assert len(after) == len(before) > 0 and set(after).isdisjoint(before)


def test_with_the_journal_off_it_is_searched_and_only_memories_are_injected(user):
    aside = "The carrier has no API for return labels, only for outbound ones."
    talk = user.conversation().ask("Let customers print a return slip for a parcel").say(aside)
    talk.write("returns.py", "PDF = True\n").todos(**{"Email the slip": "pending"})
    user.end_turn(talk.say("Return slips are now rendered as our own PDF."))
    prompt = "Does the carrier have an API for return labels, or do customers print a return slip?"
    assert aside in user.prompt(prompt, session="on")

    user.set("journal.enabled", "false")
    told = user.prompt(prompt, session="off")
    assert "our own PDF" in told and aside not in told
    assert "Email the slip" not in user.told("session_start", session="start")
    assert "Conversations on" not in user.prompt("What did we do today?", session="period")
    assert aside in user.passages("outbound")


def test_editing_a_passage_says_how_to_correct_it(user):
    talk = claude_code(user)
    user.run("backfill")
    assert "somtum supersede" in user.run("edit", id_of(user, "passage", talk), status=1).stderr
