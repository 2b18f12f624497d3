"""Cursor, on sample payloads. What every agent must do is in `test_contract.py`."""

import json
from datetime import UTC, datetime

import pytest
from support.agents import ANSWER, ASK, ERROR, patch_of
from support.cursor import SAMPLE, asked, called, said, transcript

from somtum.agents.cursor.discovery import TRANSCRIPTS
from somtum.core.project import locate


def turns_of(user, *records):
    return list(TRANSCRIPTS.open(str(transcript(user, *records))).turns(0, {}))


def reply_to(user, hook, own, **given):
    """A user's hooks run in `~/.cursor`, outside the project."""
    payload = json.dumps({**SAMPLE.payload(user, hook, "next", **given), **own}, default=str)
    printed = user.run("hook", hook, "--agent", "cursor", stdin=payload, cwd=user.home).stdout
    return json.loads(printed or "{}")


@pytest.mark.parametrize(
    ("time", "expected"),
    [
        ("Monday, Aug 24, 2026, 1:05 PM (UTC-4)", (8, 24, 17, 5)),
        ("Wednesday, September 2, 2026, 12:36\u202fAM (UTC+5:30)", (9, 1, 19, 6)),
        ("Monday, Aug 24, 2026, 12:00 PM (UTC)", (8, 24, 12, 0)),
        ("Monday, Aug 99, 2026, 1:05 PM (UTC-4)", None),
        ("soon", None),
    ],
)
def test_a_turn_is_dated_by_its_prompt(user, time, expected):
    (turn,) = turns_of(user, asked("Why?", time))
    assert turn.asks[0].at == (
        datetime(2026, *expected, tzinfo=UTC).timestamp() * 1000 if expected else 0
    )


def test_only_what_was_typed_and_said_is_read(user):
    (turn,) = turns_of(
        user,
        {"role": "user", "message": {"content": "<user_info>linux</user_info>"}},
        asked("What does </user_query> close?"),
        said("[REDACTED]"),
        called("ApplyPatch", patch_of("shop/pricing.py")),
        said("The prompt.\n\n[REDACTED]"),
        {"type": "turn_ended", "status": "error"},
    )
    assert [each.text for each in turn.messages] == [
        "What does </user_query> close?",
        "The prompt.",
    ]
    assert [(step.action, step.target) for step in turn.steps] == [("edit", "shop/pricing.py")]
    assert turn.interrupted


def test_a_turn_in_the_minute_in_which_a_pause_began_is_kept_out(user):
    time = datetime.now(UTC).strftime("%A, %b %d, %Y, %I:%M %p (UTC)")
    user.run("pause")
    user.run("resume")
    transcript(user, asked(ASK, time), said(ANSWER))
    user.run("backfill")
    assert user.passages("VAT") == []


def test_folders_whose_names_differ_only_in_thai_letters_are_told_apart(new_user, monkeypatch):
    user = new_user(project="ร้าน", remote=None)
    monkeypatch.setenv("HOME", str(user.home))
    path = SAMPLE.fix_vat(user)
    lines = map(json.loads, path.read_text().splitlines())
    path.write_text("".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines))
    (other := user.project.with_name("บ้าน")).mkdir()
    assert list(TRANSCRIPTS.of_project(locate(str(user.project)))) == [str(path)]
    assert list(TRANSCRIPTS.of_project(locate(str(other)))) == []


@pytest.mark.parametrize(
    ("own", "is_recalled"),
    [
        ({"tool_output": json.dumps({"exitCode": 1, "stderr": ERROR})}, True),
        ({"tool_output": json.dumps({"exitCode": 0, "stdout": ERROR})}, False),
        ({"tool_output": None, "error_message": ERROR, "failure_type": "error"}, True),
        ({"tool_output": None, "error_message": ERROR, "is_interrupt": True}, False),
        ({"tool_output": f"{ERROR}\n1 failed", "tool_input": {"command": "pytest | tail"}}, True),
    ],
)
def test_a_fix_is_recalled_only_when_the_command_failed(user, own, is_recalled):
    user.end_turn(user.conversation().fix_vat())
    assert ("rounds once" in SAMPLE.context_in(reply_to(user, "post_tool", own))) == is_recalled


def test_context_lets_the_prompt_go_on(user):
    user.end_turn(user.conversation().fix_vat())
    reply = reply_to(user, "pre_prompt", {}, prompt="Is VAT rounded per line in the cart?")
    assert reply.pop("continue") is True and list(reply) == ["additional_context"]


def test_the_users_own_hooks_and_servers_stay(user):
    theirs = {
        ".cursor/hooks.json": '{"version": 1, "hooks": {"stop": [{"command": "./notify.sh"}]}}',
        ".cursor/mcp.json": '{\n  "mcpServers": {}\n}\n',
    }
    files = [user.write(name, text) for name, text in theirs.items()]
    assert "has not been tried" in user.run("init", "-y", "--agent", "cursor").stdout
    mine, ours = json.loads(files[0].read_text())["hooks"]["stop"]
    assert mine == {"command": "./notify.sh"} and "--agent cursor" in ours["command"]

    user.run("uninstall")
    assert [file.read_text() for file in files] == list(theirs.values())


def test_a_file_that_the_team_shares_gets_no_path_of_this_machine(user):
    user.commit(**{".cursor/hooks.json": '{"version": 1}'})
    assert "--global" in user.run("init", "-y", "--agent", "cursor", status=1).stderr
    assert user.git("status", "--porcelain") == ""


def test_the_hooks_that_it_loads_from_claude_code_do_nothing(user):
    user.end_turn(user.conversation().fix_vat())
    question = "Is VAT rounded per line in the cart?"
    assert user.hook("pre_prompt", prompt=question, cursor_version="3.20.17") == {}
    assert "rounds once" in user.prompt(question)


def test_what_a_prompt_was_told_comes_again_with_the_next_tool_and_only_once(user):
    user.remember("Invoice jobs run on the Procrastinate queue")
    prompt = {"prompt": "Which queue runs the invoice jobs?"}
    told = reply_to(user, "pre_prompt", prompt)["additional_context"]
    assert "Procrastinate" in told
    assert reply_to(user, "pre_read", {}) == {"additional_context": told}
    assert reply_to(user, "pre_read", {}) == {}
