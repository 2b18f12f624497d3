"""Uses an installed Somtum as a user would, on any system, in a home with a space and Thai letters.

Run it with the Python that Somtum is installed in. It needs no git, network, model or agent.
Arguments name the steps to run after `init`; with none, all are run.
"""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import sysconfig
import tempfile
import threading
import time
import traceback
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from filelock import FileLock

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from support.conversation import Conversation
from support.mcp_client import McpClient

WINDOWS = os.name == "nt"
SOMTUM = shutil.which("somtum", path=sysconfig.get_path("scripts"))
RULE = "ห้ามปัดเศษภาษีทีละบรรทัด ให้ปัดที่ยอดรวม"
QUESTION = "Why is the VAT total in the cart off by a cent?"
SYSTEM_VARIABLES = (
    "PATH",
    "PATHEXT",
    "SYSTEMROOT",
    "COMSPEC",
    "TEMP",
    "TMP",
    "WINE",
    "LC_ALL",
    "LD_",
)


class SkippedError(Exception):
    pass


class Device:
    """A home and a checkout. Its data folder is named to `init` alone, so hooks must carry it."""

    def __init__(self, home):
        self.home, self.project, self.data = home, home / "ร้าน shop", home / "ความจำ data"
        (self.project / ".git").mkdir(parents=True)
        (self.project / ".git/HEAD").write_text("ref: refs/heads/main\n")
        (self.project / ".git/config").write_text(
            '[remote "origin"]\nurl = https://github.com/example/shop.git\n'
        )
        self.env = {
            **{key: value for key, value in os.environ.items() if key.startswith(SYSTEM_VARIABLES)},
            **dict.fromkeys(("HOME", "USERPROFILE"), str(home)),
            "HF_HUB_OFFLINE": "1",
            "POWERSHELL_TELEMETRY_OPTOUT": "1",
        }
        self.env["PATH"] = os.pathsep.join([os.path.dirname(SOMTUM), self.env["PATH"]])
        self.own_env = {**self.env, "SOMTUM_HOME": str(self.data)}

    def start(self, words, env, stdin=b""):
        done = subprocess.run(
            words, input=stdin, env=env, cwd=self.project, capture_output=True, timeout=300
        )
        assert done.returncode == 0, (done.stdout + done.stderr).decode(errors="replace")
        return done.stdout.decode()

    def run(self, *arguments):
        return self.start([SOMTUM, *map(str, arguments)], self.own_env)

    def titles(self, *arguments):
        return [each["title"] for each in json.loads(self.run(*arguments, "--json"))]

    def hook(self, event, file=".claude/settings.local.json", **payload):
        """Runs an installed hook the way that its client does."""
        settings = json.loads((self.project / file).read_bytes())
        entry = settings["hooks"][event][0]["hooks"][0]
        words = [entry["command"], *entry["args"]] if "args" in entry else shell(entry["command"])
        payload = {"hook_event_name": event, "cwd": self.project, "session_id": "one", **payload}
        stdin = json.dumps(payload, default=str, ensure_ascii=False).encode()
        printed = self.start(words, self.env, stdin)
        return json.loads(printed)["hookSpecificOutput"]["additionalContext"] if printed else ""

    def wait_for_worker(self):
        queue, deadline = self.data / "queue", time.monotonic() + 120
        while waiting := [file.name for file in queue.glob("[!.]*")]:
            assert time.monotonic() < deadline, f"the worker left {waiting}\n{self.log()}"
            time.sleep(0.1)
        with FileLock(queue / ".worker.lock", timeout=120):
            pass

    def log(self):
        return (self.data / "hook.log").read_text(encoding="utf-8")


def shell(line):
    if not WINDOWS:
        return ["/bin/sh", "-c", line]
    for program in filter(None, map(shutil.which, ("pwsh", "powershell"))):
        words = [program, "-NoProfile", "-NonInteractive", "-Command"]
        # Wine's own powershell.exe does nothing.
        if subprocess.run([*words, "exit 7"], capture_output=True).returncode == 7:
            return [*words, line]
    raise SkippedError("there is no PowerShell")


def command_line(me):
    assert "rounds once" in me.run("demo")
    memory = json.loads(me.run("remember", RULE, "--json"))["id"]
    assert me.titles("search", "ปัดเศษภาษี") == [RULE]
    me.run("pin", memory)
    me.run("export", "--output", me.home / "สำรอง all.json")
    assert RULE in json.dumps(
        json.loads((me.home / "สำรอง all.json").read_bytes()), ensure_ascii=False
    )
    assert RULE in me.hook("SessionStart", source="startup")


def capture_by_the_worker(me):
    talk = Conversation(me.home / ".claude/projects/shop/talk.jsonl", me.project)
    talk.write("shop/pricing.py", "def add_vat(lines):\n    return round(sum(lines) * RATE)\n")
    talk.fix_vat()
    me.hook("SessionEnd", session_id=talk.session, transcript_path=talk.path)
    me.wait_for_worker()
    (fix,) = json.loads(me.run("list", "--kind", "bugfix", "--json"))
    assert fix["files"] == ["shop/pricing.py"], fix


def recall_by_hooks(me):
    assert "rounds once" in me.hook("UserPromptSubmit", prompt=QUESTION)
    file = {"file_path": me.project / "shop/pricing.py"}
    assert "VAT" in me.hook("PreToolUse", session_id="two", tool_name="Read", tool_input=file)
    error = "Exit code 1\nE   AssertionError: VAT total 106.99 != 107.00"
    assert "VAT" in me.hook("PostToolUseFailure", session_id="three", tool_name="Bash", error=error)
    assert not (me.home / ".somtum").exists(), "a hook did not use the chosen home"


def hooks_through_the_shell(me):
    other = Device(me.home.with_name("สมศรี O'Neil"))
    other.run("init", "--yes", "--agent", "codex")
    other.run("remember", RULE)
    assert RULE in other.hook(
        "UserPromptSubmit", ".codex/hooks.json", prompt="ปัดเศษภาษีทีละบรรทัดได้ไหม"
    )
    other.run("doctor")
    other.wait_for_worker()


def parallel_hooks(me):
    before = me.log().count("[pre_prompt]")
    with ThreadPoolExecutor(6) as pool:
        told = pool.map(
            lambda window: me.hook("UserPromptSubmit", session_id=window, prompt=QUESTION), "abcdef"
        )
        assert all("rounds once" in each for each in told), me.log()
    assert me.log().count("[pre_prompt]") == before + 6, me.log()


def parallel_appends(me):
    file = me.home / "lines"
    code = "import sys; from somtum.core import home; [home.append(sys.argv[1], 'line') for _ in range(500)]"
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: me.start([sys.executable, "-c", code, file], me.env), range(4)))
    assert (kept := file.read_bytes().count(b"line\n")) == 2_000, f"{kept} of 2,000 lines were kept"


def replacing_an_open_file(me):
    from somtum.core import home

    file = me.home / "settings.json"
    for change in (lambda: home.write(str(file), "new"), lambda: home.remove(str(file))):
        file.write_text("old")
        threading.Timer(0.1, file.open().close).start()
        change()
        assert not file.exists() or file.read_text() == "new"
    assert not file.exists()


def no_program_from_the_repository(me):
    from somtum.core import programs

    shutil.copy(SOMTUM, me.project / ("planted.exe" if WINDOWS else "planted"))
    os.chdir(me.project)
    assert programs.find("planted") is None
    assert programs.find("cmd" if WINDOWS else "sh")


def mcp_server(me):
    with McpClient([SOMTUM, "mcp"], me.project, me.own_env) as server:
        assert "VAT" in str(server.use("recall", query=QUESTION))
        assert "rounds once" in me.hook("UserPromptSubmit", session_id="four", prompt=QUESTION)


def dashboard(me):
    words = [sys.executable, "-m", "somtum", "serve", "--no-open", "--port", "0"]
    with subprocess.Popen(words, cwd=me.project, env=me.own_env, stdout=subprocess.PIPE) as server:
        try:
            address = server.stdout.readline().decode().split()[-1]
            script = address.replace("?token=", "static/") + "/app.js"
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(script) as reply:
                assert "javascript" in reply.headers["content-type"]
        finally:
            server.terminate()


def folder_sync(me):
    other, remote = Device(me.home.with_name("เครื่อง two")), me.home / "ซิงก์ folder"
    memory = json.loads(other.run("remember", "Deploys need the quokka key", "--json"))["id"]
    for device in (me, other, me):
        device.run("sync", "--remote", remote)
    assert sorted(me.titles("list")) == sorted(other.titles("list"))
    assert len(me.titles("list")) > 1 and me.titles("search", "quokka")
    me.run("purge", memory, "--yes")
    for device in (me, other):
        device.run("sync", "--remote", remote)
        device.wait_for_worker()
    files = (file for folder in (me.data, other.data, remote) for file in folder.rglob("*"))
    assert not [file for file in files if file.is_file() and b"quokka key" in file.read_bytes()]


def doctor(me):
    me.run("doctor")
    me.wait_for_worker()
    assert "ERROR" not in me.log(), me.log()
    before = me.titles("list")
    (database,) = me.data.glob("projects/*/db.sqlite")
    database.write_bytes(b"damaged " * 1_000)
    me.run("doctor", "--fix")
    assert sorted(me.titles("list")) == sorted(before)


def reset_and_uninstall(me):
    me.wait_for_worker()
    me.run("reset", "--yes")
    assert me.titles("list") == []
    me.run("uninstall")
    settings = me.project / ".claude/settings.local.json"
    assert not settings.exists() or b"somtum" not in settings.read_bytes()


STEPS = (
    command_line,
    capture_by_the_worker,
    recall_by_hooks,
    hooks_through_the_shell,
    parallel_hooks,
    parallel_appends,
    replacing_an_open_file,
    no_program_from_the_repository,
    mcp_server,
    dashboard,
    folder_sync,
    doctor,
    reset_and_uninstall,
)


def passes(step, me):
    try:
        step(me)
    except SkippedError as reason:
        print(f"skipped {step.__name__}: {reason}")
    except Exception:
        print(f"FAILED  {step.__name__}\n{traceback.format_exc()}")
        return False
    else:
        print(f"ok      {step.__name__}")
    return True


def main():
    sys.stdout.reconfigure(encoding="utf-8", line_buffering=True)
    by_name = {step.__name__: step for step in STEPS}
    steps = [by_name[name] for name in sys.argv[1:] or by_name]
    print(
        f"Python {sys.version.split()[0]}, SQLite {sqlite3.sqlite_version}, {sys.platform}: {SOMTUM}"
    )
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        me = Device(Path(folder).resolve() / "สม ชาย")
        me.run("init", "--yes", "--hooks", "command")
        outcomes = [passes(step, me) for step in steps]
        me.wait_for_worker()
        os.chdir(Path(folder).parent)
    sys.exit(not all(outcomes))


if __name__ == "__main__":
    main()
