import shutil

import pytest
from support import original

from somtum.core.project import id_of, locate

SHOP = "490b5281c896d015"


@pytest.mark.parametrize(
    "remote",
    [
        "https://github.com/example/shop",
        "https://github.com/example/shop.git/",
        "https://GitHub.com/Example/Shop.git",
        "https://dev:hunter22@github.com:443/example/shop.git",
        "git@github.com:example/shop.git",
        "ssh://git@github.com:22/example/shop.git",
    ],
)
def test_every_spelling_of_a_remote_gives_one_id(new_user, remote):
    assert new_user(remote=remote).id == SHOP


def test_subfolders_worktrees_and_clones_share_memory_and_strangers_do_not(user, new_user):
    user.commit(**{"src/a.py": "a"})
    user.git("worktree", "add", "-q", user.home / "tree")
    user.git("clone", "-q", user.project, user.home / "clone")
    user.git("remote", "set-url", "origin", "git@github.com:example/shop", cwd=user.home / "clone")
    user.remember("Prices are in satang")

    for folder in (user.project / "src", user.home / "tree", user.home / "clone"):
        assert user.titles(cwd=folder) == ["Prices are in satang"]
    assert new_user(remote=None, project="api").id != new_user(remote=None, project="api").id


def test_without_origin_the_first_remote_serves_and_outside_git_the_folder(new_user, tmp_path):
    user = new_user(remote=None)
    assert user.id == id_of(str(user.project))
    user.git("remote", "add", "upstream", "git@github.com:example/shop.git")
    assert user.id == SHOP
    assert locate(str(tmp_path)).id == id_of(str(tmp_path))


def test_a_moved_checkout_and_a_first_remote_keep_their_memories(new_user):
    user = new_user(remote=None)
    user.remember("Before the move")
    user.project = shutil.move(user.project, user.home / "moved")
    user.remember("Before the remote")
    user.git("remote", "add", "origin", "git@github.com:example/shop.git")

    assert user.titles() == ["Before the remote", "Before the move"]
    assert [each["id"] for each in user.json("projects")] == [SHOP]


def test_a_changed_remote_is_the_users_decision(user):
    user.remember("From the old repository")
    user.git("remote", "set-url", "origin", "https://github.com/other/thing.git")

    assert user.titles() == []
    assert f"somtum projects merge {SHOP}" in user.hook("session_start")["systemMessage"]
    user.settle()
    user.run("projects", "merge", SHOP[:8])
    assert user.titles() == ["From the old repository"]
    assert "systemMessage" not in user.hook("session_start", session="next")


def test_the_originals_stores_under_other_spellings_are_merged_once(user):
    (user.project / "src").mkdir()
    spellings = {
        "git@github.com:example/shop.git": "By ssh",
        str(user.project / "src"): "In a subfolder",
    }
    for spelling, title in spellings.items():
        original.write_store(
            user.data / "projects" / id_of(spelling) / "db.sqlite", id_of(spelling), [title], 3
        )

    assert sorted(user.titles()) == sorted(user.titles()) == ["By ssh", "In a subfolder"]
    assert len(user.json("projects")) == 1


@pytest.mark.e2e
def test_a_damaged_earlier_store_stops_nothing_and_is_recovered(new_user):
    user = new_user(remote=None)
    user.remember("From before")
    (user.folder / "db.sqlite").write_bytes(b"garbage" * 999)
    user.git("remote", "add", "origin", "git@github.com:example/shop")
    assert user.titles() == []
    user.run("doctor", "--fix")
    assert user.titles() == ["From before"]
