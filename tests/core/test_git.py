"""Git as users and containers set it up."""

import os
import subprocess

import pytest

from somtum.core.git.history import History
from somtum.core.git.repository import Repository
from somtum.core.project import locate

CODE = "".join(f"step_{number} = load({number})\n" for number in range(30))
# `git refs`, which converts to a reftable, came with git 2.46.
COMMANDS = subprocess.check_output(["git", "--list-cmds=builtins"]).split()


def test_a_rename_is_followed_where_the_log_shows_signatures(user):
    key = user.home / "key"
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    settings = {"gpg.format": "ssh", "user.signingKey": key, "color.ui": "always"}
    settings |= dict.fromkeys(("commit.gpgSign", "log.showSignature", "log.follow"), "true")
    for name, value in settings.items():
        user.git("config", name, value)
    user.commit(**{"a.py": CODE})
    user.git("mv", "a.py", "b.py")
    user.commit()
    assert History(locate(str(user.project)), 60).moves == {"a.py": "b.py"}


def test_settings_in_the_environment_reach_git_but_another_repository_does_not(user, monkeypatch):
    repository = Repository(locate(str(user.project)), 60)
    given = {"COUNT": "1", "KEY_0": "safe.directory", "VALUE_0": "/workspace"}
    for name, value in given.items():
        monkeypatch.setenv(f"GIT_CONFIG_{name}", value)
    monkeypatch.setenv("GIT_DIR", str(user.home / "elsewhere"))
    assert repository.run("config", "safe.directory").endswith("/workspace")
    assert repository.run("rev-parse", "--git-dir") == ".git"


@pytest.fixture(params=["files", "reftable"] if b"refs" in COMMANDS else ["files"])
def references(user, request):
    user.commit(**{"base.py": "base = 1\n"})
    if request.param == "reftable":
        user.git("refs", "migrate", "--ref-format=reftable")


def test_the_default_branch_is_the_remotes(user, references):
    user.git("update-ref", "refs/remotes/origin/develop", "HEAD")
    user.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/develop")
    user.git("tag", "main")
    repository = Repository(locate(str(user.project)), 60)
    assert (repository.default_branch(), repository.position()[0]) == ("develop", "main")


def test_a_deleted_branch_is_known_by_where_it_was_left(user, references, library):
    user.git("checkout", "-qb", "topic")
    library.remember("Serve the zanzibar model with `make serve`")
    user.commit(**{"serve.py": CODE})
    tip = user.git("rev-parse", "HEAD")
    user.git("checkout", "-q", "main")
    user.git("branch", "-D", "topic")
    assert "branch topic was deleted" in user.json("search", "zanzibar")[0]["label"]
    user.git("merge", "--squash", tip)
    user.commit()
    assert "label" not in user.json("search", "zanzibar")[0]


def test_recall_works_without_git_on_the_path(user, references, library):
    library.remember("Serve the zanzibar model with `make serve`")
    assert "make serve" in user.prompt(
        "How do we serve the zanzibar model?", env={"PATH": os.devnull}
    )
