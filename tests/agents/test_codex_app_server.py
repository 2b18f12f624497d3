"""What only Codex's interactive clients do: worktrees, rewinds and goals."""

import shutil

import pytest
from support.codex import app_server


@pytest.fixture
def worktree(user):
    user.commit()
    user.git("worktree", "add", "-b", "side", folder := user.home / "side")
    return folder


def doctor(user, cwd=None):
    return user.run("doctor", cwd=cwd, status=None).stdout


def test_the_real_codex_loads_a_worktrees_hooks_and_a_rewind_and_a_goal_are_followed(
    user, worktree, codex_program
):
    user.run("init", "-y", "--agent", "codex", cwd=worktree)
    replies = ("The carts live in Mongo.", "The carts live in Redis.", "Orders now use Postgres.")
    with app_server(codex_program, user, *replies) as codex:
        assert len(codex.hooks(worktree)) == 7
        codex.trust_hooks(worktree)
        thread = codex.start()
        turn = codex.ask(thread, "Where do the carts live?")
        user.settle()
        assert user.passages("Mongo")
        codex.request("thread/revert", threadId=thread, beforeTurnId=turn)
        codex.ask(thread, "Where are the carts stored?")
        user.settle()
        assert user.passages("Redis") and not user.passages("Mongo")
        assert user.titles("search", "Mongo") == []

        goal = {"threadId": codex.start(), "origin": "user"}
        codex.request("thread/goal/set", objective='Move the "orders" off SQLite', **goal)
        codex.wait_for("method", "turn/completed")
        codex.request("thread/goal/set", status="paused", **goal)
    user.settle()
    assert user.passages("SQLite") == ['Move the "orders" off SQLite']
    assert user.passages("Postgres") and not user.passages("codex_internal_context")


@pytest.mark.e2e
def test_doctor_and_uninstall_follow_a_worktrees_hooks(user, worktree):
    user.run("init", "-y", "--agent", "codex", cwd=worktree)
    read, ignored = user.project / ".codex/hooks.json", worktree / ".codex/hooks.json"
    assert "In a worktree" not in doctor(user, worktree) and not ignored.exists()
    assert user.git("status", "--porcelain") == ""
    user.run("uninstall", cwd=worktree)
    assert not read.parent.exists() and not ignored.parent.exists()

    user.run("init", "-y", "--agent", "codex")
    assert "no .codex folder" in doctor(user, worktree)
    shutil.move(read.parent, ignored.parent)
    assert "only the hooks of the main checkout" in doctor(user, worktree)
    user.run("doctor", "--fix", cwd=worktree, status=None)
    assert "somtum" in read.read_text() and "somtum" not in (
        ignored.read_text() if ignored.exists() else ""
    )


def test_doctor_names_the_file_that_turns_hooks_off(user):
    user.run("init", "-y", "--agent", "codex")
    (user.home / ".codex").mkdir(exist_ok=True)
    (user.home / ".codex/config.toml").write_text("[features]\nhooks = false\n")
    assert "hooks = false" in doctor(user)
    user.write(".codex/config.toml", "[features]\nhooks = true\n")
    assert "hooks = false" not in doctor(user)
