import os
import stat
import sys

import pexpect
import pytest
from support.secrets import TOKEN
from support.user import SOMTUM

import somtum


def copies(user):
    return {path.stem for path in user.folder.glob("memories/*/*.md")}


def test_the_home_is_laid_out_as_documented_and_private(user):
    memory_id = user.remember("Carts live in Redis")
    user.prompt("hello")
    for name in ("config.json", "hook.log", "global.db", f"projects/{user.id}/db.sqlite"):
        assert (user.data / name).is_file()
    assert memory_id in (user.folder / "index.md").read_text()
    assert copies(user) == {memory_id}
    assert stat.S_IMODE(user.data.stat().st_mode) == 0o700


def test_remember_takes_every_field_and_part_of_an_id_is_enough(user):
    (user.project / "src").mkdir()
    flags = (
        "--title",
        "Redis",
        "--kind",
        "decision",
        "--file",
        "cart.py",
        "--tag",
        "a",
        "--tag",
        "b",
    )
    memory_id = user.remember("Carts live in Redis", *flags, cwd=user.project / "src")
    shown = user.json("show", memory_id[-8:].lower())
    assert [shown[name] for name in ("title", "kind", "files", "tags")] == [
        "Redis",
        "decision",
        ["src/cart.py"],
        ["a", "b"],
    ]

    user.remember("Another")
    assert "several ids" in user.run("show", memory_id[:4], status=1).stderr
    assert "No memory" in user.run("show", "nonesuch", status=1).stderr


def test_the_copies_follow_forget_restore_and_purge(user):
    memory_id = user.remember("The zanzibar flag gates refunds")
    assert user.json("forget", memory_id) == {"id": memory_id, "deleted": True}
    assert (copies(user), user.titles(), user.titles("search", "zanzibar")) == (set(), [], [])
    assert user.json("forget", memory_id, status=1)["deleted"] is False

    user.run("restore", memory_id)
    assert copies(user) == {memory_id}
    user.run("forget", memory_id)
    assert user.json("purge", "--older-than", "1h") == {"purged": 0, "dry_run": False}
    assert user.json("purge", "--older-than", "0m", "--dry-run") == {"purged": 1, "dry_run": True}
    assert user.json("purge", "--older-than", "0m")["purged"] == 1
    assert user.holders_of("zanzibar") == []


def test_a_purge_leaves_the_other_memories_searchable(user, library):
    kept = [library.remember(f"Note about {word}") for word in ("apples", "bananas", "cherries")]
    user.run("purge", kept[0].id)
    assert [memory.id for memory in library.search("cherries")] == [kept[2].id]


def test_global_memories_hold_everywhere_and_can_be_managed(user):
    memory_id = user.remember("I prefer tabs in Makefiles", "--global")
    assert user.titles("search", "tabs", cwd=user.home) == user.titles("list", "--global") != []
    user.run("forget", memory_id, cwd=user.home)
    assert user.titles("search", "tabs") == []


def test_forget_all_and_reset_ask_first(user):
    user.remember("One")
    for command in (["forget", "--all"], ["reset"]):
        user.run(*command, status=1)
        user.run(*command, stdin="n\n", status=1)
    assert user.json("forget", "--branch", "other") == {"branch": "other", "deleted": 0}
    assert user.json("forget", "--all", stdin="y\n") == {"deleted": 1}
    user.remember("The zanzibar flag")
    user.run("reset", "--yes")
    assert user.holders_of("zanzibar") == []


def editor(user, *replacements):
    script = user.home / "my editor.py"
    script.write_text(
        "import pathlib, sys\nfile = pathlib.Path(sys.argv[2])\ntext = file.read_text()\n"
        f"for old, new in {replacements!r}:\n    text = text.replace(old, new)\n"
        "file.write_text(text, encoding='utf-8-sig', newline='\\r\\n')\n"
    )
    return {"VISUAL": f"{sys.executable} '{script}' --wait", "EDITOR": "false"}


def test_edit_changes_every_field_and_a_failed_save_keeps_the_text(user):
    memory_id = user.remember("Old body", "--title", "Old title")
    bad = editor(user, ("Old body", f"New body {TOKEN}"), ("kind: other", "kind: musing"))
    assert "is kept in" in user.run("edit", memory_id, env=bad, status=1).stderr
    assert user.json("show", memory_id)["body"] == "Old body"

    user.run(
        "edit",
        memory_id,
        env=editor(
            user,
            ("musing", "decision"),
            ("Old", "New"),
            ("tags:", "tags: a, b"),
            ("files:", "files: x.py"),
        ),
    )
    shown = user.json("show", memory_id)
    assert [shown[name] for name in ("title", "kind", "tags", "files", "body")] == [
        "New title",
        "decision",
        ["a", "b"],
        ["x.py"],
        "New body [REDACTED]",
    ]
    assert user.holders_of(TOKEN) == []


def test_rebuild_makes_the_copies_and_the_index_again(user):
    memory_id = user.remember("Carts live in Redis")
    (copy,) = user.folder.glob("memories/*/*.md")
    copy.rename(copy.with_name("stray.md"))
    user.sql("DELETE FROM keywords")

    assert user.json("rebuild")["observations"] == 1
    assert copies(user) == {memory_id}
    assert user.titles("search", "redis") == ["Carts live in Redis"]


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["remember", " "], "empty"),
        (["remember", "x" * 100_001], "100,000"),
        (["remember", "x", "--kind", "musing"], "decision"),
        (["list", "--since", "a while"], "7d"),
        (["purge", "--older-than", "soon"], "30d"),
        (["search", "x", "--strategy", "magic"], "hybrid"),
        (["export", "--format", "xml"], "jsonl"),
        (["export", "--output", "no/such/folder.json"], "no folder"),
        (["import", "missing.json"], "missing.json"),
        (["init", "--agent", "vim"], "claude-code"),
        (["forget"], "--all"),
        (["frobnicate"], "frobnicate"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_exits_1_and_names_the_cause(user, arguments, named):
    assert named in user.run(*arguments, status=1).stderr
    assert user.titles() == []


def test_a_terminal_gets_colour_a_pipe_does_not_and_text_drives_neither(user):
    user.remember("[bold]Carts[/bold] \x1b]0;pwned\x07 live in \x1b[2JRedis")
    piped = user.run("list").stdout
    shown = pexpect.run(f"{SOMTUM} list", env={**user.env, "TERM": "xterm"}, encoding="utf-8")
    assert (
        "\x1b"
        not in piped + user.run("export").stdout + user.run("export", "--format", "markdown").stdout
    )
    assert "\x1b[36m" in shown and "[bold]Carts" in shown
    assert "\x1b]0" not in shown and "\x1b[2J" not in shown


@pytest.mark.processes
def test_the_shell_completes_commands(user):
    asking = {"_SOMTUM_COMPLETE": "complete_bash", "COMP_WORDS": "somtum rem", "COMP_CWORD": "1"}
    assert user.run(env=asking).stdout.split() == ["remember"]


def test_the_demo_shows_real_recall_and_leaves_nothing(user):
    shown = user.run("demo").stdout
    assert "rounds once" in shown.partition("The model is given:")[2]
    assert "given nothing" in shown
    _, found, days, unfinished = shown.partition("In a new")[0].split("$ somtum ")
    assert "no return-label API" in found and "shop/returns.py" in days
    assert "Email the slip" in unfinished and "test_stock" not in unfinished
    warning = shown.partition("in Redis?")[2]
    assert "dead end" in warning and "goes stale" in warning and "welcome" not in shown
    assert "charged cards twice" in shown.partition("retry them?")[2]
    assert os.listdir(user.home) == [".gitconfig"]


def test_the_library_does_what_the_command_line_does(user, library):
    memory = library.remember("Carts live in Redis", kind="decision", tags="cart")
    assert library.capture(user.conversation().fix_vat().path) == 1
    assert library.search("redis") == [memory]
    assert user.json("show", memory.id)["tags"] == ["cart"]
    assert (library.forget(memory.id), library.forget(memory.id)) == (True, False)
    with pytest.raises(somtum.SomtumError, match="not a folder"):
        somtum.open(user.project / "missing")


def test_a_path_is_understood_alike_through_every_interface(user):
    user.write("src/cart.py", "")
    user.remember("Carts live in Redis", "--file", "src/cart.py")
    for typed, folder in (
        ("./src/cart.py", "."),
        ("cart.py", "src"),
        (user.project / "src", "."),
        ("src/", "."),
    ):
        for command in (["search", "redis"], ["list"]):
            assert user.titles(*command, "--file", typed, cwd=user.project / folder) == [
                "Carts live in Redis"
            ]


def test_a_memory_rejects_a_field_that_it_does_not_have():
    with pytest.raises(TypeError, match="titel"):
        somtum.Memory(titel="x")


@pytest.mark.processes
@pytest.mark.e2e
def test_as_processes_an_export_goes_through_a_pipe_into_an_import(user):
    user.remember("Carts live in Redis")
    user.run("import", "-", stdin=user.run("export").stdout, cwd=user.home)
    assert user.titles(cwd=user.home) == ["Carts live in Redis"]
