"""Live through a real project's history again, and record what Somtum tells the agent at each turn.

The conversations before --since are backfilled. Each later turn then happens in its real order, with
the repository as it stood: the hooks fire, and the turn is captured. Nothing of the future is visible.
"""

from __future__ import annotations

import argparse
import json
import os
import tempfile
from datetime import datetime
from pathlib import Path
from typing import Any

from checkpoints import Conversation, Turn, conversations, git
from machine import SOMTUM, Machine


def go_to(machine: Machine, source: Path, turn: Turn) -> None:
    """The turn's branch is put at the default branch's commit of that moment."""
    commit = (
        git(source, "rev-list", "-1", "--first-parent", f"--before={turn.time}", "HEAD")
        .decode()
        .strip()
    )
    git(
        machine.project,
        "checkout",
        "--force",
        "-B",
        "main" if turn.branch in ("HEAD", "master") else turn.branch,
        commit,
    )
    git(machine.project, "update-ref", "refs/heads/main", commit)


def write(machine: Machine, talk: Conversation, end_line: int) -> Path:
    path = machine.transcript(talk.id, talk.client)
    path.write_text(
        "".join(f"{line}\n" for line in talk.lines[:end_line]).replace(
            talk.folder, str(machine.project)
        )
    )
    return path


def live_through(machine: Machine, talk: Conversation, turn: Turn) -> dict[str, Any]:
    common = {"session_id": talk.id, "transcript_path": str(write(machine, talk, turn.first_line))}
    is_first = turn is talk.turns[0]
    row = {
        "id": turn.id,
        "conversation": talk.id,
        "first": is_first,
        "prompt": turn.prompt,
        "tools": [],
        "start": machine.fire("SessionStart", common | {"source": "startup"}) if is_first else "",
        "told": machine.fire(
            "UserPromptSubmit", common | {"prompt": turn.prompt, "prompt_id": turn.id}
        ),
    }
    shell = {"tool_name": "Bash"}
    for n, (kind, words) in enumerate(turn.steps):
        call = common | {"tool_use_id": f"{turn.id}-{n}"}
        if kind in ("read", "edit") and not words.startswith("/"):
            given = {
                "tool_name": kind.capitalize(),
                "tool_input.file_path": str(machine.project / words),
            }
            row["tools"].append(machine.fire("PreToolUse", call | given))
        elif kind == "run":
            shell["tool_input.command"] = words
            row["tools"].append(machine.fire("PreToolUse", call | shell))
        elif kind == "output":
            row["tools"].append(
                machine.fire("PostToolUse", call | shell | {"tool_response.stdout": words})
            )
        elif kind == "error":
            row["tools"].append(machine.fire("PostToolUseFailure", call | shell | {"error": words}))
    row["tools"] = list(filter(None, row["tools"]))
    machine.run("capture", write(machine, talk, turn.end_line))
    if turn is talk.turns[-1]:
        machine.run("reindex")
    return row


def replay(
    program: Path, source: Path, commit: str, since: str, until: str, home: Path, out: Path
) -> None:
    turns = [(talk, turn) for talk in conversations(source, commit) for turn in talk.turns]
    turns.sort(key=lambda pair: pair[1].time)
    later = [pair for pair in turns if since <= pair[1].time < until]
    machine = Machine(program, home)
    objects = git(source, "rev-parse", "--path-format=absolute", "--git-path", "objects")
    (machine.project / ".git/objects/info/alternates").write_bytes(objects)
    go_to(machine, source, later[0][1])
    for talk, turn in {talk.id: (talk, turn) for talk, turn in turns if turn.time < since}.values():
        os.utime(
            write(machine, talk, turn.end_line),
            (datetime.fromisoformat(turn.time).timestamp(),) * 2,
        )
    machine.start()
    with out.open("w") as rows:
        for talk, turn in later:
            go_to(machine, source, turn)
            print(json.dumps(live_through(machine, talk, turn)), file=rows, flush=True)
    machine.server.communicate()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path, help="a clone or a git directory")
    parser.add_argument("out", type=Path, help="gets one JSON line for each turn")
    parser.add_argument("--somtum", type=Path, default=SOMTUM)
    parser.add_argument("--commit", default="entire/checkpoints/v1")
    parser.add_argument("--since", required=True, help="an ISO date")
    parser.add_argument("--until", default="9999")
    parser.add_argument("--home", type=Path, help="keep the home in this new folder")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        replay(
            args.somtum,
            args.repository,
            args.commit,
            args.since,
            args.until,
            args.home or Path(scratch),
            args.out,
        )
