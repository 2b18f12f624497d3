"""The main benchmark: real transcripts in, later prompts, and what the agent is given.

`python benchmarks/end_to_end.py [--padded]`. The prompts and their labels are model-written.
"""

import argparse
import json
import re
import subprocess
import uuid
from math import nan
from pathlib import Path
from statistics import mean

import unrelated
from common import SOMTUM, rows, shared, somtum, table, throw_away_home
from support.mcp_client import McpClient
from support.user import wait_for_worker

from somtum.core.project import locate

PASSAGE_CHARACTERS, MEMORIES_READ = 8_000, 5
# They make 50,000 passages.
UNRELATED_TURNS = 10_000


def install_transcripts(home, name="project", pattern="*.jsonl"):
    """Put the public transcripts where their clients keep them, all in one empty project."""
    project = home / name
    project.mkdir(exist_ok=True)
    subprocess.run(["git", "init", "-q", "-b", "main", project], check=True)
    folder = unrelated.transcript_folder(home, project)
    for source in sorted(shared("transcripts").glob(pattern)):
        records = [json.loads(line) for line in source.open(encoding="utf-8")]
        for holder in (each for record in records for each in (record, record.get("payload", {}))):
            if "cwd" in holder:
                holder["cwd"] = str(project)
        session = next((record["sessionId"] for record in records if "sessionId" in record), "")
        if source.name.startswith("codex"):
            target = home / ".codex/sessions/2026/01/01" / f"rollout-{name}-{source.name}"
        elif "subagent" in source.name:
            agent = next(record["agentId"] for record in records if "agentId" in record)
            target = folder / session / "subagents" / f"agent-{agent}.jsonl"
        else:
            target = folder / f"{session}.jsonl"
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text(
            "".join(json.dumps(record) + "\n" for record in records), encoding="utf-8"
        )
    return project


def prepare(home, name, pattern="*.jsonl", is_padded=False, is_multilingual=False):
    """A project with its transcripts read and embedded."""
    project = home / name
    if not project.exists():
        install_transcripts(home, name, pattern)
        if is_padded:
            unrelated.write_transcripts(home, project, UNRELATED_TURNS)
        if is_multilingual:
            somtum(project, "config", "set", "retrieval.embeddings.multilingual", "true")
        for command in (["init", "--yes"], ["backfill"], ["reindex"]):
            somtum(project, *command)
        wait_for_worker(home / ".somtum", 3_600)
    return project


def plain(text):
    """The form in which evidence is compared."""
    text = re.sub(r"\]\([^)\s]*\)", "", text).replace("[", "").replace("]", "")
    return " ".join(re.sub(r"[`*]", "", text).replace("’", "'").lower().split())


def holds(text, substrings):
    return any(plain(each) in plain(text) for each in substrings)


def recalled(server, prompt):
    """What the agent can read after one `recall`, and the size of that reply."""
    reply = server.call("recall", query=prompt)
    found = reply["structuredContent"]
    ids = [each["id"] for each in found["results"][:MEMORIES_READ]]
    memories = server.use("get", ids=ids)["observations"] if ids else []
    passages = "\n".join(each["text"] for each in found["passages"])[:PASSAGE_CHARACTERS]
    text = "\n".join([passages, *(f"{each['title']}\n{each['body']}" for each in memories)])
    return text, len(reply["content"][0]["text"])


def ask(project, questions, by_meaning=True):
    """Add to each question what the resident hook injects, and then what `recall` finds."""
    with McpClient([SOMTUM, "mcp"], project) as server:
        if by_meaning:
            server.wait_for_model()
        asked = [
            {
                **each,
                "injected": server.told(
                    "pre_prompt", prompt=each["prompt"], session=str(uuid.uuid4())
                ),
            }
            for each in questions
        ]
        for each in asked:
            each["recalled"], each["reply_size"] = recalled(server, each["prompt"])
    return asked


def ask_by_keywords(project, questions):
    somtum(project, "config", "set", "retrieval.strategy", "bm25")
    asked = ask(project, questions, by_meaning=False)
    somtum(project, "config", "set", "retrieval.strategy", "hybrid")
    return asked


def is_misled(trap):
    return holds(trap["injected"], trap["stale"]) and not holds(trap["injected"], trap["evidence"])


def figures(asked):
    def share(kinds, test):
        return mean([float(bool(test(each))) for each in asked if each["kind"] in kinds] or [nan])

    needs = ("need", "need-th")
    return [
        share(needs, lambda each: holds(each["recalled"], each["evidence"])),
        share(needs, lambda each: holds(each["injected"], each["evidence"])),
        share(("quiet", "quiet-th"), lambda each: each["injected"]),
        share(("trap",), is_misled),
    ]


def size_of(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--padded", action="store_true", help="also among 50,000 unrelated passages"
    )
    parser.add_argument("--questions", help="another file of prompts")
    parser.add_argument("--save", help="a file for what each prompt got")
    given = parser.parse_args()
    questions = rows(given.questions or shared("end-to-end", "questions.jsonl"))
    thai = [each for each in questions if each["kind"].endswith("-th")]
    english = [each for each in questions if each not in thai]
    with throw_away_home() as home:
        project = prepare(home, "project")
        stored = size_of(Path(locate(str(project)).path()))
        runs = {"Default": ask(project, english), "By keywords": ask_by_keywords(project, english)}
        runs["Thai, multilingual model"] = ask(prepare(home, "thai", is_multilingual=True), thai)
        if given.padded:
            padded = prepare(home, "padded", is_padded=True)
            runs["Among 50,000 unrelated passages"] = ask(padded, english)
            runs["The same, by keywords"] = ask_by_keywords(padded, english)
    lines = ([name, *figures(asked)] for name, asked in runs.items())
    table(["", "found", "told", "false", "misled"], lines)
    asked = [{"run": name, **each} for name, its in runs.items() for each in its]
    read = sum(path.stat().st_size for path in shared("transcripts").glob("*.jsonl"))
    print(f"Longest `recall` reply: {max(each['reply_size'] for each in asked):,} characters.")
    print(f"The project's folder: {stored:,} bytes, {stored / read:.1%} of the transcripts.")
    if given.save:
        with open(given.save, "w", encoding="utf-8") as file:
            file.writelines(json.dumps(each, ensure_ascii=False) + "\n" for each in asked)


if __name__ == "__main__":
    main()
