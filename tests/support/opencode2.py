"""OpenCode 2: a writer of its tables, and what its real client needs beyond version 1's."""

import json
import uuid

from support import opencode
from support.opencode import call, run_opencode, text

# The client refuses a summary that has none of its headings.
SUMMARY = f"## Objective\n{opencode.SUMMARY}"


class Talk(opencode.Talk):
    tables = """
        CREATE TABLE IF NOT EXISTS session_v2 (id PRIMARY KEY, directory, title, parent_id, revert, time_updated);
        CREATE TABLE IF NOT EXISTS session_message (id PRIMARY KEY, session_id, type, seq, time_created, data);
    """
    sessions = "session_v2"

    def message(self, kind, *content, **data):
        self.clock += 1000
        self.last = f"msg_{uuid.uuid4().hex}"
        data = json.dumps({"time": {"created": self.clock}, "content": content, **data})
        self.insert("session_message", self.last, self.session, kind, self.clock, self.clock, data)
        return self

    def ask(self, words):
        return self.message("user", text=words)

    def idle(self, outcome="succeeded"):
        return self.message("idle", outcome=outcome)

    def tool(self, name, arguments, output="ok", error=None, **metadata):
        status = "error" if error else "completed"
        state = {"status": status, "input": arguments, "metadata": metadata}
        state |= {"error": error} if error else {"content": [text(output)]}
        part = {"type": "tool", "id": uuid.uuid4().hex, "name": name, "state": state}
        return self.message("assistant", part, finish="tool-calls")


def shell(command):
    return call("shell", command=command)


def once_offered(wanted):
    """The client does not wait for an MCP server, so the script passes time until the tool is there."""
    waits = iter(range(60))

    def reply(request, replies):
        offered = {tool["function"]["name"] for tool in request["tools"]}
        if wanted["name"] in offered or next(waits, None) is None:
            return wanted
        replies.insert(0, reply)
        return shell(f"sleep 0.5 # {uuid.uuid4().hex}")

    return reply


def run_opencode2(program, user, prompt, *replies, resume=False):
    """With a server of its own, since the shared one would outlive the test."""
    return run_opencode(program, user, prompt, *replies, resume=resume, flags=["--standalone"])
