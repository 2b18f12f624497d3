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
