"""The main benchmark: real transcripts in, later prompts, and what the agent is given.

`python benchmarks/end_to_end.py`. The prompts and their labels are model-written.
"""

import json
import re
import subprocess
import sys
import uuid
from statistics import mean

from common import SOMTUM, rows, shared, somtum, table, throw_away_home
from support.mcp_client import McpClient
from support.user import wait_for_worker

PASSAGE_CHARACTERS, MEMORIES_READ = 8_000, 5


def install_transcripts(home):
    """Put the public transcripts where their clients keep them, all in one empty project."""
    project = home / "project"
    project.mkdir()
    subprocess.run(["git", "init", "-q", "-b", "main", project], check=True)
    folder = home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(project))
    for source in sorted(shared("transcripts").glob("*.jsonl")):
        records = [json.loads(line) for line in source.open(encoding="utf-8")]
        for holder in (each for record in records for each in (record, record.get("payload", {}))):
            if "cwd" in holder:
                holder["cwd"] = str(project)
        session = next((record["sessionId"] for record in records if "sessionId" in record), "")
        if source.name.startswith("codex"):
            target = home / ".codex/sessions/2026/01/01" / f"rollout-{source.name}"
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


def ask(project, questions):
    """Add to each question what the resident hook injects, and then what `recall` finds."""
    with McpClient([SOMTUM, "mcp"], project) as server:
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


def is_misled(trap):
    return holds(trap["injected"], trap["stale"]) and not holds(trap["injected"], trap["evidence"])


def figures(asked):
    def share(kind, test):
        return mean(float(bool(test(each))) for each in asked if each["kind"] == kind)

    return {
        "found": share("need", lambda each: holds(each["recalled"], each["evidence"])),
        "told": share("need", lambda each: holds(each["injected"], each["evidence"])),
        "false": share("quiet", lambda each: each["injected"]),
        "misled": share("trap", is_misled),
        "Thai found": share("need-th", lambda each: holds(each["recalled"], each["evidence"])),
        "Thai told": share("need-th", lambda each: holds(each["injected"], each["evidence"])),
    }


def size_of(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def main():
    questions = rows(shared("end-to-end", "questions.jsonl"))
    with throw_away_home() as home:
        project = install_transcripts(home)
        for command in (["init", "--yes"], ["backfill"], ["reindex"]):
            somtum(project, *command)
        wait_for_worker(home / ".somtum")
        stored = size_of(home / ".somtum/projects")
        asked = ask(project, questions)
    found = figures(asked)
    table(list(found), [found.values()])
    read = sum(path.stat().st_size for path in shared("transcripts").glob("*.jsonl"))
    print(f"Longest `recall` reply: {max(each['reply_size'] for each in asked):,} characters.")
    print(f"The project's folder: {stored:,} bytes, {stored / read:.1%} of the transcripts.")
    if len(sys.argv) > 1:
        with open(sys.argv[1], "w", encoding="utf-8") as file:
            file.writelines(json.dumps(each, ensure_ascii=False) + "\n" for each in asked)


if __name__ == "__main__":
    main()
