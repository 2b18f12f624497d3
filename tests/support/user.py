"""A throw-away user: a home, a git project, and a clean environment."""

import json
import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from somtum.core.project import locate
from support.conversation import Conversation
from support.forked import ForkedProcess
from support.mcp_client import McpClient, start_piped

SOMTUM = str(Path(sys.executable).with_name("somtum"))
REMOTE = "https://github.com/example/shop.git"


def wait_for_worker(data, timeout=60):
    """Until no job waits untried and no worker runs."""
    queue, deadline = Path(data, "queue"), time.monotonic() + timeout
    while queue.exists():
        try:
            with FileLock(queue / ".worker.lock", timeout=0):
                if not list(queue.glob("[!.]*.json")):
                    return
        except Timeout:
            pass
        assert time.monotonic() < deadline, f"the worker did not finish: {os.listdir(queue)}"
        time.sleep(0.02)


class User:
    def __init__(self, folder, remote=REMOTE, project="shop", spawns=True):
        self.home, self.project = Path(folder, "home"), Path(folder, project)
        self.data = self.home / ".somtum"
        self.home.mkdir(parents=True)
        self.project.mkdir()
        # Words before each command, to run it under a limit.
        self.prefix = []
        # Whether each command gets a process of its own.
        self.spawns = spawns
        self.env = {
            "PATH": f"{Path(SOMTUM).parent}{os.pathsep}{os.environ['PATH']}",
            "HOME": str(self.home),
            "LANG": "C.UTF-8",
            "HF_HUB_OFFLINE": "1",
            "GIT_CONFIG_NOSYSTEM": "1",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }
        (self.home / ".gitconfig").write_text("[user]\nname = Dev\nemail = dev@example.com\n")
        self.git("init", "-q", "-b", "main", "--template=")
        if remote:
            self.git("remote", "add", "origin", remote)

    @property
    def id(self):
        return locate(str(self.project)).id

    @property
    def folder(self):
        return self.data / "projects" / self.id

    def git(self, *arguments, cwd=None):
        done = subprocess.run(
            ["git", *map(str, arguments)],
            cwd=cwd or self.project,
            env=self.env,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, name, content):
        path = self.project / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content, encoding="utf-8")
        return path

    def commit(self, message="work", **files):
        for name, content in files.items():
            self.write(name, content)
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)

    def start(self, *arguments, cwd=None, env=None, **options):
        return subprocess.Popen(
            [*self.prefix, SOMTUM, *map(str, arguments)],
            cwd=cwd or self.project,
            env={**self.env, **(env or {})},
            **options,
        )

    def run(self, *arguments, status=0, stdin=b"", cwd=None, env=None):
        arguments = list(map(str, arguments))
        stdin = stdin.encode() if isinstance(stdin, str) else stdin
        if self.spawns or self.prefix:
            pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
            with self.start(*arguments, cwd=cwd, env=env, **pipes) as process:
                out, err = process.communicate(stdin, timeout=300)
            code = process.returncode
        else:
            from support import in_process

            code, out, err = in_process.run(
                arguments, stdin, cwd or self.project, {**self.env, **(env or {})}
            )
        done = subprocess.CompletedProcess(arguments, code, out.decode(), err.decode())
        assert "Traceback" not in done.stderr, done.stderr
        assert status is None or done.returncode == status, done.stderr + done.stdout
        return done

    @contextmanager
    def terminal(self, *arguments):
        import pexpect

        child = pexpect.spawn(
            SOMTUM,
            list(arguments),
            cwd=self.project,
            env={**self.env, "TERM": "xterm"},
            encoding="utf-8",
            timeout=60,
        )
        try:
            yield child
            child.expect(pexpect.EOF)
            assert child.wait() == 0, child.before
        finally:
            child.close()

    @contextmanager
    def dashboard(self, cwd=None):
        command = [SOMTUM, "serve", "--no-open", "--port", "0"]
        with self._start_server(command, cwd or self.project, self.env) as process:
            try:
                yield process, process.stdout.readline().decode().split()[-1]
            finally:
                process.terminate()

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)

    def remember(self, text, *flags, **options):
        return self.json("remember", text, *flags, **options)["id"]

    def titles(self, *arguments, **options):
        return [memory["title"] for memory in self.json(*(arguments or ["list"]), **options)]

    def passages(self, words, *flags):
        """The texts that a search of the journal finds."""
        return [each["text"] for each in self.json("search", "--journal", words, *flags)]

    def _start_server(self, command, cwd, env):
        start = start_piped if self.spawns or self.prefix else ForkedProcess
        return start([*self.prefix, *command], cwd, env)

    def mcp(self, cwd=None, env=None):
        env = {**self.env, **(env or {})}
        return McpClient([SOMTUM, "mcp"], cwd or self.project, env, self._start_server)

    def use(self, tool, /, **arguments):
        """One call of an MCP tool, in a server of its own."""
        with self.mcp() as server:
            return server.use(tool, **arguments)

    def set(self, key, value):
        self.run("config", "set", key, value)

    def hook(self, name, /, session="window", env=None, **payload):
        payload = {"session_id": session, "cwd": self.project, **payload}
        printed = self.run("hook", name, stdin=json.dumps(payload, default=str), env=env).stdout
        return json.loads(printed) if printed else {}

    def told(self, name, /, **payload):
        return self.hook(name, **payload).get("hookSpecificOutput", {}).get("additionalContext", "")

    def prompt(self, text, **payload):
        return self.told("pre_prompt", prompt=text, **payload)

    def conversation(self, name="talk", **options):
        slug = "".join(
            letter if letter.isascii() and letter.isalnum() else "-" for letter in str(self.project)
        )
        return Conversation(
            self.home / ".claude" / "projects" / slug / f"{name}.jsonl", self.project, **options
        )

    def end_turn(self, talk, event="Stop", **payload):
        output = self.hook(
            "post_session",
            session=talk.session,
            hook_event_name=event,
            transcript_path=talk.path,
            **payload,
        )
        self.settle()
        return output

    def settle(self):
        wait_for_worker(self.data)

    def sql(self, statement, *parameters):
        with closing(sqlite3.connect(self.folder / "db.sqlite")) as db, db:
            return db.execute(statement, parameters).fetchall()

    def log(self):
        return (self.data / "hook.log").read_text(encoding="utf-8")

    def holders_of(self, text, folder=None):
        """Every file under the home that holds the text, in any case, raw or JSON-escaped."""
        spellings = {text.encode().lower(), json.dumps(text)[1:-1].encode().lower()}
        files = (path for path in (folder or self.data).rglob("*") if path.is_file())
        return [
            str(path)
            for path in files
            if any(each in path.read_bytes().lower() for each in spellings)
        ]
