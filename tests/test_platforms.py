"""What differs on Windows, macOS and older Linux, as far as any system can test it.

`scripts/smoke.py` runs on the systems themselves.
"""

import json
import os
import runpy
import shutil
import sqlite3
import subprocess
import sys
import tomllib
import unicodedata

import pytest
from support import ROOT

from somtum.agents import hook_entries, launcher
from somtum.agents.hook_entries import HookSpec
from somtum.agents.settings_file import is_committed
from somtum.core import home, programs
from somtum.core.project import below, locate
from somtum.store.database import translated

POWERSHELL = shutil.which("pwsh")
ODD_FOLDER = "สม ชาย O'Neil’s $HOME; `x` & (y)"
FORMS = {
    "posix": launcher.posix_line,
    "buffered": lambda words: launcher.posix_line(words, buffered=True),
    "powershell": launcher.powershell_line,
}


def run_line(line, form, stdin="", env=None):
    if form == "powershell" and not POWERSHELL:
        pytest.skip("this test needs PowerShell (pwsh)")
    shell = [POWERSHELL, "-NoProfile", "-Command"] if form == "powershell" else ["/bin/sh", "-c"]
    quiet = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    done = subprocess.run(
        [*shell, line],
        input=stdin,
        env={**os.environ, **quiet, **(env or {})},
        capture_output=True,
        encoding="utf-8",
    )
    return done.returncode, done.stdout, done.stderr


def script(file, text):
    file.parent.mkdir(exist_ok=True)
    file.write_text(f"#!/bin/sh\n{text}\n")
    file.chmod(0o755)
    return str(file)


@pytest.mark.parametrize("form", FORMS)
def test_a_hook_line_passes_its_words_and_input_whole(user, form):
    program = script(user.home / ODD_FOLDER / "somtum", 'printf "%s|" "$@"; cat')
    words = ["hook", "pre_prompt", "--agent", "codex", "--home", str(user.home / ODD_FOLDER)]
    line = FORMS[form]([program, *words])
    status, printed, _ = run_line(line, form, stdin="ภาษี")
    assert (status, printed.strip()) == (0, "|".join([*words, "ภาษี"]))
    assert launcher.is_our_command(line) and launcher.hook_name(line) == "pre_prompt"


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("is_removed", [True, False])
def test_a_hook_line_is_silent_and_exits_0_with_somtum_removed_or_broken(user, form, is_removed):
    program = script(user.home / "bin" / "somtum", "echo Traceback >&2; exit 2")
    if is_removed:
        os.remove(program)
    line = FORMS[form]([program, "hook", "pre_read"])
    assert run_line(line, form) == (0, "", "")
    assert run_line(launcher.unguarded(line), form)[0] != 0


@pytest.mark.parametrize(
    "command",
    [
        "lint && somtum hook pre_prompt 2>/dev/null || true",
        "& lint; & somtum hook pre_prompt 2>$null; trap { continue }; exit 0",
        "somtum hook pre_prompt --home a;notify",
        "somtum hook pre_prompt | tee log",
    ],
)
def test_a_users_own_line_around_ours_is_theirs(command):
    assert not launcher.is_our_command(command)


@pytest.mark.parametrize("form", ["posix", "powershell"])
def test_the_plugins_lines_work_in_either_shell(user, form):
    script(user.home / "bin" / "somtum", 'echo "$@"; exit 2')
    hooks = json.loads((ROOT / "plugin/hooks/hooks.json").read_text())["hooks"]
    # Windows has no `sh`. conda's `pwsh` is a script that needs `dirname`.
    (user.home / "bin" / "dirname").symlink_to(shutil.which("dirname"))
    path = [str(user.home / "bin"), *([os.defpath] if form == "posix" else [])]
    env = {"PATH": os.pathsep.join(path), "CLAUDE_PLUGIN_ROOT": str(ROOT / "plugin")}
    for event, name in (("SessionStart", "session_start"), ("Stop", "post_session")):
        line = hooks[event][0]["hooks"][0]["command"]
        assert run_line(line, form, env=env)[:2] == (0, f"hook {name}\n")


def test_on_windows_claude_code_gets_a_program_and_others_get_powershell(user, monkeypatch):
    monkeypatch.setattr(launcher, "WINDOWS", True)
    monkeypatch.setattr(launcher, "program", lambda: ["C:/Users/สม ชาย/somtum.exe"])
    monkeypatch.setenv("SOMTUM_HOME", str(user.home / "my data"))
    spec = HookSpec("Stop", "post_session")
    direct, line = spec.as_claude_command(), spec.as_claude_command(needs_line=True)
    assert direct["command"] == "C:/Users/สม ชาย/somtum.exe"
    assert direct["args"] == ["hook", "post_session", "--home", str(user.home / "my data")]
    assert line["shell"] == "powershell" and line["command"] == spec.as_command()["command"]
    assert line["command"].startswith("& 'C:/Users/สม ชาย/somtum.exe' hook post_session --home '")
    assert hook_entries.is_ours(direct) and hook_entries.is_ours(line)
    assert launcher.words_to_try(hook_entries.command_line(direct))[1:] == direct["args"]


def test_a_home_that_was_chosen_for_init_reaches_the_hook(user):
    chosen = {"SOMTUM_HOME": str(user.home / ODD_FOLDER)}
    user.run("init", "-y", "--agent", "codex", env=chosen)
    user.remember("The zanzibar flag gates partial refunds", env=chosen)
    hooks = json.loads((user.project / ".codex/hooks.json").read_text())["hooks"]
    payload = {"cwd": str(user.project), "prompt": "What does the zanzibar flag gate?"}
    line = hooks["UserPromptSubmit"][0]["hooks"][0]["command"]
    assert "partial refunds" in run_line(line, "posix", json.dumps(payload))[1]
    assert not user.data.exists()


@pytest.mark.parametrize("path", ["", ".", "bin", os.pathsep])
def test_a_program_is_never_taken_from_the_repository(user, monkeypatch, path):
    for folder in (user.project, user.project / "bin"):
        script(folder / "tool", "")
    installed = script(user.home / "bin" / "tool", "")
    monkeypatch.setenv("PATH", f"{path}{os.pathsep}{user.home / 'bin'}")
    assert programs.find("tool") == installed


@pytest.mark.parametrize("layout", ["--index-version=2", "--index-version=4", "--split-index"])
def test_without_git_our_own_settings_are_told_from_a_repositorys(user, monkeypatch, layout):
    ours, theirs = user.project / ".codex/hooks.json", user.project / ".codex/config.toml"
    ours.parent.mkdir()
    for file in (ours, theirs, ours.with_name("a.md")):
        file.touch()
    for words in (["add", ".codex/a.md", theirs], ["update-index", *layout.split("=")]):
        subprocess.run(["git", *words], cwd=user.project, check=True)
    monkeypatch.setenv("PATH", "")
    project = locate(str(user.project))
    assert is_committed(project, str(theirs))
    assert is_committed(project, str(ours)) == (layout != "--index-version=2")


def test_a_file_in_use_is_tried_again_but_not_for_ever(tmp_path, monkeypatch):
    refusals, replace, file = [1, 2], os.replace, tmp_path / "file"

    def refusing(source, target):
        if refusals and refusals.pop():
            raise PermissionError
        replace(source, target)

    monkeypatch.setattr(home, "_RETRY_SECONDS", (0, 0))
    monkeypatch.setattr(os, "replace", refusing)
    home.write(str(file), "first")
    refusals += [1, 2, 3]
    with pytest.raises(PermissionError):
        home.write(str(file), "second")
    assert file.read_text() == "first" and list(tmp_path.iterdir()) == [file]


@pytest.mark.parametrize("spelling", ["CAFÉ", unicodedata.normalize("NFD", "Café"), "café"])
def test_another_case_or_unicode_form_is_inside_where_the_disk_says_so(tmp_path, spelling):
    root, other = tmp_path / "Café", tmp_path / spelling
    root.mkdir()
    if not other.exists():
        other.mkdir()
        assert below(str(root), f"{other}/src/A.py") is None
        other.rmdir()
        other.symlink_to(root)
    assert below(str(root), f"{other}/src/A.py") == "src/A.py"
    assert below(str(root), f"{other}/") is None
    assert below(str(root), f"{other}-2/src/A.py") is None


def test_too_old_a_sqlite_is_named_as_the_cause(monkeypatch):
    monkeypatch.setattr("_sqlite3.sqlite_version", "3.22.0")
    assert "needs 3.34" in str(translated(sqlite3.OperationalError("syntax error"), "db.sqlite"))


@pytest.mark.parametrize(
    ("platform", "keywords_only", "has_runtime"),
    [
        ("manylinux_2_27_x86_64", "", True),
        ("win_amd64", "", True),
        ("win_amd64", "1", False),
        ("musllinux_1_2_x86_64", "", False),
        ("manylinux_2_17_x86_64", "", False),
        ("macosx_12_0_arm64", "", False),
    ],
)
def test_onnxruntime_is_required_only_where_it_has_a_wheel(
    monkeypatch, platform, keywords_only, has_runtime
):
    monkeypatch.setenv("SOMTUM_KEYWORDS_ONLY", keywords_only)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    config = project["tool"]["hatch"]["metadata"]["hooks"]["custom"]
    required = runpy.run_path(ROOT / "scripts/dependencies.py")["dependencies"](config, [platform])
    assert any(each.startswith("onnxruntime") for each in required) == has_runtime
    assert set(config["dependencies"]) <= set(required)


def test_without_onnxruntime_all_works_by_keywords_and_says_so(user, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    # Left by an earlier installation that had it.
    folder = user.data / "models" / "Xenova--all-MiniLM-L6-v2"
    folder.mkdir(parents=True, mode=0o700)
    for name in ("model.onnx", "tokenizer.json"):
        (folder / name).touch()
    done = user.run("init", "-y")
    assert "without onnxruntime" in done.stdout + done.stderr
    user.remember("The zanzibar flag gates partial refunds")
    assert user.titles("search", "zanzibar")
    assert "partial refunds" in user.prompt("What does the zanzibar flag gate?")
    status = user.run("status").stdout
    assert "reindex" not in status and "MiniLM" not in status
    assert "without onnxruntime" in user.run("reindex", status=1).stderr
    assert "ERROR" not in user.log()


def test_on_windows_a_new_home_must_lie_in_the_profile(user, monkeypatch, tmp_path):
    monkeypatch.setattr(home.is_open_to_others, "__defaults__", ("win32",))
    refused = user.run("remember", "Prices", env={"SOMTUM_HOME": str(tmp_path)}, status=1)
    assert "outside your user profile" in refused.stderr and not list(tmp_path.rglob("*.sqlite"))
    assert user.remember("Prices are in satang")
