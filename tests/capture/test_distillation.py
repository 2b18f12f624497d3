import json
import subprocess
import sys
from pathlib import Path

import pytest
from support.real_client import Message, MockApi, client_env, strings, tool
from support.secrets import TOKEN


def notes_for(body):
    prompt = next(text for text in strings(body["messages"]) if text.startswith('[{"thread"'))
    return [
        {
            "thread": turn["thread"],
            "kind": "learning",
            "title": f"Sharp: {turn['text'][11:40]}",
            "body": "```\nx\n```",
            "tags": [],
        }
        for turn in json.loads(prompt)
    ]


def as_text(body):
    if "brief" in str(body["system"]):
        return '{"lines": []}'
    return Message(
        [{"type": "text", "text": json.dumps({"observations": notes_for(body)})}],
        input_tokens=2_000,
    )


def as_tool(body):
    return Message(
        tool("StructuredOutput", observations=notes_for(body)).blocks, input_tokens=2_000
    )


def connect(user, api, backend="anthropic"):
    user.env |= {**client_env(user.home, api.url), "PATH": user.env["PATH"]}
    (user.home / "tmp").mkdir(exist_ok=True)
    user.run("config", "set", "extraction.backend", backend, "--global")
    user.run("config", "set", "extraction.min_new_tokens", "0", "--global")


def talk_of(user, turns, name="talk"):
    talk = user.conversation(name)
    for number in range(turns):
        talk.session = f"{name}-{number}"  # Each is a thread of its own.
        talk.ask(f"Why is flag{name}{number} needed?").say(
            f"It gates feature{number}, with the key {TOKEN}."
        )
    return talk


@pytest.mark.e2e
def test_by_default_no_call_is_made(user):
    with MockApi() as api:
        user.env |= {"ANTHROPIC_BASE_URL": api.url, "ANTHROPIC_API_KEY": "dummy"}
        user.end_turn(talk_of(user, 1_000), "SessionEnd")
        assert "extraction.backend" in user.run("distill", "-y", status=1).stderr
    assert api.requests == [] and user.json("stats")["memories"] == 1_000


def test_a_long_conversation_is_distilled_whole_detached_redacted_and_once(user):
    with MockApi([as_text] * 9) as api:
        connect(user, api, "auto")
        talk = talk_of(user, 20)
        for _ in range(2):
            user.end_turn(talk, "SessionEnd")
    assert (
        len(api.requests) == 4
        and api.requests[0]["output_config"]["format"]["type"] == "json_schema"
    )
    assert not any(TOKEN in text for text in strings(api.requests))
    assert len(titles := user.titles()) == 20 and all(title.startswith("Sharp") for title in titles)
    assert user.json("stats")["tokens_spent_measured"] == 3 * 2_010 + 110


@pytest.mark.e2e
def test_the_cap_holds_across_projects_and_processes(user):
    projects = [user.home / name for name in "abc"]
    with MockApi([as_text] * 99) as api:
        connect(user, api)
        user.run("config", "set", "extraction.daily_token_cap", "10000", "--global")
        for project in projects:
            project.mkdir()
            user.run("capture", talk_of(user, 300, project.name).path, cwd=project)
        runs = [
            user.start("distill", "-y", cwd=project, stderr=subprocess.PIPE) for project in projects
        ]
        assert all(b"cap is reached" in run.communicate()[1] for run in runs)
    assert 6_000 <= 2_010 * len(api.requests) <= 10_000


def test_the_real_claude_program_distils_up_to_the_cap_and_leaves_no_trace(user, claude_program):
    user.env["PATH"] += f":{Path(claude_program).parent}"
    with MockApi([as_tool] * 20) as api:
        connect(user, api, "claude-cli")
        user.run("init", "-y", "--global")
        user.set("extraction.daily_token_cap", "11000")
        user.end_turn(talk_of(user, 100), "SessionEnd")
    spent = json.loads((user.data / "spending.json").read_text())["tokens"]
    assert 0 < spent == 2_010 * len(api.requests) <= 11_000
    assert any(title.startswith("Sharp") for title in user.titles("list", "-k", 200))
    assert [path.name for path in user.home.glob(".claude/projects/*/*.jsonl")] == ["talk.jsonl"]
    assert "[pre_prompt]" not in user.log() and "cap is reached" in user.log()


def test_one_bad_note_does_not_lose_the_batch(user):
    def one_bad(body):
        first, second, third = notes_for(body)
        return json.dumps(
            {
                "observations": [
                    {**first, "title": "long " * 40},
                    {**second, "kind": "musing"},
                    third,
                ]
            }
        )

    with MockApi([one_bad]) as api:
        connect(user, api)
        user.run("capture", talk_of(user, 3).path)
        assert "estimated" in user.run("distill", status=1).stderr and api.requests == []
        assert user.json("distill", "-y")["notes"] == 2
    assert sorted(title[:4] for title in user.titles()) == ["Shar", "Why ", "long"]


@pytest.mark.parametrize("trouble", ["login", "outage"])
def test_trouble_leaves_the_work_queued_and_is_reported(user, trouble):
    with MockApi(["Not logged in · Please run /login"] * 9) as api:
        connect(user, api)
        if trouble == "outage":
            user.env["ANTHROPIC_BASE_URL"] += "/down"
        user.end_turn(talk_of(user, 2), "SessionEnd")
        assert "Still queued: 2 turns" in user.hook("session_start")["systemMessage"]
        user.settle()
    with MockApi([as_text]) as api:
        connect(user, api)
        assert user.json("distill", "-y")["turns"] == 2
    assert "systemMessage" not in user.hook("session_start", session="next")


def test_a_child_that_runs_our_hooks_starts_no_other(user):
    fake = user.home / "claude"
    fake.write_text(
        f"#!{sys.executable}\nimport json, os, subprocess, sys\nopen({str(user.home / 'calls')!r}, 'a').write('x')\n"
        "assert 'ANTHROPIC_API_KEY' not in os.environ\n"
        # On Windows, npm's launcher would end the command at a line break.
        "assert len(' '.join(sys.argv).splitlines()) == 1\n"
        "subprocess.run(['somtum', 'hook', 'post_session'], input=b'{\"transcript\": \"Never use tabs.\"}')\n"
        "print(json.dumps({'structured_output': {'observations': [], 'lines': []}, 'usage': {'input_tokens': 5}}))\n"
    )
    fake.chmod(0o755)
    with MockApi() as api:
        connect(user, api, "auto")
    user.env |= {"PATH": f"{user.home}:{user.env['PATH']}", "ANTHROPIC_API_KEY": ""}
    user.end_turn(talk_of(user, 1), "SessionEnd")
    assert (user.home / "calls").read_text() == "xx"  # For the notes, and for the brief.
    assert user.log().count("[post_session]") == 1 and "turns=1" in user.log()


@pytest.mark.e2e
def test_init_offers_it_once_on_a_terminal(user):
    with user.terminal("init") as terminal:
        terminal.expect("200,000")
        terminal.sendline("n")
    with user.terminal("init"):
        pass
    assert user.json("config", "get", "extraction.backend") == "none"


def test_purging_a_note_takes_its_plain_memory_along(user):
    with MockApi([as_text]) as api:
        connect(user, api)
        user.end_turn(talk_of(user, 2), "SessionEnd")
    user.run("purge", user.json("list")[0]["id"])
    assert user.holders_of("flagtalk1") == [] and len(user.json("export")) == 2
