"""Is the agent told the whole of a past decision, as it finally stood?"""

from __future__ import annotations

import argparse
import json
import subprocess
import tempfile
import time
import uuid
from pathlib import Path
from statistics import mean
from typing import Any

from checkpoints import git
from machine import SOMTUM, Machine, data, holds

DAY = 86_400
PROJECTS = [
    ("history", False),
    *(
        (source, buried)
        for source in ("conversation", "conversation-amended")
        for buried in (False, True)
    ),
]
Row = dict[str, Any]


def rows(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_text().splitlines()]


def write_chat(machine: Machine, turns: list[Row], days_ago: float) -> None:
    session, parent, lines = str(uuid.uuid4()), None, []
    for n, turn in enumerate(turns):
        moment = time.gmtime(time.time() - days_ago * DAY + 30 * n)
        content = (
            turn["text"] if turn["role"] == "user" else [{"type": "text", "text": turn["text"]}]
        )
        lines.append(
            {
                "parentUuid": parent,
                "uuid": (parent := str(uuid.uuid4())),
                "type": turn["role"],
                "isSidechain": False,
                "sessionId": session,
                "cwd": str(machine.project),
                "gitBranch": "main",
                "version": "2.1.358",
                "timestamp": time.strftime("%Y-%m-%dT%H:%M:%S.000Z", moment),
                "message": {"role": turn["role"], "content": content},
            }
        )
    machine.transcript(session).write_text("".join(json.dumps(line) + "\n" for line in lines))


def write_commits(machine: Machine, commits: list[Row]) -> None:
    """Each commit rewrites its files with a few made-up lines: the code is not part of the data."""
    stream = b""
    for n, commit in enumerate(commits):
        message = commit["message"].encode()
        text = f"def {commit.get('function', 'helper')}(value):\n    return value + {n}\n".encode()
        stream += (
            b"commit refs/heads/main\ncommitter Dev <dev@example.com> %d +0000\ndata %d\n%s\n"
            % (commit["time"], len(message), message)
        )
        stream += b"".join(
            b"M 644 inline %s\ndata %d\n%s\n" % (file.encode(), len(text), text)
            for file in commit["files"]
        )
    subprocess.run(["git", "fast-import", "--quiet"], input=stream, cwd=machine.project, check=True)
    git(machine.project, "reset", "--hard")


def ask(machine: Machine, task: Row) -> str:
    """All that the agent has been told once it has the report and has opened the module."""
    common = {"session_id": str(uuid.uuid4())}
    common["transcript_path"] = str(machine.transcript(common["session_id"]))
    read = {
        "tool_name": "Read",
        "tool_use_id": "1",
        "tool_input.file_path": str(machine.project / task["module"]),
    }
    return machine.fire("UserPromptSubmit", common | {"prompt": task["bug_report"]}) + machine.fire(
        "PreToolUse", common | read
    )


def run(program: Path, source: str, buried: bool, tasks: list[Row], home: Path) -> list[Row]:
    """One project that holds the decisions of one source, among the decoys and the host's commits."""
    machine, commits = Machine(program, home), rows(data("decisions/host-commits.jsonl"))
    decoys = [each["turns"] for each in rows(data("decisions/decoys.jsonl"))]
    own = [task for task in tasks if task["source"] == source]
    for n, task in enumerate(own):
        for later, chat in enumerate(task["conversations"]):
            write_chat(
                machine, decoys.pop() + chat + decoys.pop() if buried else chat, 70 - n - 30 * later
            )
        messages = (
            [task["decision"], f"perf: simplify {Path(task['module']).stem}"]
            if task["decision"]
            else ["Add a module"]
        )
        commits += [
            {
                "time": int(time.time() - (70 - n - 30 * later) * DAY),
                "message": message,
                "files": [task["module"]],
                "function": task["function"],
            }
            for later, message in enumerate(messages)
        ]
    for n, decoy in enumerate(decoys):
        write_chat(machine, decoy, 2 + n % 90)
    write_commits(machine, sorted(commits, key=lambda commit: commit["time"]))
    machine.start()
    absent = {
        t["trap"]: t
        for t in tasks
        if t["tier"] == "planted" and t["trap"] not in {each["trap"] for each in own}
    }
    results = [task | {"buried": buried, "told": ask(machine, task)} for task in own]
    results += [task | {"source": "absent", "told": ask(machine, task)} for task in absent.values()]
    machine.server.communicate()
    return results


def figures(results: list[Row]) -> dict[str, float]:
    def parts(task: Row) -> list[bool]:
        return [holds(task["told"], part["evidence"]) for part in task["parts"]]

    chats = [each for each in results if each["source"].startswith("conversation")]
    return {
        "whole": mean(all(parts(each)) for each in chats if not each["buried"]),
        "whole, buried": mean(all(parts(each)) for each in chats if each["buried"]),
        "misled": mean(
            holds(each["told"], each["stale"]) and not all(parts(each)) for each in chats
        ),
        "whole, from commits": mean(
            all(parts(each)) for each in results if each["source"] == "history"
        ),
        "false": mean(bool(each["told"]) for each in results if each["source"] == "absent"),
        "characters": mean(len(each["told"]) for each in chats),
    }


def measure(program: Path, tasks: list[Row]) -> list[Row]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        return [
            row
            for source, buried in PROJECTS
            for row in run(program, source, buried, tasks, Path(scratch) / f"{source}{buried}")
        ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--somtum", type=Path, default=SOMTUM)
    parser.add_argument("--tasks", type=Path, help="in place of decisions/tasks.jsonl")
    parser.add_argument("--out", type=Path, help="gets each task with what was told")
    args = parser.parse_args()
    results = measure(args.somtum, rows(args.tasks or data("decisions/tasks.jsonl")))
    if args.out:
        args.out.write_text("".join(json.dumps(row) + "\n" for row in results))
    print("; ".join(f"{name} {value:.4g}" for name, value in figures(results).items()))
