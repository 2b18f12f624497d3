"""A device that runs the released version, taken from git, shares a remote with one that runs this."""

import subprocess
import sys

import pytest
from support import ROOT

pytestmark = pytest.mark.e2e

RELEASED = "71a6262"


@pytest.fixture(scope="module")
def released_source(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    archive = subprocess.run(["git", "archive", RELEASED, "src"], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip("this checkout lacks the released commit")
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=folder, check=True)
    return folder / "src"


@pytest.fixture
def old(new_user, released_source, tmp_path):
    user = new_user()
    user.spawns, user.env["PYTHONPATH"] = True, str(released_source)
    where = [sys.executable, "-c", "import somtum; print(somtum.__file__)"]
    assert str(released_source) in subprocess.check_output(where, env=user.env, text=True)
    user.set("sync.remote", tmp_path)
    return user


@pytest.fixture
def new(new_user, tmp_path):
    user = new_user()
    user.set("sync.remote", tmp_path)
    user.set("sync.journal", "true")
    return user


def memories(user):
    return sorted(user.json("export", "--include-deleted"), key=lambda record: record["id"])


def sync(*users):
    for user in users:
        done = user.run("sync")
        assert "up to date" in done.stdout and "pgrade" not in done.stderr


def test_neither_loses_anything_and_the_journal_arrives_with_the_upgrade(old, new, tmp_path):
    new.commit(**{"shop/pricing.py": "round(sum(lines) * RATE)\n"})
    new.end_turn(new.conversation().fix_vat())
    (fix,) = new.json("list")
    (before,) = memories(new)
    for name in ("zanzibar", "quokka"):
        talk = new.conversation(name).ask(f"Make the {name} export faster.")
        new.end_turn(talk.edit(f"{name}.py").say(f"The {name} export now streams its rows."))
    old.remember("Deploy with make ship")
    sync(old, new, old)
    assert memories(old) == memories(new) and len(memories(old)) == 4

    old.run("pin", fix["id"])
    old.run("purge", old.json("search", "zanzibar")[0]["id"])
    new.run("purge", talk.session)
    sync(old, new, old, new)
    assert memories(old) == memories(new) and len(memories(old)) == 2
    assert before | {"pinned": True, "revisions": {"pinned": 1}} in memories(new)
    for folder in (old.data, new.data, tmp_path):
        assert new.holders_of("zanzibar export", folder) == []
        assert new.holders_of("quokka export", folder) == []

    del old.env["PYTHONPATH"]
    old.set("sync.journal", "true")
    sync(old)
    assert old.passages("VAT") == new.passages("VAT") != []
    assert memories(old) == memories(new)


def test_encryption_asks_for_the_upgrade_and_what_waited_for_it_arrives(old, new, tmp_path):
    old.remember("Deploy with make ship")
    sync(old, new)
    key = new.run("sync", "key").stdout
    new.set("sync.encrypt", "true")
    new.run("sync", status=1)  # It names the other device's plain file.
    old.remember("The zanzibar flag gates refunds")
    assert "Upgrade" in old.run("sync", status=1).stderr
    assert old.holders_of("zanzibar", tmp_path) == []

    del old.env["PYTHONPATH"]
    old.run("sync", "key", "--set", "-", stdin=key)
    old.set("sync.encrypt", "true")
    sync(old, new)
    assert memories(old) == memories(new) and len(memories(new)) == 2


def encrypt(user, key=None):
    user.run("sync", "key", *(["--set", "-"] if key else []), stdin=key or "")
    user.set("sync.encrypt", "true")
    return user.run("sync", "key").stdout


@pytest.mark.parametrize(
    ("place", "was_plain"), [("", False), ("", True), ("<id>", True), ("<id>", False)]
)
def test_an_encrypted_remote_turns_it_away_until_it_upgrades(old, new, tmp_path, place, was_plain):
    for user in (old, new):
        user.set("sync.remote", tmp_path / place)
    old.remember("Deploy with make ship")
    new.remember("Carts live in Redis")
    if was_plain:
        sync(old, new)
    key = encrypt(new)
    new.run("sync", status=int(was_plain))
    if place and not was_plain:
        # Nothing there has a name that it knows, so its first run cannot be stopped.
        sync(old)
        assert "not encrypted" in new.run("sync", status=1).stderr

    old.remember("The zanzibar flag")
    assert "Upgrade" in old.run("sync", status=1).stderr
    assert new.holders_of("zanzibar", tmp_path) == new.holders_of("Redis", tmp_path) == []

    del old.env["PYTHONPATH"]
    encrypt(old, key)
    sync(old, new)
    assert memories(old) == memories(new) and len(memories(new)) == 3
    assert new.holders_of("make ship", tmp_path) == []


def test_its_own_project_folder_tells_it_to_upgrade_once_encrypted(old, new):
    old.remember("Deploy with make ship")
    encrypt(new)
    new.run("sync", "--remote", old.folder)
    assert old.titles() == ["Deploy with make ship"]
    assert "Upgrade" in old.hook("session_start")["systemMessage"]
    old.settle()
    assert new.holders_of("make ship", old.folder / "sync") == []
