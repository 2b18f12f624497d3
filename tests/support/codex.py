"""The real Codex client, against a scripted Responses API on loopback."""

import json
import subprocess
import uuid
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread


def call(name, **arguments):
    return {"type": "function_call", "name": name, "arguments": json.dumps(arguments)}


def shell(command):
    return call("exec_command", cmd=command, login=False)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.requests.append(
            json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        )
        reply = self.server.replies.pop(0) if self.server.replies else "OK"
        if isinstance(reply, str):
            item = {
                "type": "message",
                "role": "assistant",
                "content": [{"type": "output_text", "text": reply}],
            }
        else:
            item = {**reply, "call_id": uuid.uuid4().hex}
        usage = {"input_tokens": 900, "output_tokens": 100, "total_tokens": 1000}
        events = [
            {"type": "response.created", "response": {"id": "r"}},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": "r", "usage": usage}},
        ]
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write(
            "".join(
                f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events
            ).encode()
        )

    def log_message(self, *_):
        pass


@contextmanager
def scripted_api(user, replies, settings=""):
    """Points the user's Codex at it, and yields the list of requests."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.replies, server.requests = list(replies), []
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        (user.home / ".codex").mkdir(exist_ok=True)
        (user.home / ".codex/config.toml").write_text(
            'model = "scripted"\nmodel_provider = "loopback"\ncheck_for_update_on_startup = false\n'
            "[analytics]\nenabled = false\n[features]\nplugins = false\napps = false\n"
            f'[model_providers.loopback]\nname = "loopback"\nbase_url = "http://127.0.0.1:{server.server_port}/v1"\n'
            f'wire_api = "responses"\n[projects."{user.project}"]\ntrust_level = "trusted"\n{settings}'
        )
        try:
            yield server.requests
        finally:
            server.shutdown()


def run_codex(program, user, prompt, *replies, trusted=True):
    # The flag stands in for the approval that a user gives in /hooks.
    flags = ["--sandbox", "danger-full-access", *["--dangerously-bypass-hook-trust"] * trusted]
    with scripted_api(user, replies) as requests:
        done = subprocess.run(
            [program, "exec", *flags, "-"],
            input=prompt,
            cwd=user.project,
            env=user.env,
            capture_output=True,
            text=True,
            timeout=120,
        )
    assert done.returncode == 0, done.stderr
    user.settle()
    return json.dumps(requests, ensure_ascii=False)
