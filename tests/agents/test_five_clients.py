"""The five real clients on one machine, with Somtum installed in all of them."""

import os
from pathlib import Path

import pytest
from support import codex, copilot, gemini, opencode, real_client
from support.user import SOMTUM

from somtum.agents import launcher

pytestmark = pytest.mark.e2e

RING = ["claude-code", "codex", "copilot", "gemini", "opencode"]
CLIENTS = {"codex": codex, "copilot": copilot, "gemini": gemini, "opencode": opencode}
CHECK = "sh check.sh"
ERROR = "AssertionError: the webhook is never retried"
ANSWER = "Set RETRIES to 3, so a webhook survives a dropped connection."
# The user's own settings, each in a layout of its own.
THEIRS = {
    ".claude/settings.local.json": '{\r\n\t"env": {"SHOP": "ร้าน"}\r\n}',
    ".codex/hooks.json": '{"hooks": {}}\n',
    ".codex/config.toml": "# ของฉัน\nhide_agent_reasoning = true",
    ".github/mcp.json": '{\n    "mcpServers": {}\n}\n',
    ".gemini/settings.json": '{\n  // mine\n  "ui": { "hideTips": true }\n}\n',
    "opencode.json": '{"$schema": "https://opencode.ai/config.json", "snapshot": false}\n',
}


def shell(agent, command):
    if agent == "claude-code":
        return real_client.tool("Bash", command=command)
    return CLIENTS[agent].shell(command)


def edit(agent, file, old, new):
    """The calls that replace a line, with the client's own tools."""
    change = {"file_path": file, "old_string": old, "new_string": new}
    patch = f"*** Begin Patch\n*** Update File: {file}\n@@\n-{old}\n+{new}\n*** End Patch"
    return {
        "claude-code": [
            real_client.tool("Read", file_path=file),
            real_client.tool("Edit", **change),
        ],
        "codex": [codex.shell(f"apply_patch <<'E'\n{patch}\nE")],
        "copilot": [copilot.call("edit", path=file, old_str=old, new_str=new)],
        "gemini": [gemini.tool("replace", instruction="Retry.", **change)],
        "opencode": [opencode.call("edit", filePath=file, oldString=old, newString=new)],
    }[agent]


@pytest.fixture
def talk(user, request):
    """One conversation with scripted replies. Returns all that the model was sent."""

    def run(agent, prompt, *replies):
        if agent == "claude-code":
            done = request.getfixturevalue("claude")(prompt, *replies)
        else:
            client = request.getfixturevalue(f"{agent}_program")
            done = getattr(CLIENTS[agent], f"run_{agent}")(client, user, prompt, *replies)
        return done if agent == "codex" else "\n".join(real_client.strings(done.requests))

    return run


@pytest.fixture
def program(user, monkeypatch):
    """Somtum, installed in every client from a file that a test may remove."""
    (path := user.home / "my tools" / "somtum").parent.mkdir()
    path.symlink_to(SOMTUM)
    monkeypatch.setattr(launcher, "program", lambda: [str(path)])
    folders = user.env["PATH"].split(os.pathsep)
    user.env["PATH"] = os.pathsep.join(f for f in folders if not Path(f, "somtum").exists())
    user.env["CLAUDE_CONFIG_DIR"] = str(user.home / ".claude")
    for name, text in THEIRS.items():
        user.write(name, "").write_bytes(text.encode())
    user.write("check.sh", f"grep -q 3 limits.py || {{ echo '{ERROR}'; exit 1; }}\n")
    user.write("limits.py", "RETRIES = 0\n")
    user.run("init", "-y", "--agent", ",".join(RING))
    return path


@pytest.mark.parametrize(("first", "second"), list(zip(RING, RING[1:] + RING[:1], strict=True)))
def test_a_fix_learned_in_one_reaches_the_model_in_the_next(user, program, talk, first, second):
    check = shell(first, CHECK)
    fix = edit(first, str(user.project / "limits.py"), "RETRIES = 0", "RETRIES = 3")
    talk(first, "The webhook check fails, please fix it", check, *fix, check, ANSWER)
    assert [(each["kind"], each["source"]) for each in user.json("export")] == [("bugfix", first)]

    sent = talk(second, "How many RETRIES does a webhook get?")
    assert ERROR in sent and "survives a dropped connection" in sent
    assert "ERROR" not in user.log()

    user.run("uninstall")
    assert {name: (user.project / name).read_bytes().decode() for name in THEIRS} == THEIRS
    assert user.holders_of(str(program), user.project) == []
    assert not any(str(program) in f.read_text() for f in user.home.glob(".claude/.claude.json"))


@pytest.mark.parametrize("agent", RING)
def test_it_works_normally_once_somtum_is_removed_from_the_disk(user, program, talk, agent):
    program.unlink()
    fix = edit(agent, str(user.project / "limits.py"), "RETRIES = 0", "RETRIES = 3")
    sent = talk(agent, "Is the webhook retried?", shell(agent, CHECK), *fix, ANSWER)
    assert "Is the webhook retried?" in sent
    assert ERROR in sent
    assert (user.project / "limits.py").read_text() == "RETRIES = 3\n"
    assert user.titles() == []
