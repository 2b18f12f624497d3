"""Run the real Claude Code client against a scripted Messages API on loopback.

    run = run_client("fix the test", project=repo, home=tmp,
                     replies=[tool("Bash", command="pytest -q"), "Fixed."])
    assert run.reached_model("text my hook injected")

The client is found through ``client=``, ``$CLAUDE_CLIENT`` or ``PATH``. It gets an
environment built from scratch and a dummy key, and keeps its state in ``home/.claude``.
Scripted tool calls really execute, so use throw-away directories. POSIX only.
"""

from __future__ import annotations

import json
import os
import shutil
import signal
import subprocess
import threading
import time
import uuid
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Message:
    """One assistant message. A large ``input_tokens`` provokes auto-compaction."""

    blocks: Sequence[Json]
    input_tokens: int = 100


Reply = str | Message | Callable[[Json], "str | Message"]
"""Plain text, a full message, or a function from the request body to either."""


def tool(name: str, /, **arguments: Any) -> Message:
    """A reply that calls one tool, e.g. ``tool("Read", file_path="/abs/a.py")``."""
    return Message([{"type": "tool_use", "name": name, "input": arguments}])


def strings(value: Any) -> Iterator[str]:
    """Every string value in a JSON tree, so that searches need no JSON escaping."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, (dict, list)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)


@dataclass(frozen=True)
class Run:
    """What one client process did. ``requests`` holds the /v1/messages bodies."""

    requests: list[Json]
    returncode: int
    stdout: str
    stderr: str
    seconds: float
    session_id: str
    transcript: Path | None

    def reached_model(self, text: str, request: int | None = None) -> bool:
        """Whether ``text`` was in any request, or in the request with that index."""
        bodies = self.requests if request is None else self.requests[request]
        return any(text in value for value in strings(bodies))


def _events(message: Message, model: str) -> Iterator[Json]:
    """The server-sent events that stream ``message``."""
    usage = {
        "input_tokens": message.input_tokens,
        "output_tokens": 10,
        "cache_creation_input_tokens": 0,
        "cache_read_input_tokens": 0,
    }
    yield {
        "type": "message_start",
        "message": {
            "id": f"msg_{uuid.uuid4().hex[:24]}",
            "type": "message",
            "role": "assistant",
            "model": model,
            "content": [],
            "stop_reason": None,
            "stop_sequence": None,
            "usage": usage,
        },
    }
    stop_reason = "end_turn"
    for index, block in enumerate(message.blocks):
        if block["type"] == "tool_use":
            stop_reason = "tool_use"
            start = {"id": f"toolu_{uuid.uuid4().hex[:24]}", **block, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        else:
            start = {"type": "text", "text": ""}
            delta = {"type": "text_delta", "text": block["text"]}
        yield {"type": "content_block_start", "index": index, "content_block": start}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    yield {
        "type": "message_delta",
        "usage": usage,
        "delta": {"stop_reason": stop_reason, "stop_sequence": None},
    }
    yield {"type": "message_stop"}


class _Handler(BaseHTTPRequestHandler):
    server: MockApi

    def do_POST(self) -> None:
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path = self.path.partition("?")[0]
        if path == "/v1/messages/count_tokens":
            self._send("application/json", json.dumps({"input_tokens": len(raw) // 4}))
        elif path == "/v1/messages":
            body = json.loads(raw)
            events = _events(self.server.answer(body), body["model"])
            self._send(
                "text/event-stream",
                "".join(
                    f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events
                ),
            )
        else:
            self.send_error(404)

    def _send(self, content_type: str, text: str) -> None:
        data = text.encode()
        with suppress(ConnectionError):  # a test may have stopped the client
            self.send_response(200)
            self.send_header("Content-Type", content_type)
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, format: str, *args: Any) -> None:
        """Keep test output quiet."""


class MockApi(ThreadingHTTPServer):
    """Answers each request with the next reply, then with "OK". A context manager.

    Compaction and subagent requests take a reply like any other request.
    """

    def __init__(self, replies: Sequence[Reply] = ()) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests: list[Json] = []
        self._replies = deque(replies)
        self._lock = threading.Lock()

    def answer(self, body: Json) -> Message:
        with self._lock:
            self.requests.append(body)
            reply = self._replies.popleft() if self._replies else "OK"
        if callable(reply):
            reply = reply(body)
        return Message([{"type": "text", "text": reply}]) if isinstance(reply, str) else reply

    def __enter__(self) -> MockApi:
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exc: object) -> None:
        self.shutdown()
        self.server_close()


def find_client() -> str | None:
    """The client executable, or None (handy for skipping tests)."""
    return shutil.which(os.environ.get("CLAUDE_CLIENT", "claude"))


def client_env(home: Path, api_url: str) -> dict[str, str]:
    """A complete environment: nothing but PATH is inherited."""
    return {
        "PATH": os.environ.get("PATH", os.defpath),
        "HOME": str(home),
        "CLAUDE_CONFIG_DIR": str(home / ".claude"),
        # Without these the client shares scratch files and sockets with others in /tmp.
        **dict.fromkeys(("TMPDIR", "CLAUDE_CODE_TMPDIR", "XDG_RUNTIME_DIR"), str(home / "tmp")),
        "ANTHROPIC_BASE_URL": api_url,
        "ANTHROPIC_API_KEY": "dummy-key-for-the-loopback-mock",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "CLAUDE_CODE_MAX_RETRIES": "0",
        # As an editor starts it. The prompts of a bare `claude -p` count as a script's.
        "CLAUDE_CODE_ENTRYPOINT": "sdk-ts",
        "DISABLE_AUTOUPDATER": "1",
        "DISABLE_ERROR_REPORTING": "1",
        "DISABLE_TELEMETRY": "1",
    }


def run_client(
    prompt: str,
    *,
    project: Path,
    home: Path,
    replies: Sequence[Reply] = (),
    resume: str | None = None,
    allowed_tools: Sequence[str] = ("Read", "Edit", "Write", "Bash"),
    args: Sequence[str] = (),
    env: Mapping[str, str] | None = None,
    client: str | Path | None = None,
    timeout: float = 60.0,
) -> Run:
    """Run ``claude -p`` once. ``resume`` takes the ``session_id`` of an earlier run.

    To compact, send the prompt "/compact" with ``resume``; the first reply is the
    summary. Raises ``subprocess.TimeoutExpired`` after killing a client that hangs.
    """
    executable = client or find_client()
    if executable is None:
        raise FileNotFoundError("no Claude Code client: set CLAUDE_CLIENT or pass client=")
    home = home.resolve()
    for folder in (".claude", "tmp"):
        (home / folder).mkdir(mode=0o700, parents=True, exist_ok=True)
    session_id = resume or str(uuid.uuid4())
    command = [
        os.path.abspath(executable),
        "-p",
        "--resume" if resume else "--session-id",
        session_id,
        "--permission-mode",
        "dontAsk",
    ]
    if allowed_tools:
        command += ["--allowedTools", ",".join(allowed_tools)]
    with MockApi(replies) as api:
        started = time.monotonic()
        with subprocess.Popen(
            [*command, *args],
            cwd=project,
            env={**client_env(home, api.url), **(env or {})},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            start_new_session=True,
        ) as process:
            try:
                stdout, stderr = process.communicate(prompt, timeout=timeout)
            except BaseException:
                os.killpg(process.pid, signal.SIGKILL)
                raise
        seconds = time.monotonic() - started
    transcript = next((home / ".claude" / "projects").glob(f"*/{session_id}.jsonl"), None)
    return Run(api.requests, process.returncode, stdout, stderr, seconds, session_id, transcript)
