"""Writing Claude Code transcripts, record by record as the client does."""

import json
import time
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path


class Conversation:
    def __init__(self, path, cwd, *, session=None, branch="main", start=None):
        self.path, self.cwd, self.branch = Path(path), Path(cwd), branch
        self.session = session or str(uuid.uuid4())
        self.clock, self.last = start, None
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.touch()

    def record(self, kind, message, **more):
        if self.clock:
            self.clock += timedelta(seconds=20)
        record = {
            "type": kind,
            "parentUuid": self.last,
            "uuid": str(uuid.uuid4()),
            "timestamp": (self.clock or datetime.now(UTC)).isoformat(timespec="milliseconds"),
            "sessionId": self.session,
            "cwd": str(self.cwd),
            "gitBranch": self.branch,
            "message": {"role": kind, **message},
            **more,
        }
        self.last = record["uuid"]
        with self.path.open("a", encoding="utf-8") as stream:
            stream.write(json.dumps(record, ensure_ascii=False) + "\n")
        return self

    def ask(self, text):
        if not self.clock:
            time.sleep(0.001)  # Two turns in one millisecond would be listed in either order.
        return self.record("user", {"content": text})

    def _assistant(self, block):
        usage = {"input_tokens": 900, "output_tokens": 100}
        message = {"id": uuid.uuid4().hex[:12], "model": "claude", "usage": usage}
        return self.record("assistant", {**message, "content": [block]})

    def say(self, text):
        return self._assistant({"type": "text", "text": text})

    def tool(self, name, output="ok", failed=False, **given):
        call = uuid.uuid4().hex[:12]
        self._assistant({"type": "tool_use", "id": call, "name": name, "input": given})
        result = {"type": "tool_result", "tool_use_id": call, "content": output, "is_error": failed}
        return self.record("user", {"content": [result]})

    def run(self, command, output="ok", failed=False):
        return self.tool(
            "Bash", f"Exit code 1\n{output}" if failed else output, failed, command=command
        )

    def read(self, file):
        return self.tool("Read", "(the file's contents)", file_path=str(self.cwd / file))

    def edit(self, file, old="", new="changed = True"):
        return self.tool("Edit", file_path=str(self.cwd / file), old_string=old, new_string=new)

    def write(self, file, content):
        """The agent writes a file, and it is really there."""
        (self.cwd / file).parent.mkdir(parents=True, exist_ok=True)
        (self.cwd / file).write_text(content, encoding="utf-8")
        return self.tool("Write", file_path=str(self.cwd / file), content=content)

    def todos(self, **statuses):
        items = [{"content": text, "status": status} for text, status in statuses.items()]
        return self.tool("TodoWrite", todos=items)

    def interrupt(self):
        return self.record(
            "user", {"content": [{"type": "text", "text": "[Request interrupted by user]"}]}
        )

    def compact(self, summary):
        return self.record("user", {"content": summary}, isCompactSummary=True)

    def rewind_to(self, record_id):
        """The next record follows that one, as after the client's /rewind."""
        self.last = record_id
        return self

    def fix_vat(self):
        """One whole turn in which a failing test is mended."""
        self.ask("The VAT test in the cart is failing, can you fix it?")
        self.run(
            "pytest tests/test_cart.py",
            "E   AssertionError: VAT total 106.99 != 107.00",
            failed=True,
        )
        self.say("The total is off because `add_vat` rounds each line before summing.")
        self.edit(
            "shop/pricing.py",
            "sum(round(line * RATE) for line in lines)",
            "round(sum(lines) * RATE)",
        )
        self.run("pytest tests/test_cart.py", "4 passed")
        return self.say(
            "Fixed VAT rounding: `add_vat` now rounds once, on the cart total, not per line."
        )
