"""Where a client differs from what one would assume, and what `doctor` says when it cannot keep up."""

import json
import subprocess

import pytest
from support.agents import write_lines
from support.gemini import Chat

RULE = "Never edit the migrations"


def capture_check(user, status):
    checks = user.json("doctor", status=status)["checks"]
    return next(each for each in checks if each["name"] == "capture")["detail"]


@pytest.mark.e2e
def test_cursors_here_document_reaches_the_hook(user):
    user.remember(RULE, "--pin")
    user.run("init", "-y", "--agent", "cursor")
    file = user.project / ".cursor/hooks.json"
    command = json.loads(file.read_text())["hooks"]["sessionStart"][0]["command"]
    payload = json.dumps({"conversation_id": "a", "workspace_roots": [str(user.project)]})
    line = f"{command} <<'CURSOR_HOOK_EOF'\n{payload}\nCURSOR_HOOK_EOF"
    assert RULE.encode() in subprocess.check_output(["sh", "-c", line], env=user.env)

    file.write_text(file.read_text().replace('"{ ', '"').replace('; }"', '"'))
    assert "payload does not reach" in user.run("doctor", status=1).stdout
    user.run("doctor", "--fix")
    assert command in file.read_text()


def test_a_payload_may_have_two_byte_order_marks(user):
    user.remember(RULE, "--pin")
    payload = "\ufeff\ufeff" + json.dumps({"session_id": "a", "cwd": str(user.project)})
    assert RULE in user.run("hook", "session_start", stdin=payload.encode()).stdout


def test_copilots_hooks_are_silent_in_vs_code(user):
    user.remember(RULE, "--pin")
    payload = {"sessionId": "a", "cwd": str(user.project), "prompt": "hello"}
    replies = [
        user.run("hook", "pre_prompt", "--agent", "copilot", stdin=json.dumps(each)).stdout
        for each in ({**payload, "hookEventName": "UserPromptSubmit"}, payload)
    ]
    assert replies[0] == "" and RULE in replies[1]


def test_geminis_sandboxed_conversations_are_found_and_its_old_ones_are_named(user):
    Chat(user).fix_vat()
    (user.home / ".cache").mkdir(exist_ok=True)
    folder = (user.home / ".gemini").rename(user.home / ".cache/.gemini")
    (next(folder.glob("tmp/*/chats")) / "session-old.json").write_text('{\n"messages": []\n}')
    done = user.json("backfill")
    assert done["added"] == 1 and ["session-old.json" in each for each in done["errors"]] == [True]


def test_a_version_that_is_not_known_is_named(user):
    user.run("init", "-y")
    talk = user.conversation().fix_vat()
    talk.record("assistant", {"content": []}, version="3.0.1")
    done = user.json("backfill")
    assert done["added"] == 1 and "Claude Code 3.0.1 is newer" in done["errors"][0]
    assert "Claude Code 3.0.1 is newer" in capture_check(user, status=1)


def test_a_small_transcript_in_which_no_turn_is_found_is_named(user):
    records = [{"type": "prompt", "sessionId": "a"}, {"type": "assistant", "message": {}}]
    write_lines(user.conversation().path, [{**each, "cwd": str(user.project)} for each in records])
    assert "No turn could be read" in user.json("backfill")["errors"][0]


@pytest.mark.e2e
def test_doctor_says_whether_the_client_has_run_its_hooks(user):
    user.run("init", "-y")
    assert "has not run its hooks yet" in capture_check(user, status=0)
    talk = user.conversation().fix_vat()
    assert "Claude Code has never run its hooks here" in capture_check(user, status=1)
    user.end_turn(talk)
    assert "Claude Code has run its hooks" in capture_check(user, status=0)
