"""Backfill beside a bare `json.loads` of the same lines: `python benchmarks/backfill.py [MB]`."""

import json
import os
import re
import sys

from common import SOMTUM, shared, somtum, table, throw_away_home
from support.measuring import cost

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


def main(megabytes):
    with throw_away_home() as home:
        project = home / "shop"
        project.mkdir()
        folder = home / ".claude" / "projects" / re.sub(r"[^A-Za-z0-9]", "-", str(project))
        write_transcripts(folder, project, megabytes)
        bare, _ = cost([sys.executable, "-c", BARE, folder])
        before = os.times()
        taken, peak = cost([SOMTUM, "backfill"], cwd=project)
        cpu = sum(os.times()[2:4]) - sum(before[2:4])
        count = len(json.loads(somtum(project, "list", "--json", "--limit", 10**6)))
        line = [
            megabytes,
            count,
            f"{taken:.1f}",
            f"{bare:.1f}",
            f"{taken / bare:.2f}",
            f"{cpu / bare:.2f}",
            f"{peak:.0f}",
        ]
        table(
            [
                "MB of transcripts",
                "memories",
                "backfill, s",
                "json.loads, s",
                "ratio",
                "ratio of CPU time",
                "peak MB of each of two processes",
            ],
            [line],
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 250)
