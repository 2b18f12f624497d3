"""Talking to `somtum mcp` as Claude Code does: one JSON message on each line."""

import json
import subprocess
import time


def start_piped(command, cwd, env):
    return subprocess.Popen(
        command, cwd=cwd, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    )


class McpClient:
    def __init__(self, command, cwd, env=None, start=start_piped):
        self.process = start(command, cwd, env)
        self.cwd, self.calls = str(cwd), 0
        client = {"name": "test", "version": "1"}
        self.greeting = self.request(
            "initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo=client
        )
        self._send({"method": "notifications/initialized"})

    def _send(self, message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()

    def request(self, method, **parameters):
        self.calls += 1
        self._send({"id": self.calls, "method": method, "params": parameters})
        return json.loads(self.process.stdout.readline())["result"]

    def call(self, tool, /, **arguments):
        return self.request("tools/call", name=tool, arguments=arguments)

    def use(self, tool, /, **arguments):
        result = self.call(tool, **arguments)
        assert not result.get("isError"), result
        assert json.loads(result["content"][0]["text"]) == result["structuredContent"]
        return result["structuredContent"]

    def hook(self, name, session="window", **fields):
        printed = self.call("hook", hook=name, session_id=session, cwd=self.cwd, **fields)[
            "content"
        ][0]["text"]
        return json.loads(printed) if printed else {}

    def told(self, name, **fields):
        return self.hook(name, **fields).get("hookSpecificOutput", {}).get("additionalContext", "")

    def wait_for_model(self):
        deadline = time.monotonic() + 60
        while self.use("recall", query="anything")["strategy"] != "hybrid":
            assert time.monotonic() < deadline
            time.sleep(0.05)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.stdin.close()
        try:
            self.process.wait(10)
        finally:
            self.process.kill()
            self.process.stdout.close()
