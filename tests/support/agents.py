"""For each agent, one conversation and the hook payloads around it, as its client writes them."""

import json
import uuid
from datetime import UTC, datetime, timedelta
from importlib import import_module

ASK = "The VAT test in the cart is failing, can you fix it?"
ERROR = "E   AssertionError: VAT total 106.99 != 107.00"
ANSWER = "Fixed VAT rounding: `add_vat` now rounds once, on the cart total, not per line."
SESSION = "0198c0de-0000-7000-8000-000000000001"


def write_lines(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8") as stream:
        stream.writelines(json.dumps(record) + "\n" for record in records)
    return path


def settings_files(user):
    """The content of each file in the user's home and project, but for Somtum's and git's."""
    return {
        path: path.read_bytes()
        for path in user.home.parent.rglob("*")
        if path.is_file() and not {".somtum", ".git"} & set(path.parts)
    }


class ClaudeCode:
    """A sample has `fix_vat`, which returns the transcript's path, `payload` and `context_in`."""

    def fix_vat(self, user):
        talk = user.conversation(SESSION, session=SESSION)
        return talk.fix_vat().path

    def payload(self, user, hook, session, *, prompt="", file="", error="", transcript=""):
        own = {
            "pre_prompt": {"prompt": prompt},
            "pre_read": {"tool_name": "Read", "tool_input": {"file_path": file}},
            "post_tool": {"error": f"Exit code 1\n{error}"},
            "post_session": {"hook_event_name": "Stop", "transcript_path": transcript},
        }
        return {"session_id": session, "cwd": user.project, **own.get(hook, {})}

    def context_in(self, reply):
        return reply.get("hookSpecificOutput", {}).get("additionalContext", "")


class Rollout:
    """A Codex rollout."""

    def __init__(self, user, session=None, folder="sessions/2026/03/01", start=None, **header):
        self.session = session or str(uuid.uuid4())
        self.path = (
            user.home / ".codex" / folder / f"rollout-2026-03-01T10-00-00-{self.session}.jsonl"
        )
        self.clock = start or datetime(2026, 3, 1, 10, tzinfo=UTC)
        self.header = {"id": self.session, "cwd": str(user.project), "git": {"branch": "main"}}
        self.header |= header
        self.record("session_meta", **self.header)

    def event(self, kind, **payload):
        return self.record("event_msg", type=kind, **payload)

    def task(self, prompt, answer):
        """A whole turn, between the events that mark its two ends."""
        return self.event("task_started").ask(prompt).say(answer).event("task_complete")

    def mark(self):
        """The present end of the history, for `revert`."""
        name = self.path.stem.partition("_")[2] or self.session
        return {"thread_id": name, "end_byte_offset": self.path.stat().st_size}

    def revert(self, mark):
        """Go on in a new file. With no mark, from before the first turn."""
        name = f"ffffffff-0000-7000-8000-{int(self.clock.timestamp()):012x}"
        self.path = self.path.with_stem(f"{self.path.stem.partition('_')[0]}_{name}")
        return self.record("session_meta", **self.header, history_base=mark)

    def record(self, kind, /, **payload):
        self.clock += timedelta(seconds=1)
        at = self.clock.isoformat(timespec="milliseconds")
        write_lines(self.path, [{"timestamp": at, "type": kind, "payload": payload}])
        return self

    def ask(self, text):
        return self.record("response_item", type="message", role="user", content=[{"text": text}])

    def say(self, text):
        return self.record(
            "response_item", type="message", role="assistant", content=[{"text": text}]
        )

    def call(self, name, output, **arguments):
        call = uuid.uuid4().hex
        self.record(
            "response_item",
            type="function_call",
            name=name,
            call_id=call,
            arguments=json.dumps(arguments),
        )
        return self.record(
            "response_item", type="function_call_output", call_id=call, output=output
        )

    def run(self, command, output="ok", status=0):
        return self.call(
            "exec_command", f"Process exited with code {status}\nOutput:\n{output}", cmd=command
        )


def patch_of(file):
    return f"*** Begin Patch\n*** Update File: {file}\n@@\n-total = per_line()\n+total = round_once()\n*** End Patch"


class Codex(ClaudeCode):
    def fix_vat(self, user):
        talk = Rollout(user, SESSION).ask(ASK).run("pytest tests/test_cart.py", ERROR, 1)
        talk.call("apply_patch", "Success", input=patch_of("shop/pricing.py"))
        return talk.run("pytest tests/test_cart.py").say(ANSWER).path

    def payload(self, user, hook, session, *, file="", error="", **given):
        own = {
            "pre_read": {"tool_name": "apply_patch", "tool_input": {"command": patch_of(file)}},
            "post_tool": {
                "hook_event_name": "PostToolUse",
                "tool_input": {"command": "pytest"},
                "tool_response": f"{error}\n1 failed",
                "error": None,
            },
        }
        return {
            **super().payload(user, hook, session, **given),
            "turn_id": "1",
            **own.get(hook, {}),
        }


def sample_of(name):
    """The other agents' samples are `SAMPLE` in their own support modules."""
    here = {"claude-code": ClaudeCode(), "codex": Codex()}
    return here.get(name) or import_module(f"support.{name}").SAMPLE
