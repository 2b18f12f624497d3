"""`init`, `uninstall`, `status` and `doctor` on a machine with more than one agent."""

import json
import os
import shutil
import tomllib
from pathlib import Path

import pytest
from support.agents import sample_of, settings_files
from support.user import SOMTUM

from somtum.agents import registry
from somtum.app.doctor import hook_checks
from somtum.cli import output
from somtum.core.project import locate
from somtum.store.workspace import ProjectView


@pytest.fixture(autouse=True)
def programs(user):
    """The only folder on the PATH, so that this machine's own agents are not found."""
    (folder := user.home / "bin").mkdir()
    for program in (shutil.which("git"), SOMTUM):
        (folder / Path(program).name).symlink_to(program)
    user.env["PATH"] = os.fspath(folder)
    return folder


def put_on_path(programs, *names):
    for name in names:
        (programs / name).write_text("#!/bin/sh\n")
        (programs / name).chmod(0o755)


def served(user):
    return list(user.json("status")["agents"])


def checks(user, *flags):
    report = user.json("doctor", *flags, status=None)
    return {check["name"]: check for check in report["checks"]}


def test_yes_takes_claude_code_and_names_the_others(user, programs):
    put_on_path(programs, "cursor-agent")
    sample_of("codex").fix_vat(user)
    said = user.run("init", "-y").stdout
    assert served(user) == ["claude-code"] and len(user.titles()) == 1
    assert [line for line in said.splitlines() if line.startswith("Also found")] == [
        "Also found Codex, with 1 past conversation here. To use Somtum in it: somtum init --agent codex",
        "Also found Cursor. To use Somtum in it: somtum init --agent cursor",
    ]
    user.run("init", "-y", "--agent", "codex, cursor", "--global")
    assert "Also found" not in user.run("init", "-y").stdout


def test_each_agent_is_offered_and_a_declined_ones_past_is_not_read(user, programs, monkeypatch):
    monkeypatch.setattr(output, "is_interactive", lambda: True)
    user.set("extraction.backend", "none")
    put_on_path(programs, "cursor")
    sample_of("codex").fix_vat(user)

    assert "Nothing was installed" in user.run("init", stdin="n\nn\n").stdout
    assert "Codex, with 1 past conversation here." in user.run("init", stdin="n\ny\n").stdout
    assert served(user) == ["cursor"] and user.titles() == []

    assert "Found Cursor" not in user.run("init", stdin="y\n").stdout
    assert served(user) == ["codex", "cursor"] and len(user.titles()) == 1


def test_all_takes_those_that_are_found(user, programs):
    assert "No agent was found" in user.run("init", "-y", "--agent", "all", status=1).stderr
    assert "not an agent" in user.run("init", "-y", "--agent", "codex,vim", status=1).stderr
    put_on_path(programs, "claude", "cursor")
    user.run("init", "-y", "--agent", "all")
    assert served(user) == ["claude-code", "cursor"]
    assert "still has" not in user.run("uninstall", "--agent", "cursor").stderr
    assert served(user) == ["claude-code"]


@pytest.mark.e2e
def test_one_agents_broken_settings_stop_no_other(user):
    broken = user.write(".codex/hooks.json", "{oops")
    failed = user.run("init", "-y", "--agent", "codex,cursor", status=1)
    assert str(broken) in failed.stderr and served(user) == ["cursor"]
    assert any(str(broken) in step for step in user.json("status")["next_steps"])
    assert str(broken) in checks(user)["hooks_installed"]["detail"]

    assert str(broken) in user.run("uninstall", status=1).stderr
    assert served(user) == [] and broken.read_text() == "{oops"


@pytest.mark.e2e
def test_one_agents_hooks_do_not_stand_in_for_anothers(user):
    user.run("init", "-y", "--agent", "claude-code,cursor", "--no-mcp")
    file = user.project / ".cursor/hooks.json"
    values = json.loads(file.read_text())
    del values["hooks"]["beforeSubmitPrompt"]
    file.write_text(json.dumps(values))
    assert checks(user)["hooks_installed"]["detail"] == "no hook runs pre_prompt in Cursor"
    assert checks(user, "--fix")["hooks_installed"]["ok"]
    assert not file.with_name("mcp.json").exists()


@pytest.mark.e2e
@pytest.mark.parametrize("agent", registry.AGENTS, ids=registry.NAMES)
def test_doctor_runs_its_hooks_and_rewires_them_after_a_move(user, agent):
    user.run("init", "-y", "--agent", agent.name, "--no-mcp")
    installed = settings_files(user)
    for path, content in installed.items():
        if not path.is_symlink():
            path.write_bytes(content.replace(SOMTUM.encode(), b"/moved/bin/somtum"))
    assert "/moved/bin/somtum" in checks(user)["chain"]["detail"]
    chain = checks(user, "--fix")["chain"]
    assert chain["ok"] and agent.label in chain["detail"]
    assert settings_files(user) == installed


@pytest.mark.parametrize(
    "text",
    [
        "",
        'model = "x"',
        '\ufeff# ของฉัน\r\nmodel = "x"\r\n\r\n',
        '[mcp_servers.other]\ncommand = "other"\n\n[features]\napps = false\n',
        '[mcp_servers.other]\ncommand = "other"\n[features]\napps = false\n',
        "[mcp_servers]\n",
        'mcp_servers = {other = {command = "other"}}\n',
        'mcp_servers.other.command = "other"\n[features]\napps = false\n',
    ],
)
def test_codexs_config_comes_back_as_it_was_saved(user, text):
    (file := user.write(".codex/config.toml", "")).write_bytes(text.encode())
    user.run("init", "-y", "--agent", "codex")
    assert tomllib.loads(file.read_text("utf-8-sig"))["mcp_servers"]["somtum"]["args"] == ["mcp"]
    user.run("uninstall")
    assert file.read_bytes().decode() == text


@pytest.mark.parametrize("file", [".codex/hooks.json", ".codex/config.toml"])
def test_codex_files_that_the_team_shares_get_none_of_this_machines_paths(user, file):
    user.commit(**{file: "{}" if file.endswith("json") else ""})
    done = user.run("init", "-y", "--agent", "codex", status=1)
    assert "--global" in done.stderr
    assert user.git("status", "--porcelain") == ""


def test_uninstall_lets_git_see_the_files_that_the_team_adds_later(user):
    user.run("init", "-y", "--agent", "codex")
    assert user.git("status", "--porcelain") == ""
    user.run("uninstall", "--agent", "codex")
    user.write(".codex/hooks.json", "{}")
    assert ".codex" in user.git("status", "--porcelain")


@pytest.mark.parametrize(
    ("agent", "file", "event"),
    [
        ("claude-code", ".claude/settings.local.json", "PreCompact"),
        ("codex", ".codex/hooks.json", "PreCompact"),
        ("gemini", ".gemini/settings.json", "SessionEnd"),
        ("cursor", ".cursor/hooks.json", "preCompact"),
        ("copilot", ".github/hooks/somtum.json", "preCompact"),
    ],
)
def test_doctor_brings_back_a_hook_that_went_missing(user, agent, file, event):
    user.run("init", "-y", "--agent", agent)
    settings = json.loads((user.project / file).read_text())
    del settings["hooks"][event]
    user.write(file, json.dumps(settings))
    result = hook_checks.hooks_installed(ProjectView(locate(str(user.project))))
    assert f"no hook for {event}" in result.detail
    result.repair()
    assert event in (user.project / file).read_text()


@pytest.mark.parametrize(
    ("agent", "file", "event"),
    [
        ("copilot", ".github/hooks/somtum.json", "userPromptTransformed"),
        # Each of these two events has two of our hooks.
        ("gemini", ".gemini/settings.json", "AfterTool"),
        ("cursor", ".cursor/hooks.json", "postToolUse"),
    ],
)
def test_no_other_hook_stands_in_for_a_missing_one(user, agent, file, event):
    user.run("init", "-y", "--agent", agent)
    user.run("init", "-y", "--agent", agent, "--global")
    settings = json.loads((user.project / file).read_text())
    whole = settings["hooks"][event]
    settings["hooks"][event] = whole[1:]
    user.write(file, json.dumps(settings))

    result = hook_checks.hooks_installed(ProjectView(locate(str(user.project))))
    assert result.detail == f"{user.project / file}: it has no hook for {event}"
    result.repair()
    assert json.loads((user.project / file).read_text())["hooks"][event] == whole
