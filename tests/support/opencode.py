"""OpenCode: a writer of its store, and the real client against a scripted API on loopback."""

import json
import os
import signal
import sqlite3
import subprocess
import sys
import time
import uuid
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from support.agents import ANSWER, ASK, ERROR, SESSION
from support.real_client import strings

SUMMARY = "The cart was discussed."


def database_of(user):
    return user.home / ".local/share/opencode/opencode.db"


def text(words, **more):
    return {"type": "text", "text": words, **more}


class Talk:
    """One conversation in the store."""

    tables = """
        PRAGMA journal_mode = WAL;
        CREATE TABLE IF NOT EXISTS session (id PRIMARY KEY, directory, title, parent_id, revert, time_updated);
        CREATE TABLE IF NOT EXISTS message (id PRIMARY KEY, session_id, time_created, data);
        CREATE TABLE IF NOT EXISTS part (id PRIMARY KEY, message_id, data);
    """
    sessions = "session"

    def __init__(self, user, session=None, parent=None):
        self.session, self.project = session or f"ses_{uuid.uuid4().hex}", user.project
        self.file, self.clock, self.last = database_of(user), time.time_ns() // 10**6, None
        self.location = f"{self.file}#{self.session}"
        self.file.parent.mkdir(parents=True, exist_ok=True)
        self.insert(
            self.sessions,
            self.session,
            str(user.project),
            "New session - 1",
            parent,
            None,
            self.clock,
        )

    def sql(self, statement, *values):
        with closing(sqlite3.connect(self.file)) as db, db:
            db.executescript("PRAGMA synchronous = OFF;" + self.tables)
            db.execute(statement, values)

    def insert(self, table, *values):
        self.sql(f"INSERT INTO {table} VALUES ({', '.join('?' * len(values))})", *values)

    def message(self, role, *parts, **info):
        self.clock += 1000
        self.last, times = f"msg_{uuid.uuid4().hex}", {"created": self.clock}
        if role == "assistant":
            times["completed"] = self.clock + 500
        data = json.dumps({"role": role, "time": times, **info})
        self.insert("message", self.last, self.session, self.clock, data)
        for number, part in enumerate(parts):
            self.insert("part", f"{self.last}_{number}", self.last, json.dumps(part))
        return self

    def ask(self, words, *parts):
        return self.message("user", text(words), *parts)

    def say(self, words, **info):
        return self.message("assistant", text(words), finish="stop", **info)

    def tool(self, name, arguments, output="ok", error=None, **metadata):
        result = (
            {"status": "error", "error": error}
            if error
            else {"status": "completed", "output": output}
        )
        state = {"input": arguments, "metadata": metadata, **result}
        part = {"type": "tool", "tool": name, "callID": uuid.uuid4().hex, "state": state}
        return self.message("assistant", part, finish="tool-calls")

    def run(self, command, output="ok", status=0):
        return self.tool("bash", {"command": command}, output, exit=status)

    def edit(self, file, old="per_line()", new="round_once()"):
        path = str(self.project / file)
        return self.tool("edit", {"filePath": path, "oldString": old, "newString": new})

    def fix_vat(self):
        self.ask(ASK).run("pytest tests/test_cart.py", ERROR, 1).edit("shop/pricing.py")
        return self.run("pytest tests/test_cart.py").say(ANSWER)


class Sample:
    def fix_vat(self, user):
        return Talk(user, SESSION).fix_vat().location

    def payload(self, user, hook, session, *, prompt="", file="", error="", transcript=""):
        own = {
            "pre_prompt": {"prompt": prompt},
            "pre_read": {"tool": "read", "args": {"filePath": file}},
            "post_tool": {
                "tool": "bash",
                "args": {"command": "pytest"},
                "output": error,
                "exit": 1,
            },
            "post_session": {"event": "session.idle"},
        }
        return {"session_id": session, "cwd": user.project, **own.get(hook, {})}

    def context_in(self, reply):
        return reply.get("context", "")


SAMPLE = Sample()


def call(tool, /, **arguments):
    return {"name": tool, "arguments": json.dumps(arguments)}


def shell(command):
    return call("bash", command=command, description="Run it")


def overflowing(reply):
    """The reply reports a full context, which makes the client compact."""
    return (reply, 199_000)


class _Handler(BaseHTTPRequestHandler):
    """OpenAI's chat completions. A request without tools, for a title or summary, gets `SUMMARY`.

    A reply may be a function of the request and of the replies that are left.
    """

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if body.get("tools"):
            self.server.requests.append(body)
        reply = self.server.replies.pop(0) if body.get("tools") and self.server.replies else SUMMARY
        if callable(reply):
            reply = reply(body, self.server.replies)
        reply, tokens = reply if isinstance(reply, tuple) else (reply, 900)
        message, reason = {"role": "assistant", "content": reply}, "stop"
        if isinstance(reply, dict):
            wanted = {"index": 0, "id": uuid.uuid4().hex, "type": "function", "function": reply}
            message, reason = {"role": "assistant", "tool_calls": [wanted]}, "tool_calls"
        chunk = {
            "id": uuid.uuid4().hex,
            "choices": [{"index": 0, "delta": message, "finish_reason": reason}],
            "usage": {
                "prompt_tokens": tokens,
                "completion_tokens": 100,
                "total_tokens": tokens + 100,
            },
        }
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write(f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n".encode())

    def log_message(self, *_):
        pass


@dataclass
class Run:
    # Those of the agent's work, not for a title or summary.
    requests: list
    printed: str

    def sent(self, request=None):
        """The text of every request, or of the one with that index."""
        return "\n".join(strings(self.requests if request is None else self.requests[request]))


def _environment(user, port):
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"http://127.0.0.1:{port}/v1", "apiKey": "dummy"},
        "models": {"scripted": {"limit": {"context": 200_000, "output": 4_000}}},
    }
    settings = {
        "model": "local/scripted",
        "enabled_providers": ["local"],
        "provider": {"local": provider},
        "share": "disabled",
    }
    switches = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
    return {
        **user.env,
        **{f"OPENCODE_DISABLE_{name}": "1" for name in switches},
        "OPENCODE_CONFIG_CONTENT": json.dumps(settings),
        "PWD": str(user.project),
        # At its start the client installs a package for plugins, which ours does not need.
        "npm_config_offline": "true",
    }


@contextmanager
def _started(program, user, replies, *arguments):
    """The client's process, and the list that receives its requests."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.replies, server.requests = list(replies), []
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        with subprocess.Popen(
            [program, *arguments],
            cwd=user.project,
            env=_environment(user, server.server_port),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            start_new_session=True,
        ) as process:
            try:
                yield process, server.requests
            finally:
                if process.returncode is None:
                    os.killpg(process.pid, signal.SIGKILL)
                server.shutdown()
    if process.returncode == -signal.SIGKILL:
        # A hook killed with the client may have queued a job, which waits for the next worker.
        subprocess.run([sys.executable, "-m", "somtum.app.worker"], env=user.env, check=True)
    user.settle()


def run_opencode(program, user, prompt, *replies, resume=False, flags=()):
    """Runs `opencode run` once. `resume` continues the last conversation."""
    arguments = ["run", *flags, *["--continue"] * resume, prompt]
    with _started(program, user, replies, *arguments) as (process, requests):
        printed = process.communicate(timeout=240)[0]
    assert process.returncode == 0, printed
    return Run(requests, printed)


@contextmanager
def serving(program, user, *replies):
    """`opencode serve`, whose API the terminal interface uses too: a function that posts, and the run."""

    def post(path, **body):
        with closing(HTTPConnection("127.0.0.1", port, timeout=240)) as connection:
            connection.request("POST", path, json.dumps(body), {"Content-Type": "application/json"})
            response = connection.getresponse()
            assert response.status == 200, response.read()
            return json.load(response)

    arguments = ["serve", "--hostname", "127.0.0.1", "--port", "0"]
    with _started(program, user, replies, *arguments) as (process, requests):
        # The client picks its port, so no other test can take it first.
        printed = ""
        while "listening" not in printed and (line := process.stdout.readline()):
            printed += line
        assert "listening" in printed, printed
        port = int(printed.rsplit(":", 1)[1])
        yield post, Run(requests, "")


def converse(user, program, prompt, answer, command=""):
    return run_opencode(program, user, prompt, *[shell(command)] * bool(command), answer).sent()
