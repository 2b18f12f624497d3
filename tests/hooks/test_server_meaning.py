"""A command hook asks a running server what is near in meaning, and is none the worse when that fails."""

import json
import marshal
import os
import signal
import socket
import stat
import subprocess
import sys
import threading
from contextlib import chdir, contextmanager
from pathlib import Path

import pytest
from support.agents import sample_of
from support.stores import fill
from support.user import SOMTUM

import somtum
from somtum.agents import registry
from somtum.app.runtime.resident_model import IDLE_SECONDS, ResidentModel
from somtum.app.service import reading
from somtum.core.project import locate
from somtum.hooks import server_meaning, server_sockets
from somtum.recall.embedding.model_files import DEFAULT_MODEL
from somtum.server.mcp.shared_model import PATIENCE_SECONDS, SharedModel

PROMPT = "Does the zanzibar flag gate refunds?"


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    """A busy machine must not turn an answer into a timeout."""
    monkeypatch.setattr(server_meaning, "_ANSWER_SECONDS", 30)
    monkeypatch.setattr(server_meaning, "_GREETING_SECONDS", 30)


@pytest.fixture
def note(library):
    return library.remember("The zanzibar flag gates refunds")


@pytest.fixture
def embedded(user, note, model):
    user.run("reindex")


def served(user, *arguments, **options):
    printed, _ = hook(user, *arguments, **options)
    assert "keywords and meaning" in user.log().splitlines()[-1]
    return printed


def alone(user, *arguments, **options):
    printed, _ = hook(user, *arguments, **options)
    assert ": keywords (" in user.log().splitlines()[-1]
    return printed


def question(user):
    rows = ("memories", 5, None, [])
    asked = {"words": PROMPT, "store": user.id, "rows": rows}
    return {"model": DEFAULT_MODEL, "multilingual": False, "in_any_language": False, **asked}


def serving(user, folder=None, **variables):
    return user.mcp(folder, variables)


def sockets(user):
    return sorted(user.data.glob("servers/*"))


def hook(user, prompt=PROMPT, *, seconds=30, folder=None, env=None, **payload):
    """Run the hook as a process. Returns what it printed, and the modules that it imported."""
    script = (
        "import sys; early = set(sys.modules)\n"
        "from somtum.hooks import server_meaning, stdio\n"
        f"server_meaning._ANSWER_SECONDS = server_meaning._GREETING_SECONDS = {seconds}\n"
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


def test_another_projects_server_ranks_by_meaning_and_tells_each_thing_once(user, library, model):
    fill(library)
    user.run("reindex")
    prompt = "Do shopping carts survive when we deploy?"
    with serving(user, user.home, CLAUDE_PROJECT_DIR=str(user.home)) as server:
        server.wait_for_model()
        printed, modules = hook(user, prompt)
        assert "Carts live in Redis" in printed
        assert user.log().count("[pre_prompt] ok — injected 1: keywords and meaning") == 1
        assert modules.isdisjoint({"socket", "numpy", "sqlite3"})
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


def has_the_model(server):
    return "onnxruntime" in Path(f"/proc/{server.process.pid}/maps").read_text()


@pytest.mark.e2e
def test_one_server_holds_the_model_and_another_takes_over_when_it_ends(user, embedded):
    user.spawns = True
    with serving(user) as first, serving(user) as second:
        first.wait_for_model()
        second.wait_for_model()
        assert "zanzibar" in second.told("pre_prompt", prompt=PROMPT)
        assert second.use("recall", query="money back switch", strategy="embeddings")["results"]
        assert len(sockets(user)) == 1
        if sys.platform == "linux":
            assert has_the_model(first) and not has_the_model(second)
        first.process.kill()
        first.process.wait()
        second.wait_for_model()


def test_a_suspended_or_killed_server_is_passed_over_and_leaves_no_file(user, embedded):
    with serving(user) as server:
        server.wait_for_model()
        server.process.send_signal(signal.SIGSTOP)
        try:
            assert "zanzibar" in alone(user, seconds=0.1, session_id="1")
        finally:
            server.process.send_signal(signal.SIGCONT)
        assert "zanzibar" in served(user, session_id="2")
        server.process.kill()
        server.process.wait()
    with serving(user):
        assert len(sockets(user)) == 1
    assert sockets(user) == []


def test_a_server_loads_its_own_model_once_the_holder_has_been_silent_for_long(user, embedded):
    now = [0]
    silent, asking = (SharedModel(ResidentModel(locate("."), lambda: now[0])) for _ in "12")
    silent.take_over()
    with reading(locate(".")) as workspace:
        assert asking.meaning(workspace) is None and not asking.own.is_loading
        now[0] += PATIENCE_SECONDS + 1
        asking.meaning(workspace)
        asking.own.finish_loading(60)
        assert asking.meaning(workspace) and not asking.is_holder


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_ends_the_server_and_removes_its_socket(user, embedded, number):
    # The tests may have been started with this signal ignored.
    inherited = signal.signal(number, signal.SIG_DFL)
    try:
        with serving(user) as server:
            assert len(sockets(user)) == 1
            server.process.send_signal(number)
            assert server.process.wait(30) == -number and sockets(user) == []
    finally:
        signal.signal(number, inherited)


def test_a_home_whose_path_exceeds_a_sockets_address_is_served(user, embedded):
    user.settle()
    user.data = data = user.data.rename(user.home / ("บ้าน ยาว" * 10))
    user.env["SOMTUM_HOME"] = str(data)
    with serving(user) as server:
        server.wait_for_model()
        assert "zanzibar" in served(user) and server.use("recall", query="zanzibar")["results"]
        server.process.kill()
    assert "zanzibar" in alone(user, session_id="2") and not list(data.glob("servers/*"))


def test_on_windows_a_hook_does_not_look_for_a_server(user, note, monkeypatch):
    (user.data / "servers").mkdir(mode=0o700)
    (dead := user.data / "servers/1").touch()
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        assert server_sockets.listening() == [] and dead.exists()
    assert "zanzibar" in user.prompt(PROMPT) and not dead.exists()


def test_a_folder_that_others_can_enter_is_used_by_neither_side(user, embedded):
    with serving(user) as server:
        server.wait_for_model()
        (user.data / "servers").chmod(0o755)
        assert "zanzibar" in alone(user)
    with serving(user):
        assert sockets(user) == [] and "mode 700" in user.log()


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
    [None, b"", server_sockets.framed(marshal.dumps({1: (0.9, 0.9, False)}))[:-3], b"\0\0\0\1\xff"],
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


def test_a_server_hears_the_prompt_and_nothing_of_the_hooks_environment(user, note):
    with faulty_server(user, server_sockets.build(), b"") as heard:
        alone(user, env={"ANTHROPIC_API_KEY": "not-for-other-processes"})
    assert marshal.loads(heard[0]).keys() == {"model", "multilingual", "words"}
    assert b"not-for-other-processes" not in heard[0]


def holder(folder=".", *clock):
    shared = SharedModel(ResidentModel(locate(str(folder)), *clock))
    shared.take_over()
    shared.own.finish_loading(60)
    return shared


def test_a_question_changes_nothing(user, embedded):
    shared = holder()
    user.settle()
    before = files_of(user)
    ((cosine, _, _),) = shared.answer(question(user)).values()
    assert shared.answer(question(user) | {"store": "../elsewhere"}) == {}
    shared.own.release_if_idle()
    assert cosine > 0.8 and files_of(user) == before


def test_a_model_that_was_let_go_is_loaded_for_the_next_prompt(user, embedded):
    now = [0]
    shared = holder(".", lambda: now[0])
    now[0] += IDLE_SECONDS + 1
    shared.own.release_if_idle()
    assert shared.answer(question(user)) == server_sockets.LOADING
    shared.own.finish_loading(60)
    assert list(shared.answer(question(user))) == [1]
    shared.own.release_if_idle()


def test_a_project_with_another_model_does_not_cost_the_server_its_own(user, embedded):
    shared = holder(user.home)
    assert shared.answer(question(user) | {"model": "other/model"}) == server_sockets.DECLINED
    assert list(shared.answer(question(user))) == [1]
    shared.own.release_if_idle()


@pytest.mark.skipif(not os.path.exists("/proc/self/autogroup"), reason="no autogroup scheduling")
def test_the_worker_lowers_its_own_sessions_priority_and_no_others():
    lower = "from somtum.app.worker import priority; priority.lower()"
    show = "print(open('/proc/self/autogroup').read().split()[-1])"
    child = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {lower!r}], check=True)"
    script = "\n".join([child, show, lower, show])
    printed = subprocess.check_output([sys.executable, "-c", script], start_new_session=True)
    before, after = map(int, printed.split())
    assert before == 0 and after >= 10
