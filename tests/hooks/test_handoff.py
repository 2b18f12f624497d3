"""A command hook hands its prompt to a running server, and is none the worse when that fails."""

import json
import marshal
import os
import signal
import socket
import stat
import subprocess
import sys
import threading
import time
from contextlib import chdir, contextmanager
from pathlib import Path

import pytest
from support.agents import sample_of
from support.stores import fill
from support.user import SOMTUM

import somtum
from somtum.agents import registry
from somtum.app.resident_model import IDLE_SECONDS, ResidentModel
from somtum.core import upgrade_notice, warm_start_files
from somtum.core.deferred_writes import CannotDefer, Writes
from somtum.core.project import id_of, locate
from somtum.hooks import handoff, server_sockets, stdio
from somtum.server.mcp import hook_requests

PROMPT = "Does the zanzibar flag gate refunds?"
QUESTION = "Where is the VAT rate defined?"


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    """A busy machine must not turn an answer into a timeout."""
    monkeypatch.setattr(handoff, "_ANSWER_SECONDS", 30)
    monkeypatch.setattr(handoff, "_GREETING_SECONDS", 30)


@pytest.fixture
def note(library):
    return library.remember("The zanzibar flag gates refunds")


def serving(user, folder=None, **variables):
    return user.mcp(folder, variables)


def sockets(user):
    return sorted(user.data.glob("servers/*"))


def hook(user, prompt=PROMPT, *, seconds=30, folder=None, env=None, **payload):
    """Run the hook as a process. Returns what it printed, and the modules that it imported."""
    script = (
        "import sys; early = set(sys.modules)\n"
        "from somtum.hooks import handoff, stdio\n"
        f"handoff._ANSWER_SECONDS = handoff._GREETING_SECONDS = {seconds}\n"
        "stdio.run(['pre_prompt']); print('', *set(sys.modules) - early, sep='\\n')"
    )
    done = subprocess.run(
        [sys.executable, "-c", script],
        input=json.dumps({"session_id": "window", "prompt": prompt, **payload}),
        cwd=folder or user.project,
        env={**user.env, **(env or {})},
        capture_output=True,
        text=True,
        check=True,
    )
    assert not done.stderr
    printed, *modules = done.stdout.splitlines()
    return printed, set(modules) - {""}


def served(user, *arguments, **options):
    printed, modules = hook(user, *arguments, **options)
    assert "somtum.hooks.dispatcher" not in modules
    return printed


def alone(user, *arguments, **options):
    printed, modules = hook(user, *arguments, **options)
    assert "somtum.hooks.dispatcher" in modules
    return printed


def request(prompt=PROMPT, may_load=True):
    return {
        "name": "pre_prompt",
        "agent_name": "",
        "payload": json.dumps({"session_id": "window", "prompt": prompt}).encode(),
        "environment": dict(os.environ),
        "folder": os.getcwd(),
        "folder_id": server_sockets.working_folder_id(),
        "may_load": may_load,
    }


def test_another_projects_server_ranks_by_meaning_and_tells_each_thing_once(user, library, model):
    fill(library)
    user.run("reindex")
    prompt = "Do shopping carts survive when we deploy?"
    with serving(user, user.home, CLAUDE_PROJECT_DIR=str(user.home)) as server:
        server.wait_for_model()
        printed, modules = hook(user, prompt)
        assert "Carts live in Redis" in printed
        assert user.log().count("[pre_prompt] ok — injected 1: keywords and meaning") == 1
        assert sum(module.startswith("somtum") for module in modules) <= 8
        assert modules.isdisjoint({"socket", "json", "re", "sqlite3", "enum", "typing"})
        assert served(user, prompt) == "" and server.process.poll() is None
        assert stat.S_IMODE(sockets(user)[0].stat().st_mode) == 0o600
    assert sockets(user) == [] and alone(user, prompt) == ""


@pytest.mark.e2e
def test_every_agents_hook_and_the_plugins_rank_by_meaning(user, library, model):
    fill(library)
    user.run("reindex")
    prompt = "Do shopping carts survive when we deploy?"
    with serving(user) as server:
        server.wait_for_model()
        for name in registry.NAMES:
            sample = sample_of(name)
            payload = sample.payload(user, "pre_prompt", name, prompt=prompt)
            stdin = json.dumps(payload, default=str)
            first, again = (
                user.run("hook", "pre_prompt", "--agent", name, stdin=stdin).stdout for _ in "12"
            )
            assert "Carts live in Redis" in sample.context_in(json.loads(first.splitlines()[-1]))
            assert "Redis" not in again
        assert user.log().count("injected 1: keywords and meaning") == len(registry.NAMES)

        plugin = Path(__file__).parents[2] / "plugin/hooks/hooks.json"
        entries = json.loads(plugin.read_text())["hooks"]
        # Its deadline is the real one, which a busy machine may miss; so it has several tries.
        path = f"{os.path.dirname(SOMTUM)}{os.pathsep}{user.env['PATH']}"
        for attempt in range(20):
            printed = subprocess.check_output(
                ["sh", "-c", entries["UserPromptSubmit"][0]["hooks"][0]["command"]],
                input=json.dumps({"session_id": f"plugin{attempt}", "prompt": prompt}).encode(),
                env={**user.env, "PATH": path},
            )
            if is_served := "and meaning" in user.log().splitlines()[-1]:
                break
        assert is_served and b"Carts live in Redis" in printed


def test_the_server_answers_in_the_hooks_environment_and_keeps_its_own(user, note):
    with serving(user, user.home, CLAUDE_PROJECT_DIR=str(user.home)) as server:
        launched = {"CLAUDE_PROJECT_DIR": str(user.project)}
        assert "zanzibar" in served(user, folder=user.home, env=launched, session_id="1")
        assert served(user, folder=user.home, session_id="2") == ""
        assert "zanzibar" in served(user, folder=user.project.parent, cwd="shop", session_id="3")
        assert served(user, env={"SOMTUM_IN_HOOK": "1"}, session_id="4") == ""
        relative = {"SOMTUM_HOME": os.path.relpath(user.data, user.project)}
        assert "zanzibar" in served(user, env=relative, session_id="5")
        assert server.hook("pre_prompt", prompt=PROMPT) == {}
        assert user.log().splitlines()[-1].endswith(locate(str(user.home)).id)

        # Bad input is logged once, as it is without a server.
        assert user.run("hook", "pre_prompt", stdin="{oops").stdout == ""
        assert user.log().count("ERROR") == user.log().count("not JSON") == 1


def test_a_suspended_or_killed_server_is_passed_over_and_leaves_no_file(user, note):
    with serving(user) as own, serving(user, user.home) as other:
        other.process.send_signal(signal.SIGSTOP)
        try:
            assert "zanzibar" in served(user, session_id="1")
            own.process.kill()
            own.process.wait()
            assert "zanzibar" in alone(user, seconds=0.1, session_id="2")
        finally:
            other.process.send_signal(signal.SIGCONT)
        assert len(sockets(user)) == 1 and "zanzibar" in served(user, session_id="3")
        other.process.kill()
        other.process.wait()
    with serving(user):
        assert len(sockets(user)) == 1
    assert sockets(user) == [] and len(user.log().splitlines()) == 3


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_ends_the_server_and_removes_its_socket(user, note, number):
    # The tests may have been started with this signal ignored.
    inherited = signal.signal(number, signal.SIG_DFL)
    try:
        with serving(user) as server:
            assert len(sockets(user)) == 1
            server.process.send_signal(number)
            assert server.process.wait(30) == -number and sockets(user) == []
    finally:
        signal.signal(number, inherited)


def test_a_home_whose_path_exceeds_a_sockets_address_is_served(user):
    data = user.home / ("บ้าน ยาว" * 10)
    user.env["SOMTUM_HOME"] = str(data)
    user.remember("The zanzibar flag gates refunds")
    with serving(user) as server:
        assert "zanzibar" in served(user) and server.use("recall", query="zanzibar")["results"]
        server.process.kill()
    assert "zanzibar" in alone(user, session_id="2") and not list(data.glob("servers/*"))


def test_on_windows_a_hook_does_not_look_for_a_server(user, note, monkeypatch):
    (user.data / "servers").mkdir(mode=0o700)
    (dead := user.data / "servers/1").touch()
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        assert stdio._through_a_server("pre_prompt", "", b"{}") is None and dead.exists()
    assert "zanzibar" in user.prompt(PROMPT) and not dead.exists()


def test_a_folder_that_others_can_enter_is_used_by_neither_side(user, note):
    with serving(user):
        (user.data / "servers").chmod(0o755)
        assert "zanzibar" in alone(user)
        with serving(user):
            assert len(sockets(user)) == 1 and "mode 700" in user.log()


@contextmanager
def faulty_server(user, greeting, reply):
    """Yields the list of what it has heard. With no reply, it waits until the hook hangs up."""
    (user.data / "servers").mkdir(mode=0o700)
    heard = []

    def converse():
        with listener.accept()[0] as connection, connection.makefile("rb") as incoming:
            connection.sendall(server_sockets.framed(greeting))
            heard.append(incoming.read(int.from_bytes(incoming.read(4))))
            if reply is None:
                incoming.read()
            elif heard[0]:
                connection.sendall(reply)

    with chdir(user.data / "servers"):
        listener = socket.create_server("1", family=socket.AF_UNIX)
    with listener:
        thread = threading.Thread(target=converse, daemon=True)
        thread.start()
        yield heard
        thread.join(30)


def test_a_server_of_another_version_is_sent_nothing(user, note):
    other = server_sockets.build().replace(somtum.__version__.encode(), b"99.0.0")
    with faulty_server(user, other, b"") as heard:
        assert "zanzibar" in alone(user)
    assert heard == [b""] and len(sockets(user)) == 1


@pytest.mark.parametrize(
    "reply",
    [None, b"", server_sockets.framed(marshal.dumps(("x", {}, [], [])))[:-3], b"\0\0\0\1\xff"],
    ids=["silent", "dies", "dies midway", "garbled"],
)
def test_a_server_that_fails_after_the_request_costs_nothing(user, note, reply):
    with faulty_server(user, server_sockets.build(), reply) as heard:
        assert "zanzibar" in alone(user, seconds=0.5 if reply is None else 30)
    assert len(heard) == len(user.log().splitlines()) == 1


def files_of(user):
    found = (path for path in user.data.rglob("*") if path.is_file())
    return {
        path: path.read_bytes()
        for path in found
        if path.parent.name != "git" and "-" not in path.suffix
    }


def writes_of(reply):
    writes = Writes()
    _, writes.states, writes.removals, writes.lines = reply
    return writes


@pytest.mark.parametrize("kind", ["memory", "warm start", "cached answer"])
def test_an_answer_that_the_hook_never_takes_changes_nothing(user, note, kind):
    prompt, told = PROMPT, "zanzibar"
    if kind == "warm start":
        warm_start_files.save(user.id, id_of("window"), told := "Before the compaction")
    if kind == "cached answer":
        user.write("pricing.py", "RATE = 0.07\n")
        time.sleep(0.01)
        talk = user.conversation().ask(prompt := QUESTION)
        talk.read("pricing.py")
        user.end_turn(talk.say("It is `RATE` in pricing.py, at seven percent."))
        told = "[somtum-cache]"
    resident, before = ResidentModel(locate(".")), files_of(user)
    late, taken = (hook_requests.answer(resident, request(prompt)) for _ in range(2))
    resident.release_if_idle()
    assert told in late[0] and told in taken[0] and files_of(user) == before

    assert writes_of(taken).apply()
    after = files_of(user)
    # As when the hooks of two installs both get an answer.
    assert not writes_of(late).apply() and files_of(user) == after
    assert told not in user.prompt(prompt)


def test_what_cannot_be_deferred_is_refused_before_it_is_done(user, note):
    upgrade_notice.post()
    before = files_of(user)
    for work in (upgrade_notice.take, lambda: warm_start_files.save(user.id, "key", "Context")):
        with Writes(), pytest.raises(CannotDefer):
            work()
    assert files_of(user) == before and upgrade_notice.take()


def test_a_model_that_was_let_go_is_loaded_for_the_next_prompt(user, note, model):
    now = [0]
    resident = ResidentModel(locate("."), lambda: now[0])
    assert hook_requests.answer(resident, request(may_load=False)) == server_sockets.DECLINED
    for _ in range(2):
        assert hook_requests.answer(resident, request()) == server_sockets.LOADING
        resident.finish_loading(60)
        assert "zanzibar" in hook_requests.answer(resident, request())[0]
        now[0] += IDLE_SECONDS + 1
        resident.release_if_idle()


def test_a_project_with_meaning_off_does_not_cost_the_server_its_model(user, note, model):
    user.run("reindex")
    user.set("retrieval.embeddings.enabled", "false")
    resident = ResidentModel(locate(str(user.home)))
    resident.start_loading()
    resident.finish_loading(60)
    reply = hook_requests.answer(resident, request())
    assert "zanzibar" in reply[0] and "injected 1: keywords (" in str(writes_of(reply).lines)
    resident.start_loading()
    assert not resident.is_loading
    resident.release_if_idle()


def test_a_backlog_and_a_folder_that_the_server_cannot_see_are_left_to_the_hook(user, note):
    resident = ResidentModel(locate("."))
    elsewhere = {**request(), "folder_id": (0, 0)}
    assert hook_requests.answer(resident, elsewhere) == server_sockets.DECLINED
    user.git("remote", "remove", "origin")
    user.remember("Made before the project had a remote")
    user.git("remote", "add", "origin", "https://github.com/example/other.git")
    assert hook_requests.answer(resident, request()) == server_sockets.DECLINED
    resident.release_if_idle()


@pytest.mark.skipif(not os.path.exists("/proc/self/autogroup"), reason="no autogroup scheduling")
def test_the_worker_lowers_its_own_sessions_priority_and_no_others():
    lower = "from somtum.app.worker import priority; priority.lower()"
    show = "print(open('/proc/self/autogroup').read().split()[-1])"
    child = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {lower!r}], check=True)"
    script = "\n".join([child, show, lower, show])
    printed = subprocess.check_output([sys.executable, "-c", script], start_new_session=True)
    before, after = map(int, printed.split())
    assert before == 0 and after >= 10
