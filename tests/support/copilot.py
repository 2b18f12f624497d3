"""Copilot CLI: a writer of its event logs, and the real client against a scripted API on loopback."""

import json
import os
import signal
import subprocess
import uuid
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from support import ROOT
from support.agents import ANSWER, ASK, ERROR, SESSION, write_lines
from support.real_client import strings

SUMMARY = "The cart was discussed."


def shell_result(output, status):
    return f"{output}\n<shellId: 0 completed with exit code {status}>"


class Events:
    """One conversation's event log."""

    def __init__(self, user, session=None):
        self.session, self.project = session or str(uuid.uuid4()), user.project
        self.path = user.home / ".copilot/session-state" / self.session / "events.jsonl"
        self.clock = datetime(2026, 3, 1, 10, tzinfo=UTC)
        # Set while a subagent works.
        self.subagent = None
        place = {"cwd": str(user.project), "branch": "main"}
        self.record("session.start", sessionId=self.session, context=place)

    def record(self, kind, /, **data):
        self.clock += timedelta(seconds=1)
        at = self.clock.isoformat(timespec="milliseconds")
        event = {"type": kind, "data": data, "id": str(uuid.uuid4()), "timestamp": at}
        write_lines(self.path, [event | ({"agentId": self.subagent} if self.subagent else {})])
        return self

    def ask(self, text, **more):
        return self.record("user.message", content=text, **more)

    def say(self, text):
        return self.record("assistant.message", content=text, toolRequests=[])

    def tool(self, name, arguments, output="ok", error=None):
        call = uuid.uuid4().hex
        self.record("assistant.message", content="", toolRequests=[{"toolCallId": call}])
        self.record("tool.execution_start", toolCallId=call, toolName=name, arguments=arguments)
        result = {"error": error} if error else {"result": {"content": output}}
        return self.record("tool.execution_complete", toolCallId=call, success=not error, **result)

    def run(self, command, output="ok", status=0):
        return self.tool("bash", {"command": command}, shell_result(output, status))

    def edit(self, file, old="per_line()", new="round_once()"):
        return self.tool("edit", {"path": str(self.project / file), "old_str": old, "new_str": new})


class Sample:
    def fix_vat(self, user):
        talk = Events(user, SESSION).ask(ASK).run("pytest tests/test_cart.py", ERROR, 1)
        return talk.edit("shop/pricing.py").run("pytest tests/test_cart.py").say(ANSWER).path

    def payload(self, user, hook, session, *, prompt="", file="", error="", transcript=""):
        own = {
            "pre_prompt": {"prompt": prompt, "transformedPrompt": prompt},
            "pre_read": {"toolName": "view", "toolArgs": {"path": file}},
            "post_tool": {
                "toolName": "bash",
                "toolArgs": {"command": "pytest"},
                "toolResult": {"resultType": "success", "textResultForLlm": shell_result(error, 1)},
            },
            "post_session": {"transcriptPath": transcript, "stopReason": "end_turn"},
        }
        return {"sessionId": session, "cwd": user.project, **own.get(hook, {})}

    def context_in(self, reply):
        return reply.get("additionalContext") or reply.get("modifiedTransformedPrompt", "")


SAMPLE = Sample()


def call(tool, /, **arguments):
    return {"name": tool, "arguments": json.dumps(arguments)}


def shell(command):
    return call("bash", command=command, description="Run it")


class _Handler(BaseHTTPRequestHandler):
    """OpenAI's chat completions. Once the script has run out, every answer is `SUMMARY`."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(body)
        is_compaction = "create a detailed summary" in str(body["messages"][-1])
        is_scripted = body.get("tools") and self.server.replies and not is_compaction
        reply = self.server.replies.pop(0) if is_scripted else SUMMARY
        message, reason = {"role": "assistant", "content": reply}, "stop"
        if isinstance(reply, dict):
            wanted = {"index": 0, "id": uuid.uuid4().hex, "type": "function", "function": reply}
            message, reason = {"role": "assistant", "tool_calls": [wanted]}, "tool_calls"
        streams = body.get("stream")
        choice = {"index": 0, "delta" if streams else "message": message, "finish_reason": reason}
        content = json.dumps(
            {
                "id": uuid.uuid4().hex,
                "object": "chat.completion.chunk" if streams else "chat.completion",
                "created": 1,
                "model": body["model"],
                "choices": [choice],
                "usage": {"prompt_tokens": 900, "completion_tokens": 100, "total_tokens": 1000},
            }
        )
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if streams else "application/json")
        self.end_headers()
        self.wfile.write((f"data: {content}\n\ndata: [DONE]\n\n" if streams else content).encode())

    def log_message(self, *_):
        pass


@dataclass
class Run:
    requests: list
    printed: str
    session: str

    def sent(self, request=None):
        """The text of every request, or of the one with that index."""
        return "\n".join(strings(self.requests if request is None else self.requests[request]))


def run_copilot(program, user, prompt, *replies, resume=None):
    """Runs `copilot -p` once, in a project that the user trusts."""
    (user.home / ".copilot").mkdir(exist_ok=True)
    trust = {"trustedFolders": [str(user.project)]}
    (user.home / ".copilot/config.json").write_text(json.dumps(trust))
    session = resume or str(uuid.uuid4())
    flags = ["--allow-all-tools", f"--resume={session}" if resume else f"--session-id={session}"]
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.replies, server.requests = list(replies), []
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        env = {
            **user.env,
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_MODEL": "scripted",
            "COPILOT_PROVIDER_BASE_URL": f"http://127.0.0.1:{server.server_port}/v1",
            # The client unpacks itself at its first start, which takes seconds.
            "COPILOT_CACHE_HOME": str(ROOT / ".hub_cache/copilot"),
        }
        with subprocess.Popen(
            [program, *flags, "-p", prompt],
            cwd=user.project,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            start_new_session=True,
        ) as process:
            try:
                printed = process.communicate(timeout=180)[0]
            except BaseException:
                os.killpg(process.pid, signal.SIGKILL)
                raise
            finally:
                server.shutdown()
    assert process.returncode == 0, printed
    user.settle()
    return Run(server.requests, printed, session)


def converse(user, program, prompt, answer, command=""):
    return run_copilot(program, user, prompt, *[shell(command)] * bool(command), answer).sent()
