"""A hook exits 0 whatever happens, prints only what the client accepts, and logs the cause."""

import json
import re
import subprocess
import sys

import pytest

from somtum.app.ingest.pipeline import Pipeline
from somtum.core.state import job_queue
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
    assert re.fullmatch(
        r"\d{4}-\S+Z \[pre_prompt\] ok — injected 1: keywords \(\d+ ms\) project=490b5281c896d015\n",
        user.log(),
    )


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


FILE = {"tool_name": "Read", "tool_input": {"file_path": "flags.py"}}
# Each hook's payload, what its reply shows, and the most modules of ours that it may load.
IMPORT_BUDGETS = {
    "pre_prompt": ({"prompt": "zanzibar refunds"}, "zanzibar", 95),
    "pre_read": (FILE, "zanzibar", 69),
    "post_tool": ({"error": "KeyError: zanzibar refunds"}, "zanzibar", 75),
    "subagent_start": ({"agent_id": "a"}, "zanzibar", 79),
    "session_start": ({}, "zanzibar", 88),
    "post_session": ({"hook_event_name": "Stop", "last_assistant_message": "Done."}, "", 55),
}


@pytest.mark.parametrize("name", HOOKS)
def test_a_hook_imports_nothing_costly(user, library, name):
    payload, shown, budget = IMPORT_BUDGETS[name]
    file = user.write("flags.py", "ZANZIBAR = True").name
    library.remember("KeyError: zanzibar refunds", kind="bugfix", files=[file], pinned=True)
    user.commit()
    # An earlier start has asked git what a file's history is.
    user.hook("session_start", session="earlier")
    script = "import sys; early = set(sys.modules); from somtum.hooks.stdio import run\n"
    script += f"run([{name!r}]); print('', *set(sys.modules) - early, sep='\\n')"
    payload = {**payload, "session_id": "s", "transcript_path": str(user.conversation().path)}
    done = subprocess.run(
        [sys.executable, "-c", script], input=json.dumps(payload), capture_output=True, text=True
    )
    reply, *modules = done.stdout.splitlines()

    imported = {module.partition(".")[0] for module in modules if module}
    assert shown in reply and "ERROR" not in user.log()
    assert imported - sys.stdlib_module_names == {"somtum"}
    assert sum(module.startswith("somtum") for module in modules) <= budget
    assert imported.isdisjoint({"dataclasses", "pathlib", "logging", "argparse", "hashlib"})
    # Only to start the worker.
    assert ("subprocess" in imported) == (name in ("session_start", "post_session"))


@pytest.mark.processes
def test_as_a_process_a_hook_answers_and_leaves_the_capture_to_a_worker(user):
    user.end_turn(user.conversation().fix_vat())
    assert "[capture] ok — added=1" in user.log()
    assert "rounds once" in user.prompt("Is VAT rounded per line in the cart?")


def test_a_command_sees_the_turn_that_the_worker_has_not_reached(user, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(job_queue, "start_worker", lambda: None)
        user.hook(
            "post_session",
            hook_event_name="Stop",
            transcript_path=user.conversation().fix_vat().path,
        )
        assert len(user.titles()) == 1
    job_queue.start_worker()


def test_an_unexpected_failure_is_logged_with_its_place_and_without_its_message(user, monkeypatch):
    monkeypatch.setattr(Pipeline, "capture", lambda *_, **__: {}["my secret prompt"])
    user.end_turn(user.conversation().fix_vat())
    assert re.search(r"\[capture\] ERROR: KeyError at test_hooks.py:\d+ < tasks.py:\d+", user.log())
    assert user.holders_of("my secret prompt") == []


@pytest.mark.parametrize(
    ("name", "payload", "spared"),
    [
        ("pre_read", FILE, "somtum.recall.ranking"),
        ("pre_prompt", {"prompt": "Write a poem about the weather"}, "somtum.recall.selection"),
    ],
)
def test_a_hook_with_nothing_to_say_imports_less(user, library, name, payload, spared):
    library.remember("The zanzibar flag gates refunds")
    script = f"import sys; from somtum.hooks.stdio import run; run([{name!r}]); print(*sys.modules)"
    printed = subprocess.check_output(
        [sys.executable, "-c", script], input=json.dumps(payload), text=True
    )
    assert "injected 0" in user.log() and spared not in printed.split()
