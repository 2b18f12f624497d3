import os
import re
import shutil
import subprocess

import pytest
from support import ROOT
from support.real_client import client_env, strings, tool

from somtum.agents.claude_code import slash_commands

QUESTION = "What does the zanzibar flag gate, exactly?"


@pytest.fixture
def client(user, claude_program):
    def run(*arguments):
        (user.home / "tmp").mkdir(exist_ok=True)
        env = client_env(user.home, "http://127.0.0.1:9")
        done = subprocess.run(
            [claude_program, *map(str, arguments)],
            env=env,
            cwd=user.project,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr

    return run


@pytest.fixture
def installed(user, client):
    for name in (".claude-plugin", "plugin"):
        shutil.copytree(ROOT / name, user.home / "market place" / name)
    client("plugin", "marketplace", "add", user.home / "market place")
    client("plugin", "install", "somtum@somtum")


@pytest.mark.parametrize("folder", [".", "plugin"])
def test_it_validates(client, folder):
    client("plugin", "validate", "--strict", ROOT / folder)


def times_recalled(run):
    recalled = r"Agent: The zanzibar flag gates partial refunds"
    return sum(len(re.findall(recalled, text)) for text in strings(run.requests[0]))


def test_it_does_the_main_job_and_beside_init_nothing_happens_twice(user, claude, installed):
    claude("Why is the zanzibar flag needed?", "The zanzibar flag gates partial refunds.")
    assert times_recalled(claude(QUESTION)) == 1
    assert user.json("doctor")["ok"]
    user.run("init", "-y")
    assert times_recalled(claude("Is the zanzibar flag what gates refunds?")) == 1


def test_its_commands_remember_and_search(user, claude, installed):
    prefix = "mcp__plugin_somtum_somtum__"
    claude(
        "/somtum:remember deploys need the quokka key",
        tool(prefix + "remember", title="Deploy key", body="Deploys need the quokka key"),
    )
    assert claude("/somtum:search quokka", tool(prefix + "recall", query="quokka")).reached_model(
        "requested_strategy", 1
    )
    assert "Deploy key" in user.titles()


def test_without_the_package_it_blocks_nothing_and_says_how_to_install(user, claude, installed):
    bare = os.pathsep.join(
        folder
        for folder in user.env["PATH"].split(os.pathsep)
        if not shutil.which("somtum", path=folder)
    )
    run = claude(QUESTION, "No idea.", env={"PATH": bare})
    assert run.stdout.strip() == "No idea." and "pipx install" in run.transcript.read_text()


def test_its_commands_are_those_that_init_writes():
    assert {file.stem: file.read_text() for file in (ROOT / "plugin/commands").iterdir()} == {
        name: slash_commands.text_of(name) for name in slash_commands.COMMANDS
    }


@pytest.mark.parametrize("beside_init", [False, True])
def test_its_commands_explain_and_forget(user, claude, installed, beside_init):
    prefix, memory_id = "mcp__plugin_somtum_somtum__", user.remember("The zanzibar flag is on")
    if beside_init:
        user.run("init", "-y")
    why = claude(f"/somtum:why {QUESTION}", tool(prefix + "why", prompt=QUESTION))
    assert why.reached_model(memory_id, 1)
    claude(f"/somtum:forget {memory_id[-8:]}", tool(prefix + "forget", id=memory_id[-8:]))
    assert user.titles() == []
