"""Gemini CLI: its transcripts, its hook payloads, and the real client against a scripted API."""

import hashlib
import json
import os
import signal
import subprocess
import time
import uuid
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from somtum.agents.settings_file import SettingsFile
from support.agents import ANSWER, ASK, ERROR, SESSION, write_lines
from support.real_client import strings

MODEL = "gemini-2.5-flash"


def shell_result(output, status=0):
    code = f"Exit Code: {status}\n" if status else ""
    return (
        f"<untrusted_context>\nOutput: {output}\n{code}Process Group PGID: 7\n</untrusted_context>"
    )


class Chat:
    """A transcript, record by record as the client writes it. `history` is what the model holds."""

    def __init__(self, user, session=None, folder=None, start=None):
        self.session, folder = session or str(uuid.uuid4()), folder or user.project
        state = user.home / ".gemini/tmp" / folder.name
        self.path = state / f"chats/session-2026-03-01T10-00-{self.session[:8]}.jsonl"
        self.clock, self.history, self.prompts = start, [], []
        digest = hashlib.sha256(bytes(folder)).hexdigest()
        self.write({"sessionId": self.session, "projectHash": digest, "kind": "main"})
        (state / ".project_root").write_text(str(folder), encoding="utf-8")
        self.message("user", [{"text": "<session_context>\nA workspace.\n</session_context>"}])

    def write(self, *records):
        write_lines(self.path, records)
        return self

    def _now(self):
        now = datetime.now(UTC) - timedelta(minutes=1)
        self.clock = (self.clock or now) + timedelta(milliseconds=10)
        return self.clock.isoformat(timespec="milliseconds").replace("+00:00", "Z")

    def message(self, kind, content, touch=True, **more):
        record = {"id": str(uuid.uuid4()), "timestamp": self._now(), "type": kind}
        self.history.append(record := {**record, "content": content, **more})
        self.write(record, *[{"$set": {"lastUpdated": record["timestamp"]}}] * touch)
        return record

    def ask(self, text, *added):
        parts = [{"text": text}]
        shown = {"displayContent": parts} if added else {}
        self.prompts.append(self.message("user", [*parts, *added], **shown)["id"])
        return self

    def _reply(self, text):
        return self.message("gemini", text, thoughts=[], tokens={"total": 1000}, model=MODEL)

    def say(self, text):
        self._reply(text)
        return self

    def call(self, name, output="ok", remark="", status="success", shown="", **arguments):
        reply, call = self._reply(remark), {"id": uuid.uuid4().hex, "name": name}
        result = [{"functionResponse": {**call, "response": {"output": output}}}]
        call["args"] = arguments
        ended = {**call, "status": status, "result": result, "resultDisplay": shown}
        self.write(
            {**reply, "toolCalls": [{**call, "status": "scheduled"}]},
            {**reply, "toolCalls": [ended]},
        )
        self.message("user", result)
        return self

    def run(self, command, output="ok", status=0, **more):
        return self.call("run_shell_command", shell_result(output, status), command=command, **more)

    def fix_vat(self):
        self.ask(ASK).run("pytest tests/test_cart.py", ERROR, 1)
        change = {"old_string": "total = per_line()", "new_string": "total = round_once()"}
        self.call("replace", file_path="shop/pricing.py", **change)
        return self.run("pytest tests/test_cart.py").say(ANSWER)

    def _replace_history(self, messages, touch):
        old, self.history = self.history, []
        for each in messages:
            content = each["content"]
            parts = [{"text": content}] if isinstance(content, str) else content
            self.message(each["type"], parts, touch)
        return self.write({"$patch": {"removeIds": [each["id"] for each in old]}})

    def compact(self, summary, kept=0):
        """The last `kept` messages are written again, under new ids."""
        self.write({"$set": {"sessionId": self.session}})
        opening = [
            {"type": "user", "content": summary},
            {"type": "gemini", "content": "Got it. Thanks for the additional context!"},
        ]
        self._replace_history(opening + self.history[len(self.history) - kept :], False)
        # The records' clock runs ahead, and no real client writes a time that has yet to come.
        time.sleep(max((self.clock - datetime.now(UTC)).total_seconds(), 0) + 0.001)
        return self

    def shorten_outputs(self):
        """The client writes the whole history again, under new ids."""
        return self._replace_history(self.history, True)

    def rewind_to(self, message):
        return self.write({"$rewindTo": message})


class Sample:
    def fix_vat(self, user):
        return Chat(user, SESSION).fix_vat().path

    def payload(self, user, hook, session, *, prompt="", file="", error="", transcript=""):
        own = {
            "session_start": {"hook_event_name": "SessionStart", "source": "startup"},
            "pre_prompt": {"hook_event_name": "BeforeAgent", "prompt": prompt},
            "pre_read": {
                "tool_name": "read_file",
                "tool_input": {"file_path": file},
                "tool_response": {"llmContent": "(the file's contents)"},
            },
            "post_tool": {
                "tool_name": "run_shell_command",
                "tool_input": {"command": "pytest"},
                "tool_response": {"llmContent": shell_result(error, 1)},
            },
            "post_session": {"hook_event_name": "AfterAgent"},
        }
        return {
            "session_id": session,
            "transcript_path": transcript,
            "cwd": user.project,
            "hook_event_name": "AfterTool",
            "timestamp": datetime.now(UTC).isoformat(),
            **own.get(hook, {}),
        }

    def context_in(self, reply):
        return reply.get("hookSpecificOutput", {}).get("additionalContext", "")


SAMPLE = Sample()


def tool(name, /, **arguments):
    return {"functionCall": {"name": name, "args": arguments}}


def shell(command):
    return tool("run_shell_command", command=command)


class _Handler(BaseHTTPRequestHandler):
    """Only the conversation is streamed. Any other request for text is for a summary."""

    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply = "<state_snapshot>Work on the shop goes on.</state_snapshot>"
        if is_streamed := ":streamGenerateContent" in self.path:
            server.requests.append(body)
            reply = server.replies.pop(0) if server.replies else "OK"
        part = {"text": reply} if isinstance(reply, str) else reply
        content = json.dumps(
            {
                "candidates": [
                    {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
                ],
                "usageMetadata": {
                    "promptTokenCount": server.tokens,
                    "totalTokenCount": server.tokens + 10,
                },
                "totalTokens": 100,
            }
        )
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if is_streamed else "application/json")
        self.end_headers()
        self.wfile.write((f"data: {content}\n\n" if is_streamed else content).encode())

    def log_message(self, *_):
        pass


@contextmanager
def _without_account(path):
    """The user's settings are put back afterwards, since tests compare them."""
    before = path.read_bytes() if path.exists() else None
    file = SettingsFile(str(path), comments=True)
    file.section("security", "auth")["selectedType"] = "gemini-api-key"
    file.section("privacy")["usageStatisticsEnabled"] = False
    file.section("general").update(enableAutoUpdate=False, enableAutoUpdateNotification=False)
    file.save()
    try:
        yield
    finally:
        if before is None:
            path.unlink()
        else:
            path.write_bytes(before)


@contextmanager
def scripted_api(user, replies, tokens=100):
    """Yields the client's environment and the list of requests. Many `tokens` provoke a compaction."""
    folder = user.home / ".gemini"
    folder.mkdir(exist_ok=True)
    (folder / "trustedFolders.json").write_text(json.dumps({str(user.project): "TRUST_FOLDER"}))
    with (
        _without_account(folder / "settings.json"),
        ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server,
    ):
        server.replies, server.requests, server.tokens = list(replies), [], tokens
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        env = {
            **user.env,
            "TMPDIR": str(user.home),
            "GEMINI_API_KEY": "dummy",
            "GEMINI_CLI_NO_RELAUNCH": "true",
            "GOOGLE_GEMINI_BASE_URL": f"http://127.0.0.1:{server.server_port}",
        }
        try:
            yield env, server.requests
        finally:
            server.shutdown()


@dataclass
class Run:
    requests: list
    printed: str

    @property
    def sent(self):
        return "\n".join(strings(self.requests))

    @property
    def last_sent(self):
        return "\n".join(strings(self.requests[-1]))


def run_gemini(program, user, prompt, *replies, resume=False, tokens=100):
    flags = ["--yolo", "-m", MODEL, *["--resume", "latest"] * resume]
    with (
        scripted_api(user, replies, tokens) as (env, requests),
        subprocess.Popen(
            [program, *flags, "-p", prompt],
            cwd=user.project,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            start_new_session=True,
        ) as process,
    ):
        try:
            printed = process.communicate(timeout=240)[0]
        except BaseException:
            os.killpg(process.pid, signal.SIGKILL)
            raise
    assert process.returncode == 0, printed
    user.settle()
    return Run(requests, printed)


def converse(user, program, prompt, answer, command=""):
    return run_gemini(program, user, prompt, *[shell(command)] * bool(command), answer).sent
