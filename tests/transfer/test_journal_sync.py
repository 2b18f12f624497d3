"""The journal between one user's devices."""

import json
import shutil
from datetime import UTC, datetime, timedelta

import pytest

from somtum.app.runtime.lifecycle import project_at
from somtum.app.service import writing
from somtum.core import home
from somtum.transfer.remotes.mailbox import FolderMailbox
from somtum.transfer.sync.engine import Exchange
from somtum.transfer.sync.payload import Team

ASKED = "Let customers print a return slip for an order."
ZANZIBAR, QUOKKA = "Looking at the zanzibar ledger first.", "Now checking the quokka printer."
ANSWER = "Return slips are now rendered as our own PDF, because the carrier cannot issue them."


@pytest.fixture
def device(new_user, tmp_path):
    def make(journal=True):
        user = new_user()
        user.set("sync.remote", tmp_path)
        user.set("sync.journal", json.dumps(journal))
        return user

    return make


@pytest.fixture
def pair(device):
    return device(), device()


def sync(*users):
    for user in users:
        user.run("sync")


def work(user, name="talk", **options):
    talk = user.conversation(name, **options).ask(ASKED)
    talk.say(ZANZIBAR).read("shop/ledger.py").say(QUOKKA).edit("shop/returns.py").say(ANSWER)
    user.end_turn(talk)
    return talk


def id_of(user, words):
    (found,) = user.json("search", "--journal", words)
    return found["id"]


def journal(user):
    return user.sql(
        "SELECT id, place, text, passages.deleted_at FROM passages JOIN turns ON key = turn ORDER BY 1, 2"
    )


def copy_to(user, talk, owner):
    """The transcript, as the agent would have it on the other device."""
    copy = user.conversation(talk.path.stem, session=talk.session)
    copy.path.write_text(talk.path.read_text().replace(str(owner.project), str(user.project)))
    copy.last = talk.last
    return copy


def test_passages_the_timeline_and_open_work_arrive_and_are_not_sent_back(pair, tmp_path):
    laptop, desk = pair
    talk = work(laptop).ask("Plan the rest.").todos(**{"Email the slip": "pending"}).say("Noted.")
    laptop.end_turn(talk)
    assert laptop.json("sync", "status")["unsent"] >= 3
    sync(laptop, desk)
    assert desk.passages("zanzibar") == [ZANZIBAR]
    for command in (["timeline"], ["timeline", "--open"], ["blame", "shop/returns.py"]):
        assert desk.json(*command) == laptop.json(*command) != []
    assert [each.json("sync")["transferred"] for each in pair] == [0, 0]
    assert len(list(tmp_path.glob("sync/*.journal"))) == 1


def test_it_stays_home_until_it_is_turned_on_and_then_all_of_it_goes(device, tmp_path):
    laptop, desk = device(journal=False), device(journal=False)
    work(laptop)
    sync(laptop, desk)
    assert laptop.holders_of("zanzibar", tmp_path) == []

    laptop.set("sync.journal", "true")
    sync(laptop)
    done = desk.run("sync")
    assert "up to date" in done.stdout and "sync.journal" in done.stderr
    desk.set("sync.journal", "true")
    desk.set("journal.enabled", "false")
    sync(desk)
    assert desk.holders_of("zanzibar") == []
    desk.set("journal.enabled", "true")
    sync(desk)
    assert desk.passages("zanzibar") == [ZANZIBAR]


def test_a_projects_own_folder_serves_as_the_remote(new_user):
    laptop, desk = new_user(), new_user()
    desk.remember("Deploy with make ship")
    laptop.set("sync.remote", desk.folder)
    work(laptop)
    laptop.set("sync.journal", "true")
    sync(laptop)
    desk.end_turn(desk.conversation().fix_vat())
    assert desk.passages("zanzibar") == []

    desk.set("sync.journal", "true")
    desk.prompt("What is next?")
    desk.settle()
    sync(laptop)
    assert journal(desk) == journal(laptop) and laptop.passages("106.99")
    assert desk.passages("zanzibar") == [ZANZIBAR]


def test_rival_forgets_in_one_turn_both_hold_and_restores_travel(pair):
    laptop, desk = pair
    talk = work(laptop)
    sync(laptop, desk)
    first, second = id_of(laptop, "zanzibar"), id_of(desk, "quokka")
    laptop.run("forget", first)
    desk.run("forget", second)
    sync(laptop, desk, laptop)
    assert [each.passages("zanzibar quokka") for each in pair] == [[], []]

    desk.run("restore", first)
    sync(desk, laptop)
    assert laptop.passages("zanzibar quokka") == [ZANZIBAR]
    laptop.run("forget", talk.session)
    sync(laptop, desk)
    assert desk.passages("slip") == desk.titles() == []
    desk.run("restore", talk.session)
    sync(desk, laptop)
    assert laptop.passages("zanzibar quokka") == [ZANZIBAR] and laptop.titles()


@pytest.mark.parametrize("what", ["passage", "memory", "conversation"])
def test_a_purge_empties_both_devices_and_the_remote(pair, device, tmp_path, what):
    laptop, desk = pair
    talk = work(laptop)
    (memory,) = laptop.json("list")
    talk.compact("Summary: we read the zanzibar ledger.").ask("Is the wombat queue drained?")
    laptop.end_turn(talk.say("Yes."))
    sync(laptop, desk)
    found = desk.json("search", "--journal", "zanzibar")
    assert len(found) == 2
    passage = next(each["id"] for each in found if each["text"] == ZANZIBAR)
    desk.run("forget", passage)  # So that this device's files hold the turn too.
    sync(desk)
    # Text that was sent must go even after the setting is turned off.
    laptop.set("sync.journal", "false")

    desk.run(
        "purge", {"passage": passage, "memory": memory["id"], "conversation": talk.session}[what]
    )
    sync(desk, laptop, late := device())
    for user in (laptop, desk, late):
        assert user.holders_of("zanzibar") == []
        assert bool(user.passages("quokka")) == (what == "passage")
        assert bool(user.passages("wombat")) == (what != "conversation")
    assert laptop.holders_of("zanzibar", tmp_path) == []


def test_a_turn_that_grows_after_it_was_sent_keeps_what_was_forgotten_meanwhile(pair):
    laptop, desk = pair
    talk = work(laptop)
    sync(laptop, desk)
    desk.run("forget", id_of(desk, "zanzibar"))
    laptop.end_turn(talk.run("make lint").say("The wombat linter passes too."))
    sync(laptop, desk, laptop)
    assert journal(laptop) == journal(desk)
    assert desk.passages("wombat zanzibar") == ["The wombat linter passes too."]


def test_one_transcript_read_on_both_devices_is_stored_once(pair):
    laptop, desk = pair
    copy = copy_to(desk, work(laptop), laptop)
    desk.end_turn(copy.ask("And the wombat queue?").say("It is drained."))
    whole = journal(desk)
    sync(laptop, desk, laptop)
    assert journal(laptop) == journal(desk) == whole


def number_differently(laptop, desk):
    talk = laptop.conversation().ask(ASKED).edit("shop/returns.py")
    laptop.end_turn(talk, last_assistant_message=ANSWER)  # The transcript lags behind the hook.
    laptop.end_turn(talk.say(ZANZIBAR).read("shop/ledger.py").say(ANSWER))
    desk.end_turn(copy_to(desk, talk, laptop))
    assert id_of(laptop, "zanzibar") != id_of(desk, "zanzibar")


@pytest.mark.parametrize("purger", [0, 1])
def test_a_purge_finds_a_passage_that_has_another_number_there(pair, tmp_path, purger):
    number_differently(*pair)
    sync(pair[1 - purger])
    pair[purger].run("purge", id_of(pair[purger], "zanzibar"))
    sync(pair[purger], pair[1 - purger], pair[purger])
    assert journal(pair[0]) == journal(pair[1]) and pair[0].passages("customers") == [ASKED]
    for folder in (pair[0].data, pair[1].data, tmp_path):
        assert pair[0].holders_of("zanzibar", folder) == []


@pytest.mark.parametrize("forgetful", [0, 1])
def test_two_captures_that_numbered_a_turn_differently_end_up_alike(pair, forgetful):
    laptop, desk = pair
    number_differently(laptop, desk)
    pair[forgetful].run("forget", id_of(pair[forgetful], "zanzibar"))
    sync(laptop, desk, laptop, desk)
    assert journal(laptop) == journal(desk)
    assert sorted((text, bool(hidden)) for _, _, text, hidden in journal(desk)) == sorted(
        [(ASKED, False), (ZANZIBAR, True), (ANSWER, False)]
    )
    assert all(each.passages("carrier") == [ANSWER] for each in pair)


def test_each_device_keeps_turns_for_its_own_time(pair, device, tmp_path, monkeypatch):
    laptop, desk = pair
    laptop.set("journal.keep_days", "30")
    work(laptop, start=datetime.now(UTC) - timedelta(days=20))
    (brief := device()).set("journal.keep_days", "10")
    sync(laptop, desk, brief)
    assert brief.holders_of("zanzibar") == [] and brief.titles()

    later = home.now() + 15 * 86_400_000
    monkeypatch.setattr(home, "now", lambda: later)
    sync(laptop, desk)
    assert laptop.passages("zanzibar") == laptop.holders_of("zanzibar", tmp_path) == []
    assert desk.passages("zanzibar") == [ZANZIBAR]


def test_a_pattern_newer_than_the_text_is_applied_before_it_is_sent(pair, tmp_path):
    laptop, desk = pair
    work(laptop)
    laptop.set("privacy.redact_patterns", '["zanzibar"]')
    sync(laptop, desk, laptop)
    assert laptop.holders_of("zanzibar", tmp_path) == []
    assert len(journal(desk)) == len(journal(laptop)) == 4


def test_a_passage_that_an_export_left_out_arrives_when_it_is_restored(pair):
    laptop, desk = pair
    work(laptop)
    laptop.run("forget", hidden := id_of(laptop, "zanzibar"))
    desk.run("import", "-", stdin=laptop.run("export", "--journal", "--format", "jsonl").stdout)
    laptop.run("restore", hidden)
    sync(laptop, desk)
    assert desk.passages("zanzibar") == [ZANZIBAR]


def test_a_lost_file_is_sent_again(pair, tmp_path):
    laptop, desk = pair
    work(laptop)
    sync(laptop)
    next(tmp_path.glob("sync/*.journal")).unlink()
    sync(laptop, desk)
    assert journal(desk) == journal(laptop) != []


def test_a_team_neither_gets_the_journal_nor_gives_one(user, device, tmp_path, tmp_path_factory):
    mate, team = device(), tmp_path_factory.mktemp("team")
    mate.end_turn(mate.conversation().ask("Is the wombat queue drained?").say("Yes."))
    sync(mate)
    (team / "sync").mkdir()
    theirs = shutil.copy(next(tmp_path.glob("sync/*.journal")), team / "sync")
    user.set("sync.journal", "true")
    work(user)
    gone = user.conversation("gone").fix_vat()
    user.end_turn(gone)
    user.run("purge", passage := id_of(user, "quokka"))
    user.run("purge", gone.session)

    with writing(project_at()) as workspace:
        everything = Team("Ploy", ["decision", "learning", "bugfix", "other"])
        Exchange(workspace, FolderMailbox(str(team)), everything).run(pull=True, push=True)
    assert list(map(str, team.glob("sync/*.journal"))) == [theirs]
    assert user.holders_of("return slip", team) and user.holders_of("wombat") == []
    for text in ("zanzibar", passage, gone.session):
        assert user.holders_of(text, team) == []
