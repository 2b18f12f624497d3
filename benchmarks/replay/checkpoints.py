"""Read a project's real agent conversations from the branch that the Entire tool keeps them on."""

from __future__ import annotations

import hashlib
import json
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

NOT_TYPED = (
    "<",
    "[Request interrupted",
    "This session is being continued",
    "Caveat:",
    "# AGENTS.md",
    "Base directory for this skill",
    "Stop hook feedback",
)
PATCHED_FILE = re.compile(r"\*\*\* (?:Update|Add) File: ([^\n\\]+)")


@dataclass
class Turn:
    id: str
    time: str
    prompt: str
    branch: str
    first_line: int
    end_line: int = 0
    # In order: ("agent", prose), ("read", file), ("edit", file), ("run", command), then its "output" or "error".
    steps: list[tuple[str, str]] = field(default_factory=list)


@dataclass
class Conversation:
    id: str
    client: str
    folder: str
    lines: list[str]
    turns: list[Turn]


def git(repo: Path, *args: str) -> bytes:
    """Empty where a snapshot lacks the object."""
    return subprocess.run(["git", "-C", repo, *args], capture_output=True, check=False).stdout


def _claude_steps(record: dict[str, Any]) -> Iterator[tuple[str, str]]:
    content = record["message"].get("content") or []
    blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
    if record["type"] == "user" and not (record.get("isMeta") or record.get("isCompactSummary")):
        typed = [
            b["text"].strip()
            for b in blocks
            if b["type"] == "text" and not b["text"].lstrip().startswith(NOT_TYPED)
        ]
        if any(typed):
            yield "prompt", "\n".join(typed)
    for block in blocks:
        given = block.get("input") if isinstance(block.get("input"), dict) else {}
        if block["type"] == "text" and record["type"] == "assistant":
            yield "agent", block["text"]
        elif "file_path" in given:
            yield "read" if block["name"] == "Read" else "edit", given["file_path"]
        elif "command" in given:
            yield "run", given["command"]
        elif block.get("is_error") and str(block["content"]).startswith("Exit code"):
            yield "error", block["content"]
    if isinstance(result := record.get("toolUseResult"), dict) and "stdout" in result:
        yield "output", result["stdout"]


def _codex_steps(payload: dict[str, Any]) -> Iterator[tuple[str, str]]:
    kind = payload.get("type")
    if (
        kind == "user_message"
        and payload["message"].strip()
        and not payload["message"].startswith(NOT_TYPED)
    ):
        yield "prompt", payload["message"].strip()
    elif kind == "agent_message":
        yield "agent", payload.get("message", "")
    elif kind in ("function_call", "custom_tool_call"):
        given = payload.get("input") or payload.get("arguments") or ""
        if files := PATCHED_FILE.findall(given):
            yield from (("edit", file) for file in files)
        elif '"cmd"' in given and given.startswith("{"):
            yield "run", str(json.loads(given).get("cmd"))
    elif kind == "function_call_output" and (
        code := re.search(r"exited with code (\d+)", str(payload["output"]))
    ):
        yield (
            "output" if code[1] == "0" else "error",
            str(payload["output"]).partition("Output:\n")[2],
        )


def _parse(text: str, seen: set[str]) -> Conversation | None:
    """`seen` holds earlier turns, which a resumed conversation repeats."""
    talk, branch, turn = Conversation("", "", "", [], []), "main", None
    for line in text.split("\n"):
        try:
            record = json.loads(line)
        except ValueError:
            continue
        if not isinstance(record, dict):
            continue
        steps: Iterator[tuple[str, str]] = iter(())
        if record.get("type") == "session_meta":
            meta = record["payload"]
            talk.id, talk.client, talk.folder = talk.id or meta["id"], "codex", meta["cwd"]
            branch = (meta.get("git") or {}).get("branch") or branch
        elif "payload" in record:
            steps = _codex_steps(record["payload"])
        elif (
            record.get("type") in ("user", "assistant")
            and "sessionId" in record
            and not record.get("isSidechain")
        ):
            talk.id, talk.client, talk.folder = (
                record["sessionId"],
                "claude",
                talk.folder or record["cwd"],
            )
            branch, steps = record.get("gitBranch") or branch, _claude_steps(record)
        for kind, words in steps:
            if kind == "prompt":
                if turn:
                    turn.end_line = len(talk.lines)
                key = hashlib.sha1(
                    f"{record['timestamp']}{words}".encode(errors="replace")
                ).hexdigest()[:10]
                turn = Turn(key, record["timestamp"], words, branch, len(talk.lines))
                talk.turns += [] if key in seen else [turn]
                seen.add(key)
            elif turn:
                turn.steps.append((kind, words.replace(f"{talk.folder}/", "")))
        talk.lines.append(line)
    if turn:
        turn.end_line = len(talk.lines)
    return talk if talk.turns else None


def conversations(repo: Path, commit: str) -> list[Conversation]:
    """Oldest first. Each checkpoint stores its conversation again, so the longest copy is taken."""
    longest: dict[str, bytes] = {}
    for path in git(repo, "ls-tree", "-r", "--name-only", commit).decode().split():
        if path.endswith("/full.jsonl"):
            about = git(repo, "show", f"{commit}:{path.removesuffix('full.jsonl')}metadata.json")
            session = json.loads(about or "{}").get("session_id", path)[-36:]
            longest[session] = max(
                longest.get(session, b""), git(repo, "show", f"{commit}:{path}"), key=len
            )
    seen: set[str] = set()
    texts = sorted((each.decode(errors="replace") for each in longest.values()), key=len)
    return sorted(
        filter(None, (_parse(text, seen) for text in texts)), key=lambda talk: talk.turns[0].time
    )
