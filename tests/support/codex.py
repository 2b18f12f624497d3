"""The real Codex client, against a scripted Responses API on loopback."""

import json
import subprocess
import uuid
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from queue import SimpleQueue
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


class AppServer:
    """What Codex's terminal, app and editor extension talk to."""

    def __init__(self, process):
        self._process, self._received = process, SimpleQueue()
        Thread(target=self._listen, daemon=True).start()
        client = {"name": "editor", "version": "1"}
        self.request("initialize", clientInfo=client, capabilities={"experimentalApi": True})

    def _listen(self):
        for line in self._process.stdout:
            self._received.put(json.loads(line))

    def wait_for(self, key, value):
        while (message := self._received.get(timeout=60)).get(key) != value:
            pass
        return message

    def request(self, method, **params):
        name = uuid.uuid4().hex
        sent = json.dumps({"id": name, "method": method, "params": params})
        print(sent, file=self._process.stdin, flush=True)
        reply = self.wait_for("id", name)
        assert "result" in reply, reply
        return reply["result"]

    def hooks(self, folder):
        return self.request("hooks/list", cwds=[str(folder)])["data"][0]["hooks"]

    def trust_hooks(self, folder):
        """As a user does in /hooks."""
        state = {each["key"]: {"trusted_hash": each["currentHash"]} for each in self.hooks(folder)}
        self.request(
            "config/value/write", keyPath="hooks.state", value=state, mergeStrategy="upsert"
        )

    def start(self):
        options = {"approvalPolicy": "never", "sandbox": "danger-full-access"}
        return self.request("thread/start", historyMode="paginated", **options)["thread"]["id"]

    def ask(self, thread, text, **options):
        given = [{"type": "text", "text": text}]
        turn = self.request("turn/start", threadId=thread, input=given, **options)["turn"]["id"]
        self.wait_for("method", "turn/completed")
        return turn


@contextmanager
def app_server(program, user, *replies, settings=""):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with (
        scripted_api(user, replies, settings),
        subprocess.Popen(
            [program, "app-server"], cwd=user.project, env=user.env, text=True, **pipes
        ) as process,
    ):
        try:
            yield AppServer(process)
        finally:
            process.stdin.close()
            try:
                process.wait(20)
            finally:
                process.terminate()
