import typer

from somtum.cli.help import SECTIONS
from somtum.cli.main import app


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
