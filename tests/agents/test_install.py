import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from somtum.agents.claude_code import slash_commands
from somtum.agents.claude_code.installer import INSTALLER
from somtum.agents.installation import InstallOptions
from somtum.app import service
from somtum.app.doctor import hook_checks
from somtum.core.project import locate

FOREIGN = {"type": "command", "command": "notify-send 'somtum hook ran'"}
THEIRS = {
    "env": {"NAME": "ร้าน"},
    "autoMemoryEnabled": True,
    "hooks": {"Stop": [{"matcher": "", "hooks": [FOREIGN]}], "Future": "anything"},
}
LOCAL = ".claude/settings.local.json"


def entries(path):
    hooks = json.loads(path.read_bytes())["hooks"]
    return {
        event: [entry for group in groups for entry in group["hooks"]]
        for event, groups in hooks.items()
        if event != "Future"
    }


def test_init_wires_this_user_alone_and_reads_the_past(user):
    user.conversation().fix_vat()
    done = user.run("init", "--yes")

    assert user.id in done.stdout and "keywords alone" in done.stdout
    assert user.git("status", "--porcelain") == ""
    assert not (user.home / ".claude/settings.json").exists()
    wired = entries(user.project / LOCAL)
    assert (wired["UserPromptSubmit"][0]["type"], wired["SessionEnd"][0]["type"]) == (
        "mcp_tool",
        "command",
    )
    assert all(entry["timeout"] for group in wired.values() for entry in group)
    assert (
        "somtum"
        in json.loads((user.home / ".claude.json").read_text())["projects"][str(user.project)][
            "mcpServers"
        ]
    )
    assert "rounds once" in user.prompt("Is VAT rounding done per line in the cart?")


def test_installing_twice_and_uninstalling_gives_the_original_back_through_a_symlink(user):
    real = user.home / "dotfiles.json"
    original = json.dumps(THEIRS, indent=4, ensure_ascii=False).replace("\n", "\r\n").encode()
    real.write_bytes(original)
    (user.project / ".claude").mkdir()
    (user.project / LOCAL).symlink_to(real)
    user.remember("Kept")

    user.run("init", "-y")
    once = real.read_bytes()
    user.run("init", "-y", "--force")
    assert real.read_bytes() == once != original
    assert {key: json.loads(once)[key] for key in ("env", "autoMemoryEnabled")} == {
        "env": THEIRS["env"],
        "autoMemoryEnabled": True,
    }

    user.run("uninstall")
    assert real.read_bytes() == original
    assert (user.project / LOCAL).is_symlink()
    assert not (user.home / ".claude.json").exists()
    assert user.titles() == ["Kept"]


@pytest.mark.parametrize(
    "content", ['{"hooks": {', "[]", '{"hooks": []}', '{"hooks": {"Stop": {}}}']
)
def test_a_file_that_cannot_be_understood_is_untouched(user, content):
    file = user.write(LOCAL, content)
    assert LOCAL in user.run("init", "-y", status=1).stderr
    assert file.read_text() == content
    assert not (user.home / ".claude.json").exists()


@pytest.mark.parametrize("flags", [["--hooks", "command"], ["--no-mcp"], []])
def test_command_hooks_on_request_or_for_an_old_client(user, flags):
    if not flags:
        (user.home / "claude").write_text("#!/bin/sh\necho '2.0.14 (Claude Code)'\n")
        (user.home / "claude").chmod(0o755)
        user.env["PATH"] = f"{user.home}:{user.env['PATH']}"
    user.run("init", "-y", *flags)
    assert {
        entry["type"] for group in entries(user.project / LOCAL).values() for entry in group
    } == {"command"}
    assert (user.home / ".claude.json").exists() == ("--no-mcp" not in flags)


def test_a_global_install_replaces_the_originals_entry_and_keeps_its_neighbour(user):
    old = {"type": "command", "command": "node /opt/somtum/dist/cli/index.js hook post_session"}
    file = user.home / ".claude/settings.json"
    file.parent.mkdir()
    file.write_text(
        json.dumps({"hooks": {"SessionEnd": [{"matcher": "", "hooks": [old, FOREIGN]}]}})
    )

    user.run("init", "-y", "--global")
    assert len(entries(file)["SessionEnd"]) == 2 and old not in entries(file)["SessionEnd"]
    assert not (user.project / LOCAL).exists()
    assert "--global" in user.run("uninstall").stderr
    user.run("uninstall", "--global")
    assert entries(file) == {"SessionEnd": [FOREIGN]}


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)
GROUPS = st.lists(
    st.fixed_dictionaries({"hooks": st.lists(VALUES, max_size=2)}) | VALUES, min_size=1, max_size=2
)


@pytest.mark.e2e
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.dictionaries(st.text(max_size=4), VALUES, max_size=3),
    st.dictionaries(st.sampled_from(["Stop", "PreToolUse", "Other"]), GROUPS),
)
def test_any_settings_survive_an_install_and_an_uninstall(user, others, hooks):
    before = {**others, **({"hooks": hooks} if hooks else {})}
    file = user.write(LOCAL, json.dumps(before))
    project = locate(str(user.project))
    INSTALLER.install(project, InstallOptions())
    assert INSTALLER.install(project, InstallOptions()).changed_files == []
    INSTALLER.uninstall(project)
    assert json.loads(file.read_bytes()) == before


def files_in(folder):
    return {
        str(path.relative_to(folder)): path.is_file() and path.read_bytes()
        for path in folder.rglob("*")
    }


@pytest.mark.parametrize("flags", [[], ["--global"]])
def test_the_slash_commands_come_and_go(user, flags):
    commands = (user.home if flags else user.project) / ".claude/commands"
    user.run("init", "-y", *flags)
    assert {path.stem for path in commands.glob("somtum/*")} == {
        "why",
        "brief",
        "search",
        "remember",
        "forget",
    }
    assert user.git("status", "--porcelain") == ""
    assert "Already installed" in user.run("init", "-y", *flags).stdout
    user.run("uninstall", *flags)
    assert not commands.exists()


@pytest.mark.parametrize("own", [b"My own why", b"", b"\xff\xfe\x00"])
def test_a_users_own_command_is_never_changed_or_hidden_from_git(user, own):
    user.write(".claude/commands/deploy.md", "Deploy")
    user.write(".claude/commands/somtum/why.md", "").write_bytes(own)
    before = files_in(user.project / ".claude/commands")

    assert "/somtum:why stays as it is" in user.run("init", "-y").stdout
    assert user.git("status", "--porcelain", "-uall").split()[1::2] == [
        ".claude/commands/deploy.md",
        ".claude/commands/somtum/why.md",
    ]
    user.run("uninstall")
    assert files_in(user.project / ".claude/commands") == before


def test_init_renews_its_commands_unless_they_were_edited_or_committed(user, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(slash_commands, "text_of", lambda _: "---\n---\nAn earlier version\n")
        INSTALLER.install(locate(str(user.project)), InstallOptions())
    folder = user.project / ".claude/commands/somtum"
    (folder / "why.md").write_text((folder / "why.md").read_text() + "Answer in Thai.\n")
    user.git("add", "-f", folder / "search.md")
    theirs = {name: (folder / name).read_bytes() for name in ("why.md", "search.md")}

    user.run("init", "-y")
    assert "somtum restore" in (folder / "forget.md").read_text()
    user.run("uninstall")
    assert files_in(folder) == theirs


def test_the_hooks_are_installed_where_the_commands_cannot_be(user):
    user.write(".claude/commands", "not a folder")
    assert "commands cannot be put in" in user.run("init", "-y").stdout
    assert entries(user.project / LOCAL)
    user.run("uninstall")
    assert (user.project / ".claude/commands").read_text() == "not a folder"


def test_without_the_server_there_are_no_commands_that_would_need_it(user):
    assert "need the MCP server" in user.run("init", "-y", "--no-mcp").stdout
    assert not (user.project / ".claude/commands").exists()


def test_doctor_names_a_missing_command_without_failing(user):
    user.run("init", "-y")
    (user.project / ".claude/commands/somtum/why.md").unlink()
    with service.reading(locate(str(user.project))) as workspace:
        result = hook_checks.hooks_installed(workspace)
    assert result.ok and result.detail.endswith("would add /somtum:why")
