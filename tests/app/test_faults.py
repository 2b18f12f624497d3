import json
import subprocess
from contextlib import suppress

import psutil
import pytest
from support import faults


@pytest.mark.processes
@pytest.mark.e2e
def test_sixteen_processes_capture_into_a_new_store_at_once(user):
    talks = [faults.many_turns(user, f"talk{letter}", 10) for letter in "abcdefgh"]
    runs = [user.start("capture", talk.path, stdout=subprocess.DEVNULL) for talk in talks * 2]
    assert [run.wait() for run in runs] == [0] * 16
    faults.assert_whole(user, 80)


@pytest.mark.processes
@pytest.mark.e2e
def test_a_held_lock_blocks_no_hook_and_loses_no_turn(user):
    user.remember("The talkflag1 is needed")
    talk = faults.many_turns(user, turns=5)
    with faults.lock_held(user):
        faults.run_every_hook(user, talk)
        assert "talkflag1" in user.prompt("Why is talkflag1 needed?", session="reader")
    user.settle()
    faults.assert_whole(user, 6)


@pytest.mark.e2e
@pytest.mark.parametrize("fault", [faults.read_only, faults.no_room])
@pytest.mark.processes
def test_a_home_that_cannot_be_written_blocks_no_hook_and_is_named(user, fault):
    user.remember("Kept")
    talk = faults.many_turns(user, turns=5)
    with fault(user):
        faults.run_every_hook(user, talk)
        assert "free space" in user.run("remember", "Lost", status=1).stderr
        user.run("doctor", status=1)
    user.end_turn(talk)
    faults.assert_whole(user, 6)


@pytest.mark.processes
@pytest.mark.e2e
def test_running_out_of_room_in_the_middle_leaves_the_store_whole(user):
    user.remember("Kept")
    talk = faults.many_turns(user, turns=2_000)
    with faults.no_room(user, 600):
        user.run("capture", talk.path, status=1)
    user.run("capture", talk.path)
    faults.assert_whole(user, 2_001)


@pytest.mark.e2e
def test_a_damaged_store_blocks_no_hook_is_reported_and_its_turns_wait(user):
    user.remember("Kept")
    (user.folder / "db.sqlite").write_bytes(b"garbage" * 999)
    talk = faults.many_turns(user, turns=5)
    faults.run_every_hook(user, talk)
    user.settle()
    assert "doctor --fix" in user.hook("session_start", session="next")["systemMessage"]
    assert "doctor --fix" in user.run("list", status=1).stderr
    user.run("doctor", "--fix")
    faults.assert_whole(user, 6)


def test_a_damaged_model_leaves_keywords(user, library, model):
    library.remember("The zanzibar flag gates refunds")
    user.settle()
    next(user.data.glob("models/*/onnx/*")).write_bytes(b"broken")
    with user.mcp() as server:
        assert "zanzibar" in server.told("pre_prompt", prompt="zanzibar refunds")
    assert user.titles("search", "zanzibar") and "keywords alone" in user.log()


@pytest.mark.parametrize("work", ["capture", "import", "migration", "sync"])
@pytest.mark.e2e
@pytest.mark.processes
def test_a_kill_at_a_random_moment_loses_nothing(user, work):
    faults.kill_at_random(user, work, kills=2)


@pytest.mark.processes
@pytest.mark.parametrize("cycles", [5, pytest.param(50, marks=pytest.mark.e2e)])
def test_hook_cycles_and_a_killed_hook_leave_no_process_behind(user, cycles):
    talk = user.conversation()
    stop = {"cwd": str(user.project), "hook_event_name": "Stop", "transcript_path": str(talk.path)}
    with user.mcp() as server:
        for number in range(cycles):
            server.hook("pre_prompt", prompt=f"Why is flag{number} needed?")
            talk.ask(f"Why is flag{number} needed?").say(f"It gates feature{number}.")
            user.run("hook", "post_session", stdin=json.dumps(stop))
    with user.start("hook", "post_session", stdin=subprocess.PIPE) as hook:
        hook.stdin.write(json.dumps({**stop, "hook_event_name": "SessionEnd"}).encode())
        hook.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            hook.wait(0.1)
        hook.kill()
    user.end_turn(talk)

    ours = [
        each
        for each in psutil.process_iter(["environ"])
        if (each.info["environ"] or {}).get("HOME") == str(user.home)
    ]
    alive = psutil.wait_procs(ours, timeout=30)[1]
    assert [each for each in alive if each.status() != psutil.STATUS_ZOMBIE] == []
    faults.assert_whole(user, cycles)


MISTYPED = {
    **dict.fromkeys(("told", "spans", "windows", "answers", "missed", "message", "name", "id"), 7),
    **dict.fromkeys(("created_at", "compacted_at", "tokens", "at", "last_event_at"), "x"),
    "task": "capture",
}


@pytest.mark.parametrize(
    "content",
    [
        "",
        "[]",
        json.dumps(MISTYPED),
        '{"told": [7], "spans": [[1], "x", [1, null]], "windows": {"a": 1}}',
    ],
    ids=["empty", "list", "mistyped", "mistyped inside"],
)
def test_broken_state_files_fall_back_to_their_defaults(user, library, content):
    user.commit(**{"flags.py": "ZANZIBAR = True"})
    library.remember("The zanzibar flag gates refunds", files=["flags.py"])
    user.prompt("zanzibar refunds")
    user.hook("session_start")
    project = f"projects/{user.id}"
    names = [
        "queue/capture_x.json",
        "warmstart/ws_x_1.json",
        f"session/lh_{user.id}.json",
        "pauses.json",
    ]
    names += ["device.json", "spending.json", f"{project}/pauses.json", f"{project}/activity.jsonl"]
    names += [f"{project}/notices/x.json", f"{project}/project.json"]
    written = [
        *user.data.glob("session/win_*.json"),
        *user.folder.glob("git_answers/*"),
        user.project / ".git/somtum.json",
    ]
    assert len(written) >= 3
    for file in [*written, *(user.data / name for name in names)]:
        file.parent.mkdir(exist_ok=True)
        file.write_text(content + "\n")

    assert "zanzibar" in user.prompt("zanzibar refunds")
    for command in ("resume", "pause", "resume", "status"):
        user.run(command)
    user.run("sync", "--remote", user.home / "remote")
    user.end_turn(user.conversation().fix_vat())
    assert len(user.titles()) == 2 and "ERROR" not in user.log()
