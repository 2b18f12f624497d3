from types import SimpleNamespace

import pytest
import typer

from somtum.cli.help import SECTIONS
from somtum.cli.main import app
from somtum.recall.embedding import model_files


def test_help_gives_each_command_one_whole_line_in_one_section(user):
    commands = typer.main.get_command(app).commands
    assert sorted(" ".join(SECTIONS.values()).split()) == sorted(commands)
    lines = user.run("--help").stdout.partition("Get started:")[2].splitlines()
    listed = [line for line in lines if line.startswith("  ")]
    assert len(listed) == len(commands)
    assert [
        line for line in listed if len(line) > 80 or line.endswith("...") or line[-1] != "."
    ] == []


def test_status_names_the_next_step_until_all_is_well(user):
    user.set("retrieval.embeddings.enabled", "false")
    assert user.json("status")["next_steps"] == ["No agent runs Somtum here. Run: somtum init"]
    user.run("init", "-y")
    user.run("init", "-y", "--agent", "codex")
    user.end_turn(user.conversation().fix_vat())
    user.prompt("Is VAT rounded per line in the cart?")

    shown = user.run("status").stdout
    for part in (
        "Claude Code (resident hooks), Codex (command hooks)",
        "1 memory",
        "by keywords",
        "no remote",
    ):
        assert part in shown
    assert shown.count("1 min ago") == 2 and "Next" not in shown
    user.run("pause")
    assert "somtum resume" in user.run("status").stdout


def test_status_works_on_a_damaged_store_and_hides_a_password(user):
    user.remember("Kept")
    user.set("sync.remote", "postgresql://team:hunter2hunter2@127.0.0.1/memory")
    (user.folder / "db.sqlite").write_bytes(b"garbage" * 999)
    shown = user.run("status").stdout
    assert "doctor --fix" in shown and "team:***@" in shown and "hunter2" not in shown


def test_status_says_that_the_journal_is_off_and_then_what_it_missed(user):
    user.set("journal.enabled", "false")
    talks = [user.conversation(name).fix_vat() for name in ("kept", "deleted")]
    for talk in talks:
        user.end_turn(talk)
    talks[1].path.unlink()
    assert "journal is off" in (shown := user.run("status").stdout) and "backfill" not in shown

    user.set("journal.enabled", "true")
    assert "1 earlier conversation. Run: somtum backfill" in user.run("status").stdout
    user.run("backfill")
    assert "journal is off" not in (shown := user.run("status").stdout) and "backfill" not in shown


def test_status_names_both_models(user, monkeypatch):
    both = [SimpleNamespace(name=name) for name in ("english", "multilingual")]
    monkeypatch.setattr(model_files, "all_available", lambda settings: both)
    assert "english and multilingual" in user.run("status").stdout


def test_every_argument_has_help():
    commands = typer.main.get_command(app).commands
    assert [
        (name, parameter.name)
        for name, command in commands.items()
        for parameter in command.params
        if parameter.param_type_name == "argument" and not (parameter.help or command.hidden)
    ] == []


@pytest.mark.parametrize("narrowed", ["--branch nope", "--until 2001-01-01"])
def test_an_empty_timeline_suggests_backfill_only_if_nothing_is_stored(user, narrowed):
    assert "backfill" in user.run("timeline", *narrowed.split()).stderr
    user.end_turn(user.conversation().fix_vat())
    assert user.run("timeline", *narrowed.split()).stderr == f"No conversations match {narrowed}.\n"


def test_status_says_when_sync_leaves_the_journal_behind(user):
    user.set("sync.remote", str(user.home / "drive"))
    assert "not the journal (sync.journal)" in user.run("status").stdout
    user.set("sync.journal", "true")
    assert "not the journal" not in user.run("status").stdout
