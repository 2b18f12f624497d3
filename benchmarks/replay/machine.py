"""Drive an installed Somtum from outside, through the hooks that `init` wires, in a throw-away home."""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from checkpoints import git

SHARED = Path(os.environ.get("SOMTUM_SHARED", Path(__file__).resolve().parents[3] / "shared"))
SOMTUM = Path(sys.executable).with_name("somtum")


def data(name: str) -> Path:
    path = SHARED / "replay" / name
    if not path.exists():
        print(f"Skipped: {path} is absent. Set SOMTUM_SHARED to the folder of public data.")
        sys.exit(0)
    return path


class Machine:
    """A home with one git project in it."""

    def __init__(self, program: Path, home: Path) -> None:
        self.program, self.home, self.project = program, home, home / "project"
        self.env = {
            k: v for k, v in os.environ.items() if k.startswith(("HF_", "SSL_CERT", "REQUESTS_CA"))
        }
        self.env |= {
            "HOME": str(home),
            "CLAUDE_CONFIG_DIR": str(home / ".claude"),
            "LANG": "C.UTF-8",
            "PATH": os.environ["PATH"],
            "CLAUDE_PROJECT_DIR": str(self.project),
        }
        self.project.mkdir(parents=True)
        git(self.project, "init", "-b", "main")
        git(self.project, "remote", "add", "origin", "https://github.com/example/project.git")
        self.calls = 0

    def transcript(self, session: str, client: str = "claude") -> Path:
        """Where the client would keep it."""
        path = (
            self.home
            / ".claude/projects"
            / re.sub(r"[^A-Za-z0-9]", "-", str(self.project))
            / f"{session}.jsonl"
        )
        if client == "codex":
            path = self.home / ".codex/sessions/2026/01/01" / f"rollout-{session}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def run(self, *args: object, stdin: str = "") -> str:
        return subprocess.run(
            [self.program, *map(str, args)],
            input=stdin,
            cwd=self.project,
            env=self.env,
            capture_output=True,
            encoding="utf-8",
            check=True,
        ).stdout

    def start(self) -> None:
        """Install, read the past, and start a server whose model is loaded."""
        self.run("init", "--yes", "--agent", "claude-code")
        self.run("backfill", "--yes")
        self.run("reindex")
        self.hooks = json.loads((self.project / ".claude/settings.local.json").read_text())["hooks"]
        self.server = subprocess.Popen(
            [self.program, "mcp"],
            cwd=self.project,
            env=self.env,
            encoding="utf-8",
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self.request(
            "initialize",
            {
                "protocolVersion": "2025-11-25",
                "capabilities": {},
                "clientInfo": {"name": "replay", "version": "1"},
            },
        )
        print(
            '{"jsonrpc": "2.0", "method": "notifications/initialized"}',
            file=self.server.stdin,
            flush=True,
        )
        self.fire(
            "UserPromptSubmit",
            {"session_id": "warm-up", "prompt": "load the model with one prompt"},
        )
        for _ in range(120):
            if json.loads(self.call("recall", {"query": "warm up"}))["strategy"] != "bm25":
                return
            time.sleep(1)
        raise SystemExit("The model did not load.")

    def request(self, method: str, params: dict[str, Any]) -> Any:
        self.calls += 1
        message = {"jsonrpc": "2.0", "id": self.calls, "method": method, "params": params}
        print(json.dumps(message), file=self.server.stdin, flush=True)
        while (reply := json.loads(self.server.stdout.readline())).get("id") != self.calls:
            pass
        return reply["result"]

    def call(self, tool: str, arguments: dict[str, Any]) -> str:
        return "".join(
            b["text"]
            for b in self.request("tools/call", {"name": tool, "arguments": arguments})["content"]
        )

    def fire(self, event: str, fields: dict[str, str]) -> str:
        """The context that the installed hooks of an event give the model."""
        fields, told = {"hook_event_name": event, "cwd": str(self.project), **fields}, ""
        groups = [
            g
            for g in self.hooks.get(event, [])
            if "tool_name" not in fields
            or re.fullmatch(g.get("matcher", ".*"), fields["tool_name"])
        ]
        for hook in (hook for group in groups for hook in group["hooks"]):
            if hook["type"] == "mcp_tool":
                output = self.call(
                    hook["tool"],
                    {
                        name: re.sub(r"\$\{([\w.]+)\}", lambda m: fields.get(m[1], ""), value)
                        for name, value in hook["input"].items()
                    },
                )
            elif "somtum" in hook["command"]:
                output = self.run(
                    "hook", re.findall(r"hook (\w+)", hook["command"])[0], stdin=json.dumps(fields)
                )
            else:
                continue
            told += (
                json.loads(output or "{}")
                .get("hookSpecificOutput", {})
                .get("additionalContext", "")
            )
        return told


def plain(text: str) -> str:
    text = re.sub(r"\[([^\]\n]+)\]\([^)\s]+\)", r"\1", text)
    return re.sub(r"\s+", " ", re.sub(r"[`*]", "", text)).replace("\u2019", "'").casefold()


def holds(text: str, alternatives: list[str]) -> bool:
    text = plain(text)
    return any(plain(each) in text for each in alternatives)
