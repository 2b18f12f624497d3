"""A hook exits 0 whatever happens, prints only what the client accepts, and logs the cause."""

import json
import re
import subprocess
import sys

import pytest

from somtum.hooks.dispatcher import HOOKS


@pytest.mark.parametrize("name", [*HOOKS, "nonesuch"])
def test_bad_input_is_logged_and_blocks_nothing(user, name):
    payloads = [
        b"",
        b"{oops",
        b"[]",
        b"\xff\xfe\xfd",
        b'{"project_id": "../../etc"}',
        b'{"cwd": "\\u0000"}',
    ]
    for payload in payloads:
        assert user.run("hook", name, stdin=payload).stdout == ""
    assert len(re.findall(rf"\[{name}\] ERROR", user.log())) == len(payloads)
    odd = {"prompt": 7, "tool_input": "x", "session_id": [], "transcript_path": {}, "error": None}
    assert user.run("hook", name, stdin=json.dumps(odd)).stdout == ""


def test_every_run_leaves_one_line_without_the_prompt(user, library):
    library.remember("The zanzibar flag gates refunds")
    assert user.prompt("Does the zanzibar flag gate refunds?")
    assert re.fullmatch(r"\d{4}-\S+Z \[pre_prompt\] ok — told 1: keywords \(\d+ ms\)\n", user.log())


def test_the_log_is_rotated(user):
    user.data.mkdir()
    (user.data / "hook.log").write_text("x" * 1_000_000)
    for _ in range(2):
        user.prompt("hello")
    assert len(user.log().splitlines()) == 1 and (user.data / "hook.log.1").exists()


def test_a_nested_run_does_nothing(user):
    user.hook(
        "post_session",
        transcript_path=user.conversation().fix_vat().path,
        env={"SOMTUM_IN_HOOK": "1"},
    )
    assert not user.data.exists()


def test_the_project_is_where_the_client_started_not_where_it_went(user, library):
    library.remember("The zanzibar flag gates refunds")
    assert user.prompt("zanzibar refunds", cwd=user.home) == ""
    assert user.prompt(
        "zanzibar refunds", cwd=user.home, env={"CLAUDE_PROJECT_DIR": str(user.project)}
    )


def test_a_turn_whose_answer_is_not_written_yet_is_captured_with_it(user):
    talk = user.conversation().ask("Why is the zanzibar flag needed?")
    assert user.end_turn(talk, last_assistant_message="It gates partial refunds.") == {}
    assert "partial refunds" in user.json("export")[0]["body"]


def test_the_prompt_hook_imports_nothing_costly(user, library):
    library.remember(
        "The zanzibar flag gates refunds", files=[user.write("flags.py", "ZANZIBAR = True").name]
    )
    script = "import sys; early = set(sys.modules)\n"
    script += (
        "from somtum.hooks.stdio import run; run('pre_prompt'); print(*set(sys.modules) - early)"
    )
    payload = json.dumps({"prompt": "zanzibar refunds", "session_id": "s"})
    reply, modules = subprocess.run(
        [sys.executable, "-c", script], input=payload, capture_output=True, text=True
    ).stdout.splitlines()
    imported = {name.partition(".")[0] for name in modules.split()}
    assert "zanzibar" in reply
    assert imported - sys.stdlib_module_names == {"somtum"}
    assert imported.isdisjoint(
        {"typing", "dataclasses", "pathlib", "subprocess", "logging", "argparse"}
    )
