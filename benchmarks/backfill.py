"""Backfill beside a bare `json.loads` of the same lines: `python benchmarks/backfill.py [MB]`.

It also reads a tenth as much, to show how time and memory grow.
"""

import json
import os
import re
import sys

from common import SOMTUM, shared, somtum, table, throw_away_home
from support.measuring import usage

BARE = """
import json, pathlib, sys
for path in pathlib.Path(sys.argv[1]).glob("*.jsonl"):
    for line in path.open("rb"):
        json.loads(line)
"""


def copy_of(line, number, project):
    """The record as another conversation's, with other words, so that no turn is a repeat."""
    record = json.loads(line)
    for key in ("uuid", "sessionId"):
        if key in record:
            record[key] = f"{record[key]}-{number}"
    message = record.get("message")
    if isinstance(message, dict) and isinstance(message.get("content"), list):
        for block in message["content"]:
            if block.get("type") == "text":
                block["text"] = re.sub(r"\b[a-z]{9,}\b", rf"\g<0>{number}", block["text"])
    dumped = json.dumps(record, ensure_ascii=False, separators=(",", ":"))
    return (dumped.replace(record["cwd"], str(project)) if record.get("cwd") else dumped) + "\n"


def write_transcripts(folder, project, megabytes):
    sources = [
        path.read_bytes().splitlines()
        for path in sorted(shared("transcripts").glob("claude-*.jsonl"))
    ]
    folder.mkdir(parents=True)
    written = number = 0
    while written < megabytes * 1e6:
        path = folder / f"{number}.jsonl"
        with path.open("w", encoding="utf-8", errors="replace") as stream:
            stream.writelines(
                copy_of(line, number, project)
                for line in sources[number % len(sources)]
                if line.strip()
            )
        written, number = written + path.stat().st_size, number + 1


def measure(folder, megabytes):
    project, data = folder / "shop", folder / ".somtum"
    project.mkdir(parents=True)
    transcripts = folder / ".claude" / "projects" / re.sub(r"[^A-Za-z0-9]", "-", str(project))
    write_transcripts(transcripts, project, megabytes)
    env = {**os.environ, "HOME": str(folder), "SOMTUM_HOME": str(data)}
    somtum(project, "config", "set", "retrieval.embeddings.enabled", "false", env=env)

    read = [sys.executable, "-c", BARE, transcripts]
    before = usage(read)
    used = usage([SOMTUM, "backfill"], cwd=project, env=env)
    # The second reader is counted, since the command waits for it. A worker would not be.
    assert not any(data.glob("queue/*")), "work was left to the worker"
    bare = (before.processor_seconds + usage(read).processor_seconds) / 2
    memories = json.loads(somtum(project, "list", "--json", "--limit", 10**6, env=env))
    return [
        f"{megabytes:g}",
        len(memories),
        f"{used.seconds:.1f}",
        f"{used.processor_seconds:.1f}",
        f"{bare:.2f}",
        f"{used.processor_seconds / bare:.1f}",
        f"{used.peak_megabytes:.0f}",
    ]


def main(megabytes):
    with throw_away_home() as home:
        table(
            [
                "MB of transcripts",
                "memories",
                "backfill, s",
                "its processor time, s",
                "that of json.loads, s",
                "ratio",
                "peak MB of the largest process",
            ],
            [measure(home / str(size), size) for size in (megabytes / 10, megabytes)],
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 250)
